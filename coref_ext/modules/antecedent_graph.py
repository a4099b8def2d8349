"""A document's spans with their scored candidates: what the losses and decoders work from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from coref_ext.modules.mentions import Mentions


@dataclass(frozen=True, eq=False)
class AntecedentGraph:
    mentions: Mentions
    vectors: Tensor  # (M, G) after refinement
    antecedents: Tensor  # (M, K)
    scores: Tensor  # (M, K) the final s(i, j); -inf where there is no candidate
    score_any: Callable[[Tensor, Tensor], Tensor]  # s(i, j) for (N,) spans and (N,) earlier spans, candidates or not

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """`antecedents` and `scores`, copied to the host once."""
        return self.antecedents.numpy(force=True), self.scores.numpy(force=True)

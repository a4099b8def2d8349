"""Spans with their scored candidates: what the losses and decoders work from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from coref_ext.modules.mentions import PackedMentions


@dataclass(frozen=True, eq=False)
class AntecedentGraph:
    """The graph of one document, or of a batch, in which no arc joins two documents."""

    mentions: PackedMentions
    vectors: Tensor  # (M, G) after refinement
    antecedents: Tensor  # (M, K)
    scores: Tensor  # (M, K) the final s(i, j); -inf where there is no candidate
    score_any: Callable[[Tensor, Tensor], Tensor]  # s(i, j) for (N,) spans and (N,) earlier spans, candidates or not
    passes: Sequence[Tensor] = ()  # the (M, K) scores of which `scores` is the mean, if any

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """`antecedents` and `scores`, copied to the host once."""
        return self.antecedents.numpy(force=True), self.scores.numpy(force=True)

"""What the parts hand one another: kept spans, and their candidate antecedents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from coref_ext.document import Document
from coref_ext.modules.tensors import take


@dataclass(frozen=True, eq=False)
class Mentions:
    """Kept spans of one document, in order of their first and then last word."""

    document: Document
    spans: np.ndarray  # (M, 2)
    ranks: np.ndarray  # (M,) the place of each among all of the document's kept spans
    vectors: Tensor  # (M, G)
    scores: Tensor  # (M,)
    traits: dict[object, Tensor] = field(default_factory=dict)  # what each pair feature has worked out

    def __len__(self) -> int:
        return len(self.spans)

    @classmethod
    def join(cls, document: Document, blocks: Sequence[tuple[int, Mentions]]) -> Mentions:
        """The mentions of `document`, from (first word, mentions) for each of its blocks."""
        spans = np.concatenate([block.spans + start for start, block in blocks])
        vectors = torch.cat([block.vectors for _, block in blocks])
        return cls(document, spans, np.arange(len(spans)), vectors, torch.cat([block.scores for _, block in blocks]))

    def select(self, chosen: np.ndarray) -> Mentions:
        index = self.tensor(chosen)
        return Mentions(
            self.document, self.spans[chosen], self.ranks[chosen], take(self.vectors, index), take(self.scores, index)
        )

    def tensor(self, values: np.ndarray | Sequence[int]) -> Tensor:
        """Whole numbers, on the device of these mentions."""
        return torch.as_tensor(values, dtype=torch.long, device=self.scores.device)

    @cached_property
    def indices(self) -> Tensor:
        return torch.arange(len(self), device=self.scores.device)

    @cached_property
    def words(self) -> list[list[str]]:
        return [self.document.words[first : last + 1] for first, last in self.spans.tolist()]


class Candidates(NamedTuple):
    """Each span's candidate antecedents. An unused place points at the span itself, and scores -inf."""

    indices: Tensor  # (M, K)
    scores: Tensor  # (M, K) the part of s(i, j) that refinement leaves alone

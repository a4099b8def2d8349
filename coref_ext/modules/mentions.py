"""What the parts hand one another: kept spans, of one document or of a batch, and their candidate antecedents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from coref_ext.document import Document
from coref_ext.entities.types import TypedSpans
from coref_ext.modules.tensors import take


class PackedMentions:
    """M kept spans in one flat list: a document's (`Mentions`), or several documents' end to end (`MentionBatch`)."""

    vectors: Tensor  # (M, G)
    scores: Tensor  # (M,)
    traits: dict[object, Tensor]  # what each pair feature has worked out

    @property
    def documents(self) -> Sequence[Mentions]:
        raise NotImplementedError

    @cached_property
    def offsets(self) -> np.ndarray:
        """Document d has the spans from `offsets[d]` up to `offsets[d + 1]`: (documents + 1,)."""
        return np.cumsum([0, *(len(one.spans) for one in self.documents)])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def tensor(self, values: np.ndarray | Sequence[int]) -> Tensor:
        """Whole numbers, on the device of these mentions."""
        return torch.as_tensor(values, dtype=torch.long, device=self.scores.device)

    @cached_property
    def indices(self) -> Tensor:
        return torch.arange(len(self), device=self.scores.device)

    @cached_property
    def starts(self) -> Tensor:
        """For each span, the first span of its document: (M,). No antecedent lies before that."""
        return self.tensor(np.repeat(self.offsets[:-1], np.diff(self.offsets)))


@dataclass(frozen=True, eq=False)
class Mentions(PackedMentions):
    """Kept spans of one document, in order of their first and then last word."""

    document: Document
    spans: np.ndarray  # (M, 2)
    ranks: np.ndarray  # (M,) the place of each among all of the document's kept spans
    vectors: Tensor
    scores: Tensor
    traits: dict[object, Tensor] = field(default_factory=dict)
    typed: TypedSpans | None = None  # in prediction, from a detector that has `entity_types`
    heads: np.ndarray | None = None  # (M,) the word that each attends to most, counted from its first

    @property
    def documents(self) -> Sequence[Mentions]:
        return [self]

    @classmethod
    def join(cls, document: Document, blocks: Sequence[tuple[int, Mentions]]) -> Mentions:
        """The mentions of `document`, from (first word, mentions) for each of its blocks."""
        spans = np.concatenate([block.spans + start for start, block in blocks])
        packed = pack_mentions([block for _, block in blocks])
        typed = [(start, block.typed) for start, block in blocks if block.typed]
        heads = [block.heads for _, block in blocks if block.heads is not None]
        return cls(
            document,
            spans,
            np.arange(len(spans)),
            packed.vectors,
            packed.scores,
            typed=TypedSpans.join(typed) if typed else None,
            heads=np.concatenate(heads) if len(heads) == len(blocks) else None,
        )

    def select(self, chosen: np.ndarray) -> Mentions:
        index = self.tensor(chosen)
        return Mentions(
            self.document, self.spans[chosen], self.ranks[chosen], take(self.vectors, index), take(self.scores, index)
        )

    @cached_property
    def words(self) -> list[list[str]]:
        return [self.document.words[first : last + 1] for first, last in self.spans.tolist()]


class MentionBatch(PackedMentions):
    """The mentions of several documents."""

    def __init__(self, documents: Sequence[Mentions]) -> None:
        self._documents = documents
        self.vectors = torch.cat([one.vectors for one in documents])
        self.scores = torch.cat([one.scores for one in documents])
        self.traits = {}

    @property
    def documents(self) -> Sequence[Mentions]:
        return self._documents


def pack_mentions(documents: Sequence[Mentions]) -> PackedMentions:
    """One document stays the `Mentions` that it is, as a part that takes no batches expects."""
    return documents[0] if len(documents) == 1 else MentionBatch(documents)


def takes_batches(*parts: object) -> bool:
    """Whether each part's own class says `takes_batches = True`. A subclass may not, so it is not inherited."""
    return all(vars(type(part)).get("takes_batches") for part in parts if part is not None)


class Candidates(NamedTuple):
    """Each span's candidate antecedents. An unused place points at the span itself, and scores -inf."""

    indices: Tensor  # (M, K)
    scores: Tensor  # (M, K) the part of s(i, j) that refinement leaves alone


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

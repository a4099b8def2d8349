"""What the parts hand one another: kept spans, their candidate antecedents, and the scored graph of both."""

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
from coref_ext.modules.tensors import on_device, take


class PackedMentions:
    """The M kept spans of several documents, end to end. `Mentions` is the case of one document."""

    def __init__(self, documents: Sequence[Mentions]) -> None:
        self._documents = documents
        self.vectors = torch.cat([one.vectors for one in documents])  # (M, G) g_i
        self.scores = torch.cat([one.scores for one in documents])  # (M,) s_m(i)
        self.traits: dict[object, Tensor] = {}  # each pair feature's descriptions of the spans

    @property
    def documents(self) -> Sequence[Mentions]:
        """Each document's own spans."""
        return self._documents

    @cached_property
    def offsets(self) -> np.ndarray:
        """Document d has the spans from `offsets[d]` up to `offsets[d + 1]`: (documents + 1,)."""
        return np.cumsum([0, *(len(one.spans) for one in self.documents)])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def tensor(self, values: np.ndarray | Sequence[int]) -> Tensor:
        """Whole numbers, on the device of these mentions."""
        return on_device(np.asarray(values, np.int64), self.scores.device)

    @cached_property
    def indices(self) -> Tensor:
        """0 to M - 1: (M,)."""
        return torch.arange(len(self), device=self.scores.device)

    @cached_property
    def starts(self) -> Tensor:
        """For each span, the first span of its document: (M,). No antecedent lies before that."""
        return self.tensor(np.repeat(self.offsets[:-1], np.diff(self.offsets)))


@dataclass(frozen=True, eq=False)
class Mentions(PackedMentions):
    """Kept spans of one document, in order of their first and then last word."""

    document: Document
    spans: np.ndarray  # (M, 2) first and last words
    ranks: np.ndarray  # (M,) the place of each among all of the document's kept spans
    vectors: Tensor
    scores: Tensor
    traits: dict[object, Tensor] = field(default_factory=dict)
    typed: TypedSpans | None = None  # in prediction, from a detector that has `entity_types`
    head_words: np.ndarray | None = None  # (M,) the word that each attends to most, counted from its first

    @property
    def documents(self) -> Sequence[Mentions]:
        """Only these."""
        return [self]

    @classmethod
    def join(cls, document: Document, segments: Sequence[tuple[int, Mentions]]) -> Mentions:
        """The mentions of `document`, from (first word, mentions) for each of its segments."""
        spans = np.concatenate([segment.spans + start for start, segment in segments])
        packed = pack_mentions([segment for _, segment in segments])
        typed = [(start, segment.typed) for start, segment in segments if segment.typed]
        heads = [segment.head_words for _, segment in segments if segment.head_words is not None]
        types = TypedSpans.join(typed) if typed else None
        head_words = np.concatenate(heads) if len(heads) == len(segments) else None
        return cls(document, spans, np.arange(len(spans)), packed.vectors, packed.scores, {}, types, head_words)

    def select(self, chosen: np.ndarray) -> Mentions:
        """The spans that have these indices."""
        index = self.tensor(chosen)
        return Mentions(
            self.document, self.spans[chosen], self.ranks[chosen], take(self.vectors, index), take(self.scores, index)
        )

    @cached_property
    def words(self) -> list[list[str]]:
        """Each span's words."""
        words = self.document.words
        return [words[first : last + 1] for first, last in self.spans.tolist()]


def pack_mentions(documents: Sequence[Mentions]) -> PackedMentions:
    """One document stays the `Mentions` that it is, as a part that takes no batches expects."""
    return documents[0] if len(documents) == 1 else PackedMentions(documents)


def takes_batches(*parts: object) -> bool:
    """Whether each part takes several documents at once. Ours all do; a plugin's own class must say so."""
    kinds = (type(part) for part in parts if part is not None)
    return all(vars(kind).get("takes_batches", kind.__module__.startswith("coref_ext.")) for kind in kinds)


class Candidates(NamedTuple):
    """Each span's candidate antecedents. An unused place points at the span itself, and scores -inf."""

    indices: Tensor  # (M, K)
    scores: Tensor  # (M, K) the part of s(i, j) that refinement leaves alone


@dataclass(frozen=True, eq=False)
class AntecedentGraph:
    """Spans with their scored candidates, which the losses and decoders work from. No arc joins two documents."""

    mentions: PackedMentions
    vectors: Tensor  # (M, G) after refinement
    antecedents: Tensor  # (M, K) the candidates' indices
    scores: Tensor  # (M, K) the final s(i, j); -inf where there is no candidate
    score_any: Callable[[Tensor, Tensor], Tensor]  # s(i, j) for (N,) spans and (N,) earlier spans, candidates or not
    passes: Sequence[Tensor] = ()  # the (M, K) scores of which `scores` is the mean, if any

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """`antecedents` and `scores`, copied to the host once."""
        return self.antecedents.numpy(force=True), self.scores.numpy(force=True)

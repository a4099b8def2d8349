"""The bookkeeping of one pass: which segments to encode or link next, and where their results belong."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import constrained_batches
from torch import Tensor

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree, link_probabilities
from coref_ext.document import Document, Parse
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.models.long_documents import SegmentLinker, Segments
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.modules.mentions import AntecedentGraph, Mentions, PackedMentions, pack_mentions
from coref_ext.objectives.objective import LabelledGraph, Scores, gold_entities

# Bounds on one step's memory.
ENCODED_TOGETHER = 8192  # words
LINKED_TOGETHER = 8192  # spans


class _Segment(NamedTuple):
    """The spans of one document that are being linked."""

    passage: Passage
    linker: SegmentLinker
    mentions: Mentions


class Batch:
    """Documents on their way through `CorefResolver.run`. A short document is a single segment.

    `labelled` gathers what the loss needs, and `linked` gives the results.
    """

    def __init__(self, passages: Sequence[Passage], segments: Segments, labelled: Scores) -> None:
        self.passages, self.labelled, self._settings = passages, labelled, segments
        self._segments = [segments.split(passage) for passage in passages]
        self._detected: list[Mentions] = []  # of each segment
        self._parses: list[Parse] = []  # of each segment, if the model has a syntax head
        self._linkers: list[SegmentLinker | None] = []  # None for a document without mentions
        self._linking: Sequence[_Segment] = ()  # what `to_link` gave last

    def to_encode(self) -> Iterator[Sequence[Passage]]:
        """All the segments, in groups, so that a book's word vectors are never all in memory."""
        segments = (segment for own in self._segments for _, segment in own)
        return constrained_batches(segments, ENCODED_TOGETHER, None, lambda one: len(one.document.words), False)

    def add_mentions(self, found: Sequence[tuple[Mentions, ScoredSpans]]) -> None:
        """Takes the detector's kept spans, and all that it considered, for each segment of the latest group."""
        for mentions, considered in found:
            self._detected.append(mentions)
            if mentions.document.clusters is not None:
                self.labelled.considered.append((mentions.document, considered))

    def add_syntax(self, documents: Sequence[Document], vectors: Sequence[Tensor], parses: Sequence[Parse]) -> None:
        """Takes the latest segments' predicted parses, and keeps the (T, D) vectors of those that have a gold one."""
        self._parses += parses
        self.labelled.parsed.extend(one for one in zip(documents, vectors, strict=True) if one[0].labels.parse)

    def to_link(self, together: bool) -> Iterator[PackedMentions]:
        """Each document's first segment, then each one's second, and so on: packed `together`, or one by one."""
        detected = iter(self._detected)
        for passage, own in zip(self.passages, self._segments, strict=True):
            parts = [(start, next(detected)) for start, _ in own]
            sizes = [len(mentions) for _, mentions in parts]
            whole = Mentions.join(passage.document, parts) if any(sizes) else None
            self._linkers.append(None if whole is None else SegmentLinker(whole, sizes, self._settings))
        self._detected.clear()
        waiting = [(passage, one) for passage, one in zip(self.passages, self._linkers, strict=True) if one]
        while waiting:
            segments = [_Segment(passage, linker, linker.next_segment()) for passage, linker in waiting]
            waiting = [(passage, linker) for passage, linker in waiting if linker.segments_left > 1]
            most = None if together else 1
            for group in constrained_batches(segments, LINKED_TOGETHER, most, lambda one: len(one.mentions), False):
                self._linking = group
                yield pack_mentions([one.mentions for one in group])

    @property
    def needs_links(self) -> bool:
        """Whether a later segment needs the links of the latest, to know which earlier spans to recall."""
        return any(one.linker.segments_left > 1 for one in self._linking)

    def add_graph(self, graph: AntecedentGraph) -> None:
        """Takes the scores of the latest spans, and keeps them for the loss if there are labels."""
        passages = [one.passage for one in self._linking]
        if not any(passage.is_labelled for passage in passages):
            return
        entities, counted = [], []
        for passage, linker, mentions in self._linking:
            clusters = passage.document.clusters
            entities.append(gold_entities(mentions.spans, clusters or []))
            counted.append((np.arange(len(mentions)) >= linker.recalled) & (clusters is not None))
        self.labelled.graphs.append(LabelledGraph(graph, passages, np.concatenate(entities), np.concatenate(counted)))

    def add_links(self, graph: AntecedentGraph, antecedents: np.ndarray, temperature: float) -> None:
        """Takes the (M,) antecedents that were decoded from `graph`, and hands each document its share."""
        candidates, scores = graph.arrays
        probabilities = link_probabilities(scores, temperature)
        for segment, (start, stop) in zip(self._linking, pairwise(graph.mentions.offsets.tolist()), strict=True):
            # Alone, a short document would have no more places for candidates than it has spans.
            used = slice(start, stop), slice(None if len(self._linking) == 1 else stop - start)
            own = np.where(antecedents[start:stop] == ROOT, ROOT, antecedents[start:stop] - start)
            segment.linker.accept(AntecedentTree(own, candidates[used] - start, probabilities[used]))

    def linked(self, singleton_threshold: float | None = None) -> Iterator[DecodedSpans]:
        """Each document's spans and antecedent tree, on the host."""
        found = [linker.mentions for linker in self._linkers if linker]
        scores = torch.cat([one.scores for one in found]).sigmoid().numpy(force=True) if found else np.zeros(0)
        threshold, start = np.inf if singleton_threshold is None else singleton_threshold, 0
        for document, linker in zip(self._parsed_documents(), self._linkers, strict=True):
            spans = linker.mentions.spans if linker else np.zeros((0, 2), int)
            tree = linker.tree() if linker else AntecedentTree.none()
            is_mention, start = scores[start : start + len(spans)], start + len(spans)
            typed, heads = (linker.mentions.typed, linker.mentions.head_words) if linker else (None, None)
            yield DecodedSpans(document, spans, is_mention, is_mention > threshold, tree, typed, heads)

    def _parsed_documents(self) -> Iterator[Document]:
        """Each document with the model's own parse, or with none: a gold one would flatter the entity builder."""
        parses = iter(self._parses)
        for passage, own in zip(self.passages, self._segments, strict=True):
            document, parse = passage.document, None
            if len(own) == 1:
                parse = next(parses, None)
            elif self._parses:  # a segment that grew to hold a given mention overlaps the next
                bounds = pairwise([*(start for start, _ in own), len(document.words)])
                parse = Parse.join(next(parses).excerpt(0, stop - start) for start, stop in bounds)
            yield document if parse is document.labels.parse else document.with_labels(parse=parse)

    def broken_documents(self) -> list[str]:
        """The ids of the documents that have a NaN or infinite score or, if none has, of all."""
        broken = [
            passage
            for graph, passages, _, _ in self.labelled.graphs
            for passage, scores in zip(passages, np.split(graph.arrays[1], graph.mentions.offsets[1:-1]), strict=True)
            if not (scores < np.inf).all()
        ]
        return list(dict.fromkeys(passage.document.id or "(no id)" for passage in broken or self.passages))

"""Long documents: encoded a segment at a time, and linked a segment at a time with earlier entities carried forward."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from coref_ext.common import limits
from coref_ext.common.segments import segment as cut_into_runs
from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import Links
from coref_ext.decoding.memory import EntityMemory, recall_keys
from coref_ext.document import Document, Span
from coref_ext.errors import InputError
from coref_ext.modules.mentions import Mentions

# Given mentions can be far denser than the ones that we keep.
MOST_SPANS = 4096  # linked at once
MOST_COVERED = 30 * MOST_SPANS


@dataclass
class Segments(FromParams):
    """How a long document is cut. The config calls it `blocks`.

    Each segment of up to `block_words` is linked together with earlier spans: the `recent_spans` latest, the first and
    last mentions of the `recent_entities` latest entities, and those that share a name with one of its own.
    """

    block_words: int = 4096
    recent_spans: int = 256
    recent_entities: int = 128
    max_document_words: int = limits.MAX_MODEL_WORDS

    def __post_init__(self) -> None:
        if self.block_words < 1 or self.recent_spans < 0 or self.recent_entities < 0:
            raise ConfigurationError("block_words must be at least 1, and recent_spans and recent_entities at least 0")

    def check(self, document: Document) -> None:
        """Refuses a document that is too long, or whose given mentions are too dense."""
        if (length := document.sentence_bounds[-1]) > self.max_document_words:
            raise InputError(limits.too_long(f"{length:,}", self.max_document_words, length), source=document.id)
        covered: Counter[int] = Counter()
        for first, last in document.mentions or []:
            covered[first // MOST_SPANS] += last - first + 1
            if last - first >= MOST_SPANS or covered[first // MOST_SPANS] > MOST_COVERED:
                raise InputError(
                    f"the given mentions near word {first:,} are past the limit: each may have {MOST_SPANS:,} words, "
                    f"and those that start within {MOST_SPANS:,} words may have {MOST_COVERED:,} in all",
                    source=document.id,
                )

    def split(self, passage: Passage) -> list[tuple[int, Passage]]:
        """(first word, passage) for each segment. A document without words has none."""
        document = passage.document
        self.check(document)
        length = document.sentence_bounds[-1]
        runs = cut_into_runs(document.sentence_bounds, range(length + 1), self.block_words)
        if len(runs) == 1:
            return [(0, passage)]
        if document.mentions is None:
            return [(start, passage.excerpt(start, stop)) for start, stop in runs]
        # A given mention belongs to the segment where it starts, which grows to hold it.
        segments = []
        for start, stop in runs:
            own = [Span(first - start, last - start) for first, last in document.mentions if start <= first < stop]
            segment = passage.excerpt(start, max([stop, *(start + span.last + 1 for span in own)]))
            segments.append((start, replace(segment, document=replace(segment.document, mentions=own))))
        return segments


class SegmentLinker:
    """Links one document's `mentions`, `sizes` of them a segment: take `next_segment`, and `accept` its links."""

    def __init__(self, mentions: Mentions, sizes: list[int], segments: Segments) -> None:
        self.mentions = mentions
        self.recalled = 0  # how many earlier spans the latest `next_segment` starts with
        self._bounds = np.cumsum([0, *(min(MOST_SPANS, n - done) for n in sizes for done in range(0, n, MOST_SPANS))])
        self._memory = EntityMemory(segments.recent_spans, segments.recent_entities)
        self._parts: list[Links] = []

    @property
    def segments_left(self) -> int:
        return len(self._bounds) - 1 - len(self._parts)

    def next_segment(self) -> Mentions:
        """The earlier spans that are recalled, and then the segment's own."""
        if len(self._bounds) == 2:
            return self.mentions
        start, stop = self._bounds[len(self._parts) :][:2]
        self._keys = [recall_keys(words) for words in self.mentions.words[start:stop]]
        recalled = self._memory.recall(self._keys)
        self.recalled, self._chosen = len(recalled), np.concatenate([recalled, np.arange(start, stop)])
        return self.mentions.select(self._chosen)

    def accept(self, links: Links) -> None:
        """Takes the links among the spans that `next_segment` gave."""
        if len(self._bounds) > 2:
            antecedents, candidates, probabilities = (part[self.recalled :] for part in links)
            links = Links(
                np.where(antecedents == ROOT, ROOT, self._chosen[antecedents]), self._chosen[candidates], probabilities
            )
            self._memory.remember(self._keys, links.antecedents)
        self._parts.append(links)

    def links(self) -> Links:
        """Those of the whole document, once every segment is accepted."""
        if len(self._parts) < 2:
            return self._parts[0] if self._parts else Links.none()
        # A small segment has fewer candidates than the others, and its unused places point at the span itself.
        columns = max(part.candidates.shape[1] for part in self._parts)
        candidates = np.arange(len(self.mentions))[:, None].repeat(columns, axis=1)
        probabilities = np.zeros(candidates.shape, np.float32)
        for part, (start, stop) in zip(self._parts, pairwise(self._bounds), strict=True):
            place = slice(start, stop), slice(part.candidates.shape[1])
            candidates[place], probabilities[place] = part.candidates, part.probabilities
        return Links(np.concatenate([part.antecedents for part in self._parts]), candidates, probabilities)

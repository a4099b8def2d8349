"""Long documents: encoded a segment at a time, and linked a segment at a time with earlier entities carried forward."""

from collections import Counter, OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from coref_ext.common import limits
from coref_ext.common.segments import segment as cut_into_runs
from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree
from coref_ext.document import Document, Span
from coref_ext.errors import InputError
from coref_ext.modules.mentions import Mentions

# Given mentions can be far denser than the ones that we keep.
MOST_SPANS = 4096  # linked at once
MOST_COVERED = 30 * MOST_SPANS  # words, in all of the given mentions that start near one another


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
        self._parts: list[AntecedentTree] = []

    @property
    def segments_left(self) -> int:
        """How many have not been accepted yet."""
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

    def accept(self, links: AntecedentTree) -> None:
        """Takes the links among the spans that `next_segment` gave."""
        if len(self._bounds) > 2:
            antecedents, candidates, probabilities = (part[self.recalled :] for part in links)
            links = AntecedentTree(
                np.where(antecedents == ROOT, ROOT, self._chosen[antecedents]), self._chosen[candidates], probabilities
            )
            self._memory.remember(self._keys, links.antecedents)
        self._parts.append(links)

    def tree(self) -> AntecedentTree:
        """The whole document's, once every segment is accepted."""
        if len(self._parts) == 1:
            return self._parts[0]
        # A small segment has fewer candidates than the others, and its unused places point at the span itself.
        columns = max(part.candidates.shape[1] for part in self._parts)
        candidates = np.arange(len(self.mentions))[:, None].repeat(columns, axis=1)
        probabilities = np.zeros(candidates.shape, np.float32)
        for part, (start, stop) in zip(self._parts, pairwise(self._bounds), strict=True):
            place = slice(start, stop), slice(part.candidates.shape[1])
            candidates[place], probabilities[place] = part.candidates, part.probabilities
        return AntecedentTree(np.concatenate([part.antecedents for part in self._parts]), candidates, probabilities)


class EntityMemory:
    """Remembers the spans of finished segments, and recalls a bounded number for the next:

    - the `recent` latest spans, linked or not, since an entity's first mention looks like any other span;
    - the first and the latest mention of the `entities` most recently mentioned entities;
    - however far back, the latest spans that share a key (their text, a name in them) with a span of the new segment.
    """

    SPANS_PER_KEY = 2

    def __init__(self, recent: int, entities: int) -> None:
        self._recent = recent
        self._entities = entities
        self._first_mention: list[int] = []
        self._latest_mention: OrderedDict[int, int] = OrderedDict()
        self._by_key: dict[str, deque[int]] = {}

    def recall(self, keys: Sequence[Sequence[str]]) -> np.ndarray:
        """The earlier spans to put before a segment whose spans have these keys, ascending."""
        seen = len(self._first_mention)
        recalled = set(range(max(0, seen - self._recent), seen))
        for entity in islice(reversed(self._latest_mention.items()), self._entities):
            recalled.update(entity)
        for key in {key for span_keys in keys for key in span_keys}:
            recalled.update(self._by_key.get(key, ()))
        return np.array(sorted(recalled), dtype=np.int64)

    def remember(self, keys: Sequence[Sequence[str]], antecedents: np.ndarray) -> None:
        """Add a segment's spans. `antecedents` count over the whole document."""
        for span_keys, antecedent in zip(keys, antecedents.tolist(), strict=True):
            span = len(self._first_mention)
            first = span if antecedent == ROOT else self._first_mention[antecedent]
            self._first_mention.append(first)
            if antecedent != ROOT:
                self._latest_mention[first] = span
                self._latest_mention.move_to_end(first)
            for key in span_keys:
                self._by_key.setdefault(key, deque(maxlen=self.SPANS_PER_KEY)).append(span)


def recall_keys(words: Sequence[str]) -> list[str]:
    """A span's whole text, and each capitalised word of a span short enough to be a name."""
    names = [word for word in words if word[:1].isupper()] if len(words) <= 4 else []
    return list({" ".join(words).lower(), *names})

"""Entity types and singletons, from a mention detector that has learned them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from coref_ext.decoding.spans import best_uncrossed
from coref_ext.document import Cluster, Parse, Span

REFERRING = 0.5  # from this probability on, a span is a mention where singletons count
NAME_REFERRING = 0.2  # the same for a proper name, which the detector doubts as a modifier: "the US navy"
_PROPER = "NNP", "NNPS"


@dataclass(frozen=True)
class TypedSpans:
    """S spans of a document: those kept for linking, and any other that is likely to refer to something."""

    names: Sequence[str]  # the C types
    spans: np.ndarray  # (S, 2)
    referring: np.ndarray  # (S,) the probability of being a mention, linked or not
    types: np.ndarray  # (S, C) probabilities

    @classmethod
    def join(cls, segments: Sequence[tuple[int, "TypedSpans"]]) -> "TypedSpans":
        """The spans of a whole document, from (first word, spans) for each of its segments."""
        parts = [(segment.spans + start, segment.referring, segment.types) for start, segment in segments]
        return cls(segments[0][1].names, *map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def rows(self) -> dict[tuple[int, int], int]:
        """Each span's row in the arrays."""
        return dict(zip(zip(*self.spans.T.tolist(), strict=True), count()))

    @cached_property
    def _scores(self) -> np.ndarray:
        return np.log(self.types + 1e-3)

    @cached_property
    def _likeliest(self) -> list[int]:
        return self._scores.argmax(axis=1).tolist()

    def type_of(self, cluster: Cluster) -> str | None:
        """The likeliest type, were the mentions independent. So a sure "the bank" outweighs an unsure "they"."""
        if len(cluster) == 1:
            return None if (row := self.rows.get(cluster[0])) is None else self.names[self._likeliest[row]]
        rows = [row for row in map(self.rows.get, cluster) if row is not None]
        votes = set(map(self._likeliest.__getitem__, rows))
        if len(votes) > 1:
            return self.names[self._scores.take(rows, axis=0).sum(axis=0).argmax()]
        return self.names[votes.pop()] if votes else None

    def singletons(self, clusters: list[Cluster], parse: Parse | None = None) -> dict[Span, float]:
        """The mentions that are in none of `clusters`, and cross no surer one, each with its probability."""
        linked = {span for cluster in clusters for span in cluster}
        likely = {Span(*span): float(self.referring[row]) for span, row in self.rows.items() if span not in linked}
        alone = [span for span in likely if likely[span] >= REFERRING]
        if parse is not None:
            doubted = [span for span in likely if NAME_REFERRING <= likely[span] < REFERRING]
            alone += _unlisted_names(sorted(doubted, key=lambda span: -likely[span]), [*linked, *alone], parse)
            for part, whole in _longer_names([*linked, *alone], parse).items():
                likely[whole] = float(self.referring[self.rows[part]]) if part in self.rows else NAME_REFERRING
                alone.append(whole)
        spans = [*linked, *sorted(alone, key=lambda span: -likely[span])]
        if len(spans) == len(linked):
            return {}
        first, last = np.array(spans).T.copy()
        kept = best_uncrossed(first, last, np.arange(len(spans)), len(spans)).tolist()
        return {spans[place]: likely[spans[place]] for place in kept if place >= len(linked)}


def _unlisted_names(spans: list[Span], mentions: list[Span], parse: Parse) -> Iterator[Span]:
    """Those of `spans` that are proper nouns, and hold the head of no mention and of no earlier span."""
    heads = {head for span in mentions for head in _heads(span, parse)}
    for span in spans:
        tags = parse.tags[span.first : span.last + 1]
        is_name = tags[0] in _PROPER and all(tag in _PROPER or tag == "CD" for tag in tags)
        if is_name and heads.isdisjoint(range(span.first, span.last + 1)):
            heads.update(_heads(span, parse))
            yield span


def _longer_names(mentions: list[Span], parse: Parse) -> dict[Span, Span]:
    """For a mention that starts a longer name, that name, if it heads no mention: "Leeds" and "Leeds Town Hall"."""
    tags, heads, found = parse.tags, {head for span in mentions for head in _heads(span, parse)}, {}
    for part in mentions:
        stop = next((word for word in range(part.first, len(tags)) if tags[word] not in _PROPER), len(tags))
        if stop > part.last + 1 and not (part.first and tags[part.first - 1] in _PROPER):
            own = _heads(whole := Span(part.first, stop - 1), parse)
            if len(own) == 1 and own[0] not in heads:
                heads.update(own)
                found[part] = whole
    return found


def _heads(span: Span, parse: Parse) -> list[int]:
    return [word for word in range(span.first, span.last + 1) if not span.first <= parse.heads[word] <= span.last]

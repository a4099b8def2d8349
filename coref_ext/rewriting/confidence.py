"""How sure the whole way is from a mention to a name."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping


class Way(NamedTuple):
    """The product of the probabilities of the joins between a mention and `anchor`."""

    confidence: float
    anchor: Span


class JoinGraph:
    """A grouping's joins. Clusters that come without any are taken as given."""

    def __init__(self, grouping: Grouping) -> None:
        self._is_given = not grouping.joins
        self._neighbours: dict[Span, list[tuple[Span, float]]] = defaultdict(list)
        # Mentions that are tied to a name from outside the text, such as a speaker's.
        self.to_given_name: dict[Span, float] = {}
        for span, other, probability in grouping.joins:
            if other is None:
                self.to_given_name[span] = max(probability, self.to_given_name.get(span, 0.0))
            else:
                self._neighbours[span].append((other, probability))
                self._neighbours[other].append((span, probability))

    def ways(self, anchors: Mapping[Span, float], members: Collection[Span]) -> dict[Span, Way]:
        """The surest way to each member from any anchor, which starts at its own probability (Dijkstra)."""
        if self._is_given and anchors:
            anchor = max(anchors, key=anchors.__getitem__)
            return dict.fromkeys(members, Way(anchors[anchor], anchor))
        best: dict[Span, Way] = {}
        queue = [(-probability, span, span) for span, probability in anchors.items()]
        heapify(queue)
        while queue:
            negated, span, anchor = heappop(queue)
            if span not in best:
                best[span] = Way(-negated, anchor)
                for other, probability in self._neighbours.get(span, ()):
                    if other in members and other not in best:
                        heappush(queue, (negated * probability, other, anchor))
        return best

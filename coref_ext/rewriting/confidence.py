"""An edit's confidence.

A pronoun often reaches its name through several links. If "she" links to "the pilot" with 0.9, and "the pilot" to
"Mara" with 0.8, writing "Mara" has a confidence of 0.72. Where there are several paths, the best counts.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping


class BestPath(NamedTuple):
    """Where a mention's best path ends, and the product of the probabilities along it."""

    confidence: float
    anchor: Span


class JoinGraph:
    """Mentions, connected by a grouping's joins. Clusters that come without joins count as certain."""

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

    def best_paths(self, anchors: Mapping[Span, float], members: Collection[Span]) -> dict[Span, BestPath]:
        """Each member's best path to any of the `anchors`, which have probabilities of their own (Dijkstra)."""
        if self._is_given and anchors:
            anchor = max(anchors, key=anchors.__getitem__)
            return dict.fromkeys(members, BestPath(anchors[anchor], anchor))
        best: dict[Span, BestPath] = {}
        queue = [(-probability, span, span) for span, probability in anchors.items()]
        heapify(queue)
        while queue:
            negated, span, anchor = heappop(queue)
            if span not in best:
                best[span] = BestPath(-negated, anchor)
                for other, probability in self._neighbours.get(span, ()):
                    if other in members and other not in best:
                        heappush(queue, (negated * probability, other, anchor))
        return best

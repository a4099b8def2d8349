"""How sure the whole way is from a mention to its entity's name."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heapify, heappop, heappush

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping


class Ways:
    """The joins of a grouping, as a graph. None is the node of a name that is given from outside the text."""

    def __init__(self, grouping: Grouping) -> None:
        self._neighbours: dict[Span, list[tuple[Span, float]]] = defaultdict(list)
        self.to_given_name: dict[Span, float] = {}
        for span, other, probability in grouping.joins:
            if other is None:
                self.to_given_name[span] = max(probability, self.to_given_name.get(span, 0.0))
            else:
                self._neighbours[span].append((other, probability))
                self._neighbours[other].append((span, probability))

    def confidences(self, anchors: Mapping[Span, float], members: set[Span]) -> dict[Span, float]:
        """For each member that a way reaches, the best product of probabilities from an anchor (Dijkstra)."""
        best: dict[Span, float] = {}
        queue = [(-probability, span) for span, probability in anchors.items()]
        heapify(queue)
        while queue:
            negated, span = heappop(queue)
            if span not in best:
                best[span] = -negated
                for other, probability in self._neighbours.get(span, ()):
                    if other in members and other not in best:
                        heappush(queue, (negated * probability, other))
        return best

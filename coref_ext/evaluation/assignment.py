"""The best one-to-one pairing of key and response, from sparse similarities: of entities for CEAF, or of mentions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

# Each entity's neighbours on the other side, with their similarity. Response entity j is node ~j, so it is negative.
Graph = dict[int, dict[int, float]]
# Nearly all components are this small. Solving them here saves importing SciPy, which takes as long as a whole run.
_MOST_FOR_SUBSETS = 8
_LARGEST_TABLE = 16_000_000


def best_assignment(similarities: Mapping[tuple[int, int], float]) -> float:
    """The largest total of (key entity, response entity) similarities that uses no entity twice."""
    graph: Graph = defaultdict(dict)
    for (key, response), similarity in similarities.items():
        graph[key][~response] = graph[~response][key] = similarity
    total = _remove_leaves(graph)
    return total + sum(_solve(graph, component) for component in _components(graph))


def best_pairs(similarities: Mapping[tuple[int, int], float], keys: int, responses: int) -> list[tuple[int, int]]:
    """The (key, response) pairs of the largest total.

    Which of two equal choices SciPy takes depends on the whole table. The CorefUD scorer solves a document's as one,
    and so do we, unless it is too large.
    """
    if not similarities:
        return []
    from scipy.optimize import linear_sum_assignment

    if keys * responses > _LARGEST_TABLE:
        return _sparse_pairs(similarities, keys, responses)
    costs = np.zeros((keys, responses))
    for pair, similarity in similarities.items():
        costs[pair] = -similarity
    chosen = zip(*(side.tolist() for side in linear_sum_assignment(costs)), strict=True)
    return [pair for pair in chosen if pair in similarities]


def _remove_leaves(graph: Graph) -> float:
    """Remove entities that have one neighbour, and return what they add to the best total.

    The neighbour can always earn the leaf's similarity, so its other edges are worth only their excess over that.
    This leaves little of the one huge component that a book's entities tend to form.
    """
    total = 0.0
    pending = list(graph)
    while pending:
        leaf = pending.pop()
        if len(graph[leaf]) != 1:
            continue
        ((neighbour, earned),) = graph[leaf].items()
        total += earned
        for other, similarity in list(graph[neighbour].items()):
            if similarity > earned:
                graph[neighbour][other] = graph[other][neighbour] = similarity - earned
            else:
                del graph[neighbour][other], graph[other][neighbour]
                pending.append(other)
        pending.append(neighbour)
    return total


def _components(graph: Graph) -> Iterator[list[int]]:
    seen: set[int] = set()
    for start, neighbours in graph.items():
        if start in seen or not neighbours:
            continue
        seen.add(start)
        component = [start]
        for node in component:
            found = graph[node].keys() - seen
            seen |= found
            component.extend(found)
        yield component


def _solve(graph: Graph, component: list[int]) -> float:
    few, many = sorted(([node for node in component if node >= 0], [node for node in component if node < 0]), key=len)
    columns = {node: column for column, node in enumerate(few)}
    rows = [{columns[other]: similarity for other, similarity in graph[node].items()} for node in many]
    if len(few) <= _MOST_FOR_SUBSETS:
        return _solve_by_subsets(rows)
    similarities = {(row, column): value for row, own in enumerate(rows) for column, value in own.items()}
    return sum(similarities[pair] for pair in _sparse_pairs(similarities, len(many), len(few)))


def _solve_by_subsets(rows: list[dict[int, float]]) -> float:
    best = {0: 0.0}  # For each set of columns, as bits, the best total of the rows so far that uses just those.
    for row in rows:
        for used, total in list(best.items()):
            for column, similarity in row.items():
                if (grown := used | 1 << column) != used:
                    best[grown] = max(best.get(grown, 0.0), total + similarity)
    return max(best.values())


def _sparse_pairs(similarities: Mapping[tuple[int, int], float], rows: int, columns: int) -> list[tuple[int, int]]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver matches every row, so each also has a column of its own. It takes 0 for no edge, so all gain 1.
    edges = [(*pair, value) for pair, value in similarities.items()]
    edges += [(row, columns + row, 0.0) for row in range(rows)]
    row, column, similarity = map(np.array, zip(*edges, strict=True))
    matched = min_weight_full_bipartite_matching(coo_array((similarity + 1, (row, column))).tocsr(), maximize=True)
    return [pair for pair in zip(*(side.tolist() for side in matched), strict=True) if pair in similarities]

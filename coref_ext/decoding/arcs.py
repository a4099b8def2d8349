"""The arcs that a tree may use, and the pairs of them that may be siblings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coref_ext.decoding.compiled import compiled


class Arcs(NamedTuple):
    """The A arcs, sorted by head and then by child, so that a head's possible children stand side by side."""

    head: np.ndarray  # (A,)
    child: np.ndarray  # (A,)
    column: np.ndarray  # (A,) where the head stands among the child's K candidates
    head_start: np.ndarray  # (M + 1,) head h has arcs head_start[h] up to head_start[h + 1]
    pair_offset: np.ndarray  # (A,) arc a with an earlier arc b of its head is pair pair_offset[a] + b

    @classmethod
    def among(cls, antecedents: np.ndarray, allowed: np.ndarray) -> "Arcs":
        """The arcs of `antecedents` (M, K) where `allowed` (M, K) holds."""
        child, column = np.nonzero(allowed)
        order = np.argsort(antecedents[child, column], kind="stable")
        child, column = child[order], column[order]
        head = antecedents[child, column].astype(np.int64)
        head_start = np.searchsorted(head, np.arange(len(antecedents) + 1))
        earlier = np.arange(len(head)) - head_start[head]
        return cls(head, child, column, head_start, np.cumsum(earlier) - earlier - head_start[head])

    def sibling_pairs(self, at_once: int = 2**20) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Every (arc, earlier arc of the same head), in the order of `pair_offset`, `at_once` at a time."""
        ends = self.pair_offset + np.arange(len(self.head))  # where each arc's pairs end
        total = ends.max(initial=0)
        for start in range(0, total, at_once):
            pairs = np.arange(start, min(start + at_once, total))
            arc = np.searchsorted(ends, pairs, side="right")
            yield arc, pairs - self.pair_offset[arc]


@compiled
def best_siblings(arcs: Arcs, scores: np.ndarray, count: int) -> np.ndarray:
    """For each arc, the `count` earlier arcs of its head with the best `scores` (A,), padded with -1: (A, count)."""
    best = np.full((len(scores), count), -1)
    for arc in range(1, len(scores)):
        previous = arc - 1
        if arcs.head[previous] != arcs.head[arc]:
            continue
        # The previous arc's list, with that arc itself sorted in.
        rising = previous
        for place in range(count):
            held = best[previous, place]
            if held < 0 or (rising >= 0 and scores[rising] > scores[held]):
                held, rising = rising, held
            best[arc, place] = held
    return best


def neighbours(arcs: Arcs, tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each arc, the arcs of its head just before and just after it in the (M,) `tree`, or -1: (A,) twice."""
    arc = np.arange(len(arcs.head))
    used = np.flatnonzero(tree[arcs.child] == arcs.head)
    padded, head = np.append(used, -1), np.append(arcs.head, -1)  # running off either end finds the -1
    before, after = padded[np.searchsorted(used, arc) - 1], padded[np.searchsorted(used, arc, side="right")]
    return np.where(head[before] == arcs.head, before, -1), np.where(head[after] == arcs.head, after, -1)

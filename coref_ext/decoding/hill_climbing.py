"""Hill climbing over trees (McDonald and Pereira, 2006): take the best change of one head until none helps.

This reaches trees whose arcs cross. With w as in `eisner`, and p and n the children of h just before and after i
(p = ζ if there is none), putting i under h adds this much to the tree's score:

    G(i,h) = w(i,h,p) + [n exists] · (w(n,h,i) - w(n,h,p)),   G(i,root) = 0

Moving i from a to b changes the tree's score by G(i,b) - G(i,a).
"""

import numpy as np

from coref_ext.decoding.arcs import Arcs
from coref_ext.decoding.compiled import called_by_compiled, compiled

SMALLEST_GAIN = 1e-9


@called_by_compiled
def refresh_worth(
    arcs: Arcs, arc_scores: np.ndarray, pair_scores: np.ndarray, chosen: np.ndarray, head: int, worth: np.ndarray
) -> None:
    """Write G into `worth` (A,) for each arc of `head`."""
    stop = arcs.head_start[head + 1]
    before = after = -1
    for arc in range(arcs.head_start[head], stop):
        after = max(after, arc + 1)
        while after < stop and chosen[arcs.child[after]] != after:
            after += 1
        value = arc_scores[arc]
        if before >= 0:
            value += pair_scores[arcs.pair_offset[arc] + before]
        if after < stop:
            value += pair_scores[arcs.pair_offset[after] + arc]
            if before >= 0:
                value -= pair_scores[arcs.pair_offset[after] + before]
        worth[arc] = value
        if chosen[arcs.child[arc]] == arc:
            before = arc


@called_by_compiled
def _best_move(options: np.ndarray, current: int, worth: np.ndarray) -> tuple[int, float]:
    """The best of a span's arcs, or -1 for the root, and what moving there gains."""
    best, best_worth = -1, 0.0
    for arc in options:
        if worth[arc] > best_worth:
            best, best_worth = arc, worth[arc]
    return best, best_worth - (worth[current] if current >= 0 else 0.0)


@compiled
def climb(
    arcs: Arcs, by_child: np.ndarray, arc_scores: np.ndarray, pair_scores: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """The arc that each span takes in a local optimum, or -1 for the root: (M,).

    Args:
        arcs, arc_scores, pair_scores: as for `eisner`.
        by_child: (A,) the order that sorts the arcs by child.
        start: (M,) the tree to start from, in the form of the result.
    """
    chosen, size = start.copy(), len(start)
    child_start = np.searchsorted(arcs.child[by_child], np.arange(size + 1))
    worth = np.zeros(len(arc_scores))
    for head in range(size):
        refresh_worth(arcs, arc_scores, pair_scores, chosen, head, worth)
    moves, gains = np.full(size, -1), np.zeros(size)
    for span in range(size):
        moves[span], gains[span] = _best_move(by_child[child_start[span] : child_start[span + 1]], chosen[span], worth)

    while size > 0:
        mover = gains.argmax()
        if not gains[mover] > SMALLEST_GAIN:
            break
        touched = [arcs.head[arc] for arc in (chosen[mover], moves[mover]) if arc >= 0]
        chosen[mover] = moves[mover]
        for head in touched:
            refresh_worth(arcs, arc_scores, pair_scores, chosen, head, worth)
        for head in touched:
            for span in arcs.child[arcs.head_start[head] : arcs.head_start[head + 1]]:
                options = by_child[child_start[span] : child_start[span + 1]]
                moves[span], gains[span] = _best_move(options, chosen[span], worth)
    return chosen

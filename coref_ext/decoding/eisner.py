"""Second-order Eisner: the best projective tree, which is one whose arcs do not cross. Heads precede children.

With w(t, s, r) the score of child t under head s after sibling r (GNNCR eq. 10), and ζ for no sibling:

    C[s,s]   = 0                                                    the best subtree of s that covers s..t
    I[s,s+1] = w(s+1, s, ζ)                                         the best with t as s's latest child
    I[s,t]   = max over s<r<t   of I[s,r] + C[r,t-1] + w(t,s,r)
    C[s,t]   = max over s<r≤t   of I[s,r] + C[r,t]
    F[t+1]   = max over 0≤r≤t   of F[r] + C[r,t],   F[0] = 0        the best forest under the root

I is stored by arc. C[s] is stored only as far as it is finite, which keeps sparse graphs linear in memory.
"""

import numpy as np

from coref_ext.decoding.arcs import Arcs
from coref_ext.decoding.compiled import compiled


@compiled
def eisner(arcs: Arcs, arc_scores: np.ndarray, pair_scores: np.ndarray) -> np.ndarray:
    """The arc that each span takes in the best projective tree, or -1 for the root: (M,).

    Args:
        arcs: the A arcs that the tree may use.
        arc_scores: (A,) the first-order term of w.
        pair_scores: its sibling term for each pair of arcs, laid out by `arcs.pair_offset`.
    """
    size = len(arcs.head_start) - 1
    complete = [np.zeros(1) for _ in range(size)]  # complete[s][t - s] is C[s,t]
    last_arc = [np.full(1, -1) for _ in range(size)]
    incomplete = np.full(len(arc_scores), -np.inf)
    previous_arc = np.full(len(arc_scores), -1)

    for s in range(size - 1, -1, -1):
        first, stop = arcs.head_start[s], arcs.head_start[s + 1]
        if first == stop or arcs.child[first] != s + 1:
            continue
        incomplete[first] = arc_scores[first]
        for arc in range(first + 1, stop):
            t = arcs.child[arc]
            for sibling in range(first, arc):
                r = arcs.child[sibling]
                if t - 1 - r < len(complete[r]):
                    w = arc_scores[arc] + pair_scores[arcs.pair_offset[arc] + sibling]
                    score = incomplete[sibling] + complete[r][t - 1 - r] + w
                    if score > incomplete[arc]:
                        incomplete[arc], previous_arc[arc] = score, sibling

        reachable = [arc for arc in range(first, stop) if incomplete[arc] > -np.inf]
        length = max([arcs.child[arc] - s + len(complete[arcs.child[arc]]) for arc in reachable])
        row, row_arcs = np.full(length, -np.inf), np.full(length, -1)
        row[0] = 0.0
        for arc in reachable:
            r = arcs.child[arc]
            for width, below in enumerate(complete[r]):
                if incomplete[arc] + below > row[r - s + width]:
                    row[r - s + width], row_arcs[r - s + width] = incomplete[arc] + below, arc
        complete[s], last_arc[s] = row, row_arcs

    # F, and then a walk back along the best choices.
    forest, last_root = np.full(size + 1, -np.inf), np.zeros(size + 1, np.int64)
    forest[0] = 0.0
    for r in range(size):
        for width, below in enumerate(complete[r]):
            if forest[r] + below >= forest[r + width + 1]:  # ties go to the root
                forest[r + width + 1], last_root[r + width + 1] = forest[r] + below, r

    chosen = np.full(size, -1)
    subtrees = [(0, 0) for _ in range(0)]
    while size > 0:
        subtrees.append((last_root[size], size - 1))
        size = last_root[size]
    while subtrees:
        s, t = subtrees.pop()
        arc = last_arc[s][t - s]
        while arc >= 0:
            r = arcs.child[arc]
            chosen[r] = arc
            subtrees.append((r, t))
            arc, t = previous_arc[arc], r - 1
    return chosen

"""From scores to an antecedent tree. Scores are (M, K), with -inf where there is no candidate; the root scores 0."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.decoding.arcs import Arcs
from coref_ext.decoding.eisner import eisner
from coref_ext.decoding.hill_climbing import climb

Start = Literal["eisner", "greedy", "best"]
# (arcs, arc (N,), an earlier arc of the same head (N,)) -> what each pair adds to the tree's score (N,)
PairScorer = Callable[[Arcs, np.ndarray, np.ndarray], np.ndarray]


def greedy_tree(antecedents: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each span's best of its (M, K) `antecedents`, or `ROOT`: (M,). No tree has a higher sum of `scores`."""
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    return np.where(scores[rows, best] > 0, antecedents[rows, best], ROOT)


def within_margin(scores: np.ndarray, margin: float | None) -> np.ndarray:
    """Which arcs score within `margin` of their span's best choice, the root among them: (M, K)."""
    best = scores.max(axis=1, keepdims=True, initial=0.0)
    return np.isfinite(scores) & (scores >= best - (np.inf if margin is None else margin))


def second_order_tree(
    antecedents: np.ndarray,
    scores: np.ndarray,
    arc_weight: float,
    score_pairs: PairScorer,
    start: Start = "eisner",
    margin: float | None = None,
    offsets: np.ndarray | None = None,
) -> np.ndarray:
    """Each span's antecedent, (M,), in a tree that no change of one link improves. It approximates GNNCR eq. 14.

    Args:
        antecedents: (M, K) each span's candidates.
        scores: (M, K) their s(i, j).
        arc_weight: the γ of GNNCR eq. 10.
        score_pairs: gives that equation's other term.
        start: climb from Eisner's tree, as the paper does, from the greedy tree, or from both and keep the best.
        margin: only arcs within this of their span's best choice take part, so fewer pairs are scored.
        offsets: for a batch, each document's first span, and then M.
    """
    arcs = Arcs.among(antecedents, within_margin(scores, margin))
    arc_scores = arc_weight * scores[arcs.child, arcs.column].astype(np.float64)
    pair_scores = np.concatenate([np.zeros(0), *(score_pairs(arcs, *pairs) for pairs in arcs.sibling_pairs())])

    starts = []
    if start != "greedy":
        starts.append(eisner(arcs, arc_scores, pair_scores))
    if start != "eisner":
        chosen = np.full(len(scores), -1)
        taken = np.flatnonzero(greedy_tree(antecedents, scores)[arcs.child] == arcs.head)
        chosen[arcs.child[taken]] = taken
        starts.append(chosen)

    sizes = [len(scores)] if offsets is None else np.diff(offsets)
    document = np.repeat(np.arange(len(sizes)), sizes)  # (M,)

    def tree_scores(chosen: np.ndarray) -> np.ndarray:
        used = np.sort(chosen[chosen >= 0])
        worth, has_sibling = arc_scores[used], np.flatnonzero(arcs.head[used[1:]] == arcs.head[used[:-1]]) + 1
        worth[has_sibling] += pair_scores[arcs.pair_offset[used[has_sibling]] + used[has_sibling - 1]]
        return np.bincount(document[arcs.child[used]], worth, len(sizes))

    by_child = np.argsort(arcs.child, kind="stable")
    trees = np.stack([climb(arcs, by_child, arc_scores, pair_scores, chosen) for chosen in starts])
    better = np.argmax([tree_scores(tree) for tree in trees], axis=0)  # for each document
    return np.append(arcs.head, ROOT)[trees[better[document], np.arange(len(scores))]]

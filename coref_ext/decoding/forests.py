"""Dependency trees from arc scores, by Chu, Liu and Edmonds' algorithm.

Row i of a sentence's scores rates each word as the head of word i, and the diagonal rates i as a root. Several roots
are allowed, since two sentences may have been taken for one.
"""

import numpy as np


def best_forests(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`best_forest` for sentences of these (B,) lengths, with -inf for padding as a head: (B, L, L) -> (B, L)."""
    heads = scores.argmax(axis=2)  # in most sentences, each word's best head makes no cycle
    size = heads.shape[1]
    flat = (heads + size * np.arange(len(heads))[:, None]).ravel()
    reached = _followed(flat, size)
    for row in np.unique(reached[flat[reached] != reached] // size):
        heads[row, : lengths[row]] = best_forest(scores[row, : lengths[row], : lengths[row]].astype(np.float64))
    return heads


def best_forest(scores: np.ndarray) -> np.ndarray:
    """Each word's head, or itself for a root, in the best parse without a cycle: (L, L) -> (L,)."""
    heads = scores.argmax(axis=1)
    reached = _followed(heads, len(heads))
    in_cycles = reached[heads[reached] != reached]
    if not len(in_cycles):
        return heads
    cycle = [in_cycles[0]]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])

    # Solve a smaller sentence, whose last word stands for the cycle. One word of the cycle must leave its head.
    rest = np.delete(np.arange(len(heads)), cycle)
    entering = scores[rest][:, cycle]
    leaving = np.column_stack([scores[cycle][:, rest], scores[cycle, cycle]]) - scores[cycle].max(axis=1, keepdims=True)
    merged = best_forest(
        np.vstack([np.column_stack([scores[rest][:, rest], entering.max(axis=1)]), leaving.max(axis=0)])
    )

    leaver = cycle[leaving[:, merged[-1]].argmax()]
    heads[np.append(rest, leaver)] = np.append(rest, leaver)[merged]
    enters = merged[:-1] == len(rest)
    heads[rest[enters]] = np.take(cycle, entering[enters].argmax(axis=1))
    return heads


def _followed(heads: np.ndarray, steps: int) -> np.ndarray:
    """Where each word is after at least `steps` moves to a head: at its root, or else in a cycle."""
    for _ in range(steps.bit_length()):
        heads = heads[heads]
    return heads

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
    cycle = [int(in_cycles[0])]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(int(heads[cycle[-1]]))

    # Solve a smaller sentence, whose last word stands for the cycle. One word of the cycle must leave its head.
    order = np.array([word for word in range(len(heads)) if word not in cycle] + cycle)
    table, rest = scores.take(order, axis=0).take(order, axis=1), len(order) - len(cycle)
    table[rest:] -= table[rest:].max(axis=1, keepdims=True)  # what leaving costs
    table[rest:, rest] = table.diagonal()[rest:].copy()  # for the cycle to be its own head, one of it must be a root
    entered = rest + table[:rest, rest:].argmax(axis=1)
    table[:rest, rest] = table[:rest, rest:].max(axis=1)
    leavers = rest + table[rest:, : rest + 1].argmax(axis=0)
    table[rest] = table[rest:].max(axis=0)
    merged = best_forest(table[: rest + 1, : rest + 1])

    heads[order[:rest]] = order[np.where(merged[:rest] == rest, entered, merged[:rest])]
    leaver = leavers[merged[rest]]
    heads[order[leaver]] = order[leaver if merged[rest] == rest else merged[rest]]
    return heads


def _followed(heads: np.ndarray, steps: int) -> np.ndarray:
    """Where each word is after at least `steps` moves to a head: at its root, or else in a cycle."""
    for _ in range(steps.bit_length()):
        heads = heads[heads]
    return heads

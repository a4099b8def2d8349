"""Mention pruning: the best spans that do not cross."""

import numpy as np

from coref_ext.decoding.compiled import compiled


def best_first(scores: np.ndarray) -> np.ndarray:
    """`np.argsort(-scores, kind="stable")` in float32, several times as fast: each score is sorted with its index."""
    bits = (0 - scores.astype(np.float32)).view(np.int32).astype(np.int64)
    ranks = bits ^ ((bits >> 31) & (2**31 - 1))  # a negative float's bits rise as it falls
    return np.sort(ranks << 32 | np.arange(len(scores))) & (2**32 - 1)


@compiled
def best_uncrossed(first: np.ndarray, last: np.ndarray, by_score: np.ndarray, count: int) -> np.ndarray:
    """The indices, ascending, of up to `count` spans taken in the order `by_score`. Spans may nest, but not cross."""
    length = last.max() + 1
    latest_end = np.full(length, -1)  # of the kept spans that start at each word
    earliest_start = np.full(length, length)  # of the kept spans that end at each word
    kept = np.empty(count, np.int64)
    found = 0
    for span in by_score:
        if found == count:
            break
        start, end = first[span], last[span]
        crosses = False
        for word in range(start, end):
            if latest_end[word + 1] > end or earliest_start[word] < start:
                crosses = True
                break
        if not crosses:
            kept[found] = span
            found += 1
            latest_end[start] = max(latest_end[start], end)
            earliest_start[end] = min(earliest_start[end], start)
    return np.sort(kept[:found])

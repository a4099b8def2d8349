"""Cutting a document into runs of words, such as windows and blocks, and packing runs into batches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import ceil


def segment(sentence_bounds: Sequence[int], size_before: Sequence[int], limit: int) -> list[tuple[int, int]]:
    """(start, stop) runs of about equal size, none over `limit`, cut at sentence ends where one is in reach.

    `size_before[w]` is the total size of the words before `w`. No single word may be larger than `limit`.
    """
    runs, start, end = [], 0, sentence_bounds[-1]
    while start < end:
        left = size_before[end] - size_before[start]
        even_cut = size_before[start] + left / ceil(left / limit)
        furthest = bisect_right(size_before, size_before[start] + limit) - 1
        in_reach = sentence_bounds[bisect_right(sentence_bounds, start) : bisect_right(sentence_bounds, furthest)]
        # The first sentence end past the even cut, so that the remainder never needs one run more.
        even_word = bisect_left(size_before, even_cut)
        stop = in_reach[min(bisect_left(in_reach, even_word), len(in_reach) - 1)] if in_reach else furthest
        runs.append((start, stop))
        start = stop
    return runs


def pack(lengths: Sequence[int], budget: int, least_share: float = 0.0) -> Iterator[list[int]]:
    """Indices in batches of like length, each within `budget` once padded, or of one alone.

    A batch's shortest is at least `least_share` of its longest.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0] if batch else index]
        if batch and ((len(batch) + 1) * longest > budget or lengths[index] < least_share * longest):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

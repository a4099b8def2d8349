"""Two halves of a batch side by side, each on half of a CPU's threads.

Threads that share one operation wait for each other at its end, and all but one idle while Python runs.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_UNEVEN = 0.04  # of the whole, between the halves: past this, waiting for the larger costs what the split saves
LEAST_WORDS = 1000  # in both halves together: less runs better as one batch of the encoder's
MOST_WORDS = 32_768  # a thread cannot be stopped, and the process waits for it before it ends


def even_halves(sizes: Sequence[int]) -> tuple[list[int], list[int]] | None:
    """Indices in two groups of about the same total, which leave out the largest items if they must."""
    largest_first = sorted(range(len(sizes)), key=lambda index: -sizes[index])
    for left_out in range(min(3, len(sizes))):
        halves: tuple[list[int], list[int]] = [], []
        totals = [0, 0]
        for index in largest_first[left_out:]:
            lighter = totals.index(min(totals))
            halves[lighter].append(index)
            totals[lighter] += sizes[index]
        if LEAST_WORDS <= sum(totals) <= MOST_WORDS and abs(totals[0] - totals[1]) <= MOST_UNEVEN * sum(totals):
            return halves
    return None


def in_halves(work: Callable[[list[Item]], list[Result]], items: Sequence[Item], sizes: Sequence[int]) -> list[Result]:
    """`work(items)`, where `work` gives one result for each item, and is safe to call from two threads.

    A caller off the main thread gets no split: it has shared out the cores in its own way.
    """
    threads = torch.get_num_threads()
    main = threading.main_thread()  # which counts as dead at exit, when no thread can start
    halves = even_halves(sizes) if threads % 2 == 0 and threading.current_thread() is main and main.is_alive() else None
    if halves is None:
        return work(list(items))

    def run(indices: list[int]) -> dict[int, Result]:
        return dict(zip(indices, work([items[index] for index in indices]), strict=True))

    pool = ThreadPoolExecutor(2, initializer=partial(_keep_to, threads // 2))
    try:
        first, second = pool.map(run, halves)
    finally:
        pool.shutdown(wait=False)  # Ctrl-C reaches the caller at once
        torch.set_num_threads(threads)  # a half's number would be the default of every later thread
    results = first | second
    if rest := [index for index in range(len(items)) if index not in results]:
        results |= run(rest)
    return [results[index] for index in range(len(items))]


def _keep_to(threads: int) -> None:
    torch.get_num_threads()  # a thread's first use takes the default, and would undo the next line
    torch.set_num_threads(threads)

"""Batches by size, in the order of the input."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from coref_ext.document import Document
from coref_ext.formats.lines import Line

BATCH_WORDS = 8192
BATCH_CHARACTERS = 8 * BATCH_WORDS
BATCH_DOCUMENTS = 256

Item = TypeVar("Item")


def document_batches(documents: Iterable[Document], most: int | None = None) -> Iterator[list[Document]]:
    """Batches of about `BATCH_WORDS` words, and of at `most` so many documents."""
    return _batches(documents, lambda document: len(document.words), BATCH_WORDS, most, lambda: True)


def line_batches(
    lines: Iterable[Line], most: int | None = None, more_waiting: Callable[[], bool] = lambda: True
) -> Iterator[list[Line]]:
    """Batches of the lines that are not blank. A batch ends early rather than wait for input that is yet to come."""
    for batch in _batches(lines, lambda line: len(line.text), BATCH_CHARACTERS, most, more_waiting):
        if used := [line for line in batch if line.error or line.text.strip()]:
            yield used


def _batches(
    items: Iterable[Item], size: Callable[[Item], int], budget: int, most: int | None, more_waiting: Callable[[], bool]
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= budget or len(batch) >= (most or BATCH_DOCUMENTS) or not more_waiting():
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:  # what came before a fault in the input still gets its results
            yield batch
        raise
    if batch:
        yield batch

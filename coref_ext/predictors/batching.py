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
    return batches(documents, characters_in, most)


def line_batches(
    lines: Iterable[Line], most: int | None = None, more_waiting: Callable[[], bool] = lambda: True
) -> Iterator[list[Line]]:
    """Batches of the lines that are not blank. A batch ends early rather than wait for input that is yet to come.

    It may then be empty, so that the caller can send its earlier results before the wait.
    """
    for batch in batches(lines, lambda line: len(line.text), most, lambda _: not more_waiting()):
        if (used := [line for line in batch if line.error or line.text.strip()]) or not more_waiting():
            yield used


def characters_in(text: object) -> int:
    """About how long a document is, or a text in any form that is yet to be read."""
    return len(text.words) * BATCH_CHARACTERS // BATCH_WORDS if isinstance(text, Document) else len(str(text))


def batches(
    items: Iterable[Item],
    size: Callable[[Item], int],
    most: int | None = None,
    ends_batch: Callable[[Item], bool] = lambda _: False,
) -> Iterator[list[Item]]:
    """Batches whose items' `size` adds up to about `BATCH_CHARACTERS`, and of at `most` so many items."""
    batch: list[Item] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= BATCH_CHARACTERS or len(batch) >= (most or BATCH_DOCUMENTS) or ends_batch(item):
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:  # what came before a fault in the input still gets its results
            yield batch
        raise
    if batch:
        yield batch

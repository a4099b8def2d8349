"""The queue between the requests and the model. Documents that wait together are resolved in one batch."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from coref_ext.document import Document
from coref_ext.predictors.batching import BATCH_DOCUMENTS, BATCH_WORDS
from coref_ext.resolution import Resolution

# How long a batch waits for the next document, and for all of them, when it is smaller than the last one's load.
PAUSE_SECONDS, LONGEST_WAIT_SECONDS = 0.02, 0.1


@dataclass
class QueuedDocument:
    """A document in the queue. `answer` gets what `write` makes of its resolution; cancel it to leave the queue."""

    document: Document
    write: Callable[[Resolution], Any]
    answer: Future[Any] = field(default_factory=Future)


class Batcher:
    """Any thread may `submit`. One thread calls `run`, and only that one uses the model, through `resolve`."""

    def __init__(self, resolve: Callable[[Sequence[Document]], list[Resolution]]) -> None:
        self._resolve = resolve
        self._waiting: deque[QueuedDocument] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._load = 0  # the documents in the last batch, and those that were waiting when it ended

    def submit(self, items: Sequence[QueuedDocument]) -> None:
        """Put documents at the end of the queue."""
        with self._changed:
            self._waiting += items
            self._changed.notify()

    def close(self) -> None:
        """Let `run` return once the queue is empty."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def run(self) -> None:
        """Resolve batches until the queue is closed and empty."""
        while self._waiting or not self._closed:
            if batch := self._next_batch():
                self._answer(batch)

    def _next_batch(self) -> list[QueuedDocument]:
        with self._changed:
            # The timeout lets signal handlers run, on systems where a signal does not end the wait.
            if not self._changed.wait_for(lambda: self._waiting or self._closed, timeout=0.5):
                return []
            # Clients that were just answered are about to ask again. Starting without them would split the load into
            # a small batch and a large one, for ever. A lone client never waits.
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            while len(self._waiting) < self._load and time.monotonic() < deadline and self._changed.wait(PAUSE_SECONDS):
                pass
            batch: list[QueuedDocument] = []
            words = 0
            while self._waiting and len(batch) < BATCH_DOCUMENTS:
                size = len(self._waiting[0].document.words)
                if batch and words + size > BATCH_WORDS:
                    break
                if (item := self._waiting.popleft()).answer.set_running_or_notify_cancel():
                    batch.append(item)
                    words += size
            return batch

    def _answer(self, batch: list[QueuedDocument]) -> None:
        try:
            results = self._resolve([item.document for item in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
                return
            results = []
        if not results:  # Each is tried alone, so that only the one at fault fails.
            for item in batch:
                self._answer([item])
            return
        self._load = len(batch) + len(self._waiting)
        for item, result in zip(batch, results, strict=True):
            try:
                item.answer.set_result(item.write(result))
            except Exception as error:
                item.answer.set_exception(error)

"""One run: items go through the model, if they need to, and into the store, a batch at a time."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from coref_ext.collection.inputs import Inputs, Item
from coref_ext.collection.lines import as_utf8
from coref_ext.collection.linker import Linker
from coref_ext.collection.store import StoredFile
from coref_ext.common.memory import collection_paused
from coref_ext.document import Document
from coref_ext.errors import InputError

# A batch is one transaction, and is all that a killed run has to do again. The model's work is the dear part.
BATCH_ITEMS, BATCH_CHARACTERS, BATCH_UNREAD_CHARACTERS = 2000, 32_000_000, 50_000


class Summary(NamedTuple):
    """What a run did with its documents. `passed_over` counts a folder's files of other kinds."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    failed: int = 0
    passed_over: int = 0


class Run:
    """`load` gives a `Resolver`, and is called only if some item needs one. `on_batch` hears how the run stands."""

    def __init__(
        self, linker: Linker, inputs: Inputs, load: Callable[[], Any], on_batch: Callable[[Summary], object]
    ) -> None:
        self._linker, self._inputs, self._load, self._on_batch = linker, inputs, load, on_batch
        self._failed: set[str] = set()

    def add(self, items: Iterable[Item | StoredFile]) -> Summary:
        """Adds them in order. What came before a fault in the input is kept."""
        batch: list[Item | StoredFile] = []
        size = unread = 0
        try:
            for item in items:
                batch.append(item)
                if isinstance(item, Item):
                    size += item.size
                    unread += item.size * callable(item.content)
                if len(batch) >= BATCH_ITEMS or size >= BATCH_CHARACTERS or unread >= BATCH_UNREAD_CHARACTERS:
                    full, batch, size, unread = batch, [], 0, 0
                    self._commit(full)
        except Exception:
            self._commit(batch)
            raise
        self._commit(batch)
        return Summary(**self._inputs.counts)

    def _commit(self, batch: list[Item | StoredFile]) -> None:
        if not batch:
            return
        store, counts = self._linker.store, self._inputs.counts
        lines = self._predicted([item for item in batch if isinstance(item, Item)])
        with collection_paused(), store.transaction(write=True):
            for item in batch:
                if isinstance(item, StoredFile):
                    self._put_file(item)
                elif item.id in lines:
                    before = store.digest_of(item.id)
                    if before == item.digest and not self._inputs.again:  # another run has just added it
                        counts["unchanged"] += 1
                    else:
                        self._linker.add(item.id, lines[item.id], item.digest)
                        counts["added" if before is None else "replaced"] += 1
        self._on_batch(Summary(**counts))

    def _predicted(self, items: list[Item]) -> dict[str, bytes]:
        lines = {item.id: item.content for item in items if isinstance(item.content, bytes)}
        if len(lines) == len(items):
            return lines
        predictor, documents = self._load().predictor, dict[str, Document]()
        for item in items:
            if callable(item.content):
                with self._inputs.reporting(item.place):
                    documents[item.id] = predictor.checked(item.content(predictor.max_words))
                if item.id not in documents:
                    self._failed.add(item.id)
        try:  # without singletons, a name that a document gives only once would be lost
            options = predictor.checked_options(predictor.options.updated({"singletons": True}))
        except InputError:
            options = predictor.options
        results = predictor.resolve_documents(list(documents.values())) if documents else []
        for id, result in zip(documents, results, strict=True):
            lines[id] = as_utf8(json.dumps(result.with_options(options).to_json(), ensure_ascii=False))
        return lines

    def _put_file(self, file: StoredFile) -> None:
        """Rows and messages that the file no longer has are removed. A file with a fault will be read again."""
        store = self._linker.store
        before = store.stored_file("name", file.name)
        for id in sorted(set(before.documents if before and file.digest else ()).difference(file.documents)):
            if document := store.document(id):
                self._linker.remove(document)
        digest = file.digest if self._failed.isdisjoint(file.documents) else ""
        store.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (*file[:2], digest, json.dumps(file.documents)))

"""`Collection`: one id for each entity across many documents, kept in a folder."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from coref_ext.collection.adding import Run, Summary
from coref_ext.collection.catalogue import CollectionEntity, catalogue, described
from coref_ext.collection.exports import export
from coref_ext.collection.inputs import LINES, Inputs, Item, Reading
from coref_ext.collection.known import KnownList, apply_known, read_known
from coref_ext.collection.lines import PredictedLine, as_utf8
from coref_ext.collection.linker import Linker, known_key
from coref_ext.collection.names import Relation, relation
from coref_ext.collection.profiles import Profile
from coref_ext.collection.scoring import fitted_scorer
from coref_ext.collection.store import DATABASE, Record, Store, StoredDocument, StoredFile
from coref_ext.common.storage import digest_of
from coref_ext.containers.opening import check_format
from coref_ext.document import Document
from coref_ext.entities.grouping import Identity
from coref_ext.errors import CorefError, InputError
from coref_ext.formats.checks import SURROGATE, shown
from coref_ext.markup.files import check_encoding
from coref_ext.resolution import Resolution
from coref_ext.text.lang import language_code

StrPath = str | os.PathLike[str]


class Collection:
    """The collection in `folder`, which is made if need be. Use one from one thread at a time.

    `resolver`, from `coref_ext.load()`, reads the documents that are not predicted yet. It may be a function that
    loads one. `on_error` hears of each input that cannot be used: by default, the first is raised when the rest are in.
    """

    def __init__(
        self,
        folder: StrPath,
        resolver: Any = None,
        *,
        create: bool = True,
        on_error: Callable[[InputError], None] | None = None,
        on_batch: Callable[[Summary], object] = lambda _: None,
    ) -> None:
        self.folder, self._resolver, self._on_error, self._on_batch = Path(folder), resolver, on_error, on_batch
        if self.folder.exists() and not self.folder.is_dir():
            raise CorefError(f"{folder} is a file: name the collection's folder")
        if not (self.folder / DATABASE).exists():
            if not create:
                raise CorefError(f"{folder} has no {DATABASE}: make a collection there with `coref-ext entities`")
            self.folder.mkdir(parents=True, exist_ok=True)
        self._store = Store(self.folder / DATABASE)
        self._linker = Linker(self._store, fitted_scorer())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the store. Every change is already saved."""
        self._store.db.close()

    def add(self, documents: Iterable[object], *, again: bool = False) -> Summary:
        """Adds texts, dicts like JSON lines, predicted or not, `Document`s or results. An id that it has is replaced.

        Those that have not changed are not read, unless `again`.
        """
        if isinstance(documents, str | bytes | Mapping | Document | Resolution) or hasattr(documents, "columns"):
            raise TypeError("add takes a list of documents: for files and folders, use add_files")
        return self._run(lambda inputs: inputs.of_values(documents), again)

    def add_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        format: str | None = None,
        encoding: str | None = None,
        language: str | None = None,
        column: str | None = None,
        again: bool = False,
    ) -> Summary:
        """Adds files and folders, of prose or of JSON lines. The keywords are the options of `coref-ext entities`."""
        check_format(None if format == LINES else format)
        check_encoding(encoding)
        reading = Reading(format, encoding, language and language_code(language), column)
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        return self._run(lambda inputs: inputs.of_paths(listed, reading), again)

    def _run(self, items: Callable[[Inputs], Iterable[Item | StoredFile]], again: bool) -> Summary:
        errors: list[InputError] = []
        inputs = Inputs(self._store, self.folder, again, self._on_error or errors.append)
        summary = Run(self._linker, inputs, self._load, self._on_batch).add(items(inputs))
        if errors:
            raise errors[0]
        return summary

    def _load(self) -> Any:
        if self._resolver is None:
            raise CorefError("text needs a model to read it: give one, as in Collection(folder, coref_ext.load())")
        if callable(self._resolver):
            self._resolver = self._resolver()
        return self._resolver

    def add_known(self, known: KnownList) -> None:
        """Takes the user's own entities, from a file or as dicts, for the documents so far and for those to come."""
        entries = read_known(known)
        with self._store.transaction(write=True):
            apply_known(self._linker, entries)

    def remove(self, *documents: str | int) -> None:
        """Takes out the documents with these ids."""
        with self._store.transaction(write=True):
            for id in dict.fromkeys(documents):
                self._linker.remove(self._document(id))
            self._store.db.execute("UPDATE files SET digest = ''")  # or a removed one could not be added again

    def export(self, force: bool = False) -> None:
        """Writes the lines, the tables, the graph and the page. With `force`, it replaces files that were edited."""
        export(self._store, self.folder, force)

    def digest(self) -> str:
        """A value that changes whenever the collection does."""
        return digest_of(self.folder / DATABASE)

    def document_count(self) -> int:
        """The number of documents."""
        with self._store.transaction():
            return self._store.value("SELECT count(*) FROM inputs")

    def entity_count(self) -> int:
        """The number of entities that its documents mention."""
        with self._store.transaction():
            return self._store.value("SELECT count(DISTINCT entity) FROM appearances")

    def entities(self) -> list[CollectionEntity]:
        """All that its documents mention, the most mentioned first."""
        with self._store.transaction():
            return [entity for _, entity in catalogue(self._store)]

    def entity(self, id: str) -> CollectionEntity | None:
        """The entity with this id. A retired id gives the entity that it became."""
        with self._store.transaction():
            number = self._store.number_of(id)
            return None if number is None else described(self._store, self._store.entity(number))

    def find(self, name: str) -> list[CollectionEntity]:
        """The entities that have this name, or a longer or shorter form of it. The closest and largest come first."""

        def closeness(record: Record) -> Relation:
            names = record.profile.chief_names
            return max((relation(name, one, record.profile.is_person) for one in names), default=Relation.NONE)

        with self._store.transaction():
            records = list(map(self._store.entity, self._store.filed_under(known_key(name))))
            for type in "person", "organization":
                records += self._linker.candidates(Profile(names={name: 1}, types={type: 1}))
            ranks = {one: (closeness(one), one.profile.appearances) for one in records}
            best = sorted((one for one in ranks if ranks[one][0] > Relation.NONE), key=ranks.__getitem__, reverse=True)
            return [described(self._store, one) for one in best]

    def entities_in(self, document: str | int, start: int = 0, end: int | None = None) -> list[CollectionEntity]:
        """Those that a document mentions, by name or pronoun, between two offsets of its text. The earliest first."""
        with self._store.transaction():
            _, _, line, linked = self._document(document)
            stop = len(line.text) if end is None else end
            found = sorted(
                (mention["start"], number)
                for place, number in linked.items()
                for mention in line.entities[place]["mentions"]
                if mention["start"] < stop and start < mention["end"]
            )
            return [described(self._store, self._store.entity(one)) for one in dict.fromkeys(n for _, n in found)]

    def identify(self, result: Resolution) -> list[CollectionEntity | None]:
        """For each of a result's entities, the collection's, or None. Its text need not be in it, and is not added."""
        with self._store.transaction():
            return [described(self._store, record) if record else None for record in self._records(result)]

    def named(self, result: Resolution) -> Resolution:
        """The result with the collection's names, in `entities` and in `resolved`, and with ids in `to_json()`."""
        with self._store.transaction():
            found = enumerate(self._records(result))
            return result.with_identities({at: Identity(one.id, one.profile.in_a_sentence) for at, one in found if one})

    def _records(self, result: Resolution) -> Iterator[Record | None]:
        # What is mentioned only once is evidence too, and comes after the other entities.
        whole = result.with_options(result.options.updated({"singletons": True})) if result.grouping else result
        value = (whole if whole.clusters[: len(result.clusters)] == result.clusters else result).to_json()
        line = PredictedLine.of_json(as_utf8(json.dumps(value, ensure_ascii=False)))
        id = SURROGATE.sub("?", result.document.id or "")
        stored = self._store.document(id)
        if stored is None or stored.line.text != line.text:
            stored = self._store.document_with_text(line.text)
        found = self._linker.identify(line, id) if stored is None else self._as_stored(line, stored)
        return map(found.get, range(len(result.clusters)))

    def _as_stored(self, line: PredictedLine, stored: StoredDocument) -> dict[int, Record]:
        """Each entity takes the id that a mention of its name has in the store, which another model may have made."""
        numbers = {
            (mention["start"], mention["end"]): number
            for place, number in stored.entities.items()
            for mention in stored.line.entities[place]["mentions"]
        }
        found = {}
        for place, entity in enumerate(line.entities):
            # A speaker's name may be in no mention.
            spelt = [one for one in entity["mentions"] if entity["name"] in one["text"]] or entity["mentions"]
            if votes := [numbers[span] for one in spelt if (span := (one["start"], one["end"])) in numbers]:
                found[place] = self._store.entity(max(dict.fromkeys(votes), key=votes.count))
        return found

    def _document(self, id: str | int) -> StoredDocument:
        if (document := self._store.document(str(id))) is None:
            raise CorefError(f"the collection in {self.folder} has no document with the id {shown(id)}")
        return document

"""`collection.db`: documents, entities, which appears where, and the index of names, in SQLite."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json

from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.profiles import Profile
from coref_ext.common.storage import fingerprint
from coref_ext.errors import CorefError

DATABASE = "collection.db"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"cref")
_SCHEMA = """
CREATE TABLE documents (
    number INTEGER PRIMARY KEY,  -- in the order in which they came
    id TEXT NOT NULL UNIQUE,
    text_digest TEXT NOT NULL,
    line BLOB NOT NULL  -- predict's JSON line, packed with zlib
);
CREATE INDEX documents_by_text ON documents (text_digest);
CREATE TABLE inputs (  -- what each document was read from, so that it is read only once
    document TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE files (
    path TEXT PRIMARY KEY,  -- from the collection's folder
    name TEXT NOT NULL UNIQUE,  -- as first given, and as its documents' ids start
    digest TEXT NOT NULL,  -- empty until all its documents are in
    documents TEXT NOT NULL  -- JSON: their ids
);
CREATE TABLE entities (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    merged_into INTEGER REFERENCES entities,  -- of a retired id
    known TEXT,  -- JSON: its entry in the user's list
    profile TEXT NOT NULL  -- JSON: counts of its names, types, genders, words and neighbours
);
CREATE TABLE appearances (
    document INTEGER NOT NULL REFERENCES documents,
    place INTEGER NOT NULL,  -- an index into the line's entities
    entity INTEGER NOT NULL REFERENCES entities,
    mentions INTEGER NOT NULL,
    PRIMARY KEY (document, place)
) WITHOUT ROWID;
CREATE INDEX appearances_by_entity ON appearances (entity, document, mentions);
CREATE TABLE names (
    key TEXT PRIMARY KEY,
    entities TEXT NOT NULL  -- their numbers, the latest seen first
) WITHOUT ROWID;
CREATE TABLE exports (digest TEXT PRIMARY KEY) WITHOUT ROWID  -- of each file that we wrote, and so may replace
"""


@dataclass(eq=False)
class Record:
    """One row of `entities`."""

    number: int
    id: str
    profile: Profile
    known: dict[str, Any] | None = None
    merged_into: int | None = None


class StoredDocument(NamedTuple):
    """A document, and for each of its entities that has an id, that entity's number."""

    number: int
    id: str
    line: PredictedLine
    entities: dict[int, int]


class StoredFile(NamedTuple):
    """One row of `files`."""

    path: str
    name: str
    digest: str
    documents: list[str]


class Store:
    """All reading and writing happens inside `transaction`, which holds changed rows in memory until it ends."""

    def __init__(self, path: Path | str) -> None:
        self._path = path
        self._records: dict[int, Record] = {}
        self._postings: dict[str, list[int]] = {}
        self._changed_records: set[Record] = set()
        self._changed_keys: set[str] = set()
        with self._clear_errors():
            # The wait is short, and is repeated, since SQLite does not hear Ctrl-C.
            self.db = sqlite3.connect(path, timeout=0.5, isolation_level=None, check_same_thread=False)
        try:
            self._open()
        except BaseException:
            self.db.close()
            raise

    def _open(self) -> None:
        with self.transaction():
            is_new = not self.value("SELECT count(*) FROM sqlite_master")
            self.db.execute("PRAGMA cache_size = -200000")  # in kB
        with self.transaction(write=is_new):
            if not self.value("SELECT count(*) FROM sqlite_master"):
                for statement in _SCHEMA.split(";"):
                    self.db.execute(statement)
                self.db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self.db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            if self.value("PRAGMA application_id") != _APPLICATION_ID:
                raise CorefError(f"{self._path} is a database, but not a collection: choose another folder")
            if (version := self.value("PRAGMA user_version")) != FORMAT_VERSION:
                raise CorefError(
                    f"{self._path} has format {version}, and this coref_ext reads {FORMAT_VERSION}: upgrade coref_ext"
                )

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):  # faults of the code
            raise
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise CorefError(f"cannot use {self._path}: {error}") from None

    def _patiently(self, statement: str, *arguments: object) -> list[Any]:
        """Waits for as long as another process has the lock."""
        while True:
            try:
                return self.db.execute(statement, arguments).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """All of the block's changes are kept, or none. Writers take turns."""
        with self._clear_errors():
            try:
                self._patiently("BEGIN IMMEDIATE" if write else "BEGIN")
                self._patiently("PRAGMA user_version")  # the first read takes the lock
                yield
                if write:
                    self.flush()
                    self._patiently("COMMIT")
            finally:
                self.db.rollback()
                self._forget()

    def commit_and_hold(self) -> None:
        """Keeps the changes so far, and goes on with no gap in which another writer could start."""
        self.flush()
        self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
        try:
            self._patiently("COMMIT")
            self.db.execute("BEGIN IMMEDIATE")
        finally:
            self.db.execute("PRAGMA locking_mode = NORMAL")

    def flush(self) -> None:
        """Writes the changed rows, and frees the memory. Any `Record` from before is then stale."""
        self.db.executemany(
            "UPDATE entities SET merged_into = ?, known = ?, profile = ? WHERE number = ?",
            (
                (one.merged_into, one.known and _dumped(one.known), _dumped(one.profile.to_json()), one.number)
                for one in sorted(self._changed_records, key=lambda one: one.number)
            ),
        )
        rows = [(key, " ".join(map(str, self._postings[key]))) for key in sorted(self._changed_keys)]
        self.db.executemany("REPLACE INTO names VALUES (?, ?)", (row for row in rows if row[1]))
        self.db.executemany("DELETE FROM names WHERE key = ?", (row[:1] for row in rows if not row[1]))
        self._forget()

    def _forget(self) -> None:
        for cached in self._records, self._postings, self._changed_records, self._changed_keys:
            cached.clear()

    def value(self, query: str, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.db.execute(query, arguments).fetchall()
        return rows[0][0] if rows else None

    def row(self, number: int) -> Record:
        """The entity of this number, even if it is retired."""
        if number not in self._records:
            query = "SELECT id, profile, known, merged_into FROM entities WHERE number = ?"
            ((id, profile, known, merged_into),) = self.db.execute(query, (number,))
            profile = Profile(**from_json(profile))
            self._records[number] = Record(number, id, profile, known and json.loads(known), merged_into)
        return self._records[number]

    def entity(self, number: int) -> Record:
        """The entity of this number, or the one that it has become."""
        record = self.row(number)
        while record.merged_into is not None:
            record = self.row(record.merged_into)
        return record

    def number_of(self, id: str) -> int | None:
        """The number of the entity that has or had this id."""
        return self.value("SELECT number FROM entities WHERE id = ?", id)

    def new_entity(self, id: str | None = None) -> Record:
        """An empty one. No row is ever deleted, so no id is given twice."""
        number = (self.value("SELECT max(number) FROM entities") or 0) + 1
        insert = "INSERT OR IGNORE INTO entities (number, id, profile) VALUES (?, ?, '{}')"
        while not self.db.execute(insert, (number, given := id or f"ent-{number}")).rowcount:
            number += 1  # the user's list has that id
        self._records[number] = Record(number, given, Profile())
        return self._records[number]

    def changed(self, record: Record) -> None:
        """Marks the record to be written."""
        self._changed_records.add(record)

    def filed_under(self, key: str) -> list[int]:
        """The numbers of the entities under one key of the index."""
        if key not in self._postings:
            found = self.db.execute("SELECT entities FROM names WHERE key = ?", (key,)).fetchone()
            self._postings[key] = list(map(int, found[0].split())) if found else []
        return self._postings[key]

    def file(self, key: str, number: int, most: int | None = None) -> None:
        """Puts the entity first under the key, which keeps at `most` so many."""
        numbers = self.filed_under(key)
        if not numbers or numbers[0] != number:
            if number in numbers:
                numbers.remove(number)
            self._postings[key] = [number, *numbers][:most]
            self._changed_keys.add(key)

    def unfile(self, key: str, number: int) -> None:
        """Takes the entity from under the key."""
        if number in self.filed_under(key):
            self._postings[key].remove(number)
            self._changed_keys.add(key)

    def put_document(self, id: str, line: bytes, text: str, digest: str) -> int:
        """Adds or replaces a document, which then has no appearances. Returns its number."""
        number = self.value(
            "INSERT INTO documents (id, text_digest, line) VALUES (?1, ?2, ?3) "
            "ON CONFLICT (id) DO UPDATE SET text_digest = ?2, line = ?3 RETURNING number",
            *(id, fingerprint(text)[:32], zlib.compress(line, 1)),
        )
        self.db.execute("REPLACE INTO inputs VALUES (?, ?)", (id, digest))
        self.db.execute("DELETE FROM appearances WHERE document = ?", (number,))
        return number

    def delete_document(self, document: StoredDocument) -> None:
        """With its appearances."""
        self.db.execute("DELETE FROM appearances WHERE document = ?", (document.number,))
        self.db.execute("DELETE FROM inputs WHERE document = ?", (document.id,))
        self.db.execute("DELETE FROM documents WHERE number = ?", (document.number,))

    def put_appearance(self, document: int, place: int, entity: int, mentions: int) -> None:
        """Says which entity stands at one place of a document."""
        self.db.execute("REPLACE INTO appearances VALUES (?, ?, ?, ?)", (document, place, entity, mentions))

    def copy_appearances(self, document: int, sources: Mapping[int, int]) -> None:
        """Gives each of these places, which have one mention, the entity of its source."""
        copy = "REPLACE INTO appearances SELECT ?1, ?2, entity, 1 FROM appearances WHERE document = ?1 AND place = ?3"
        self.db.executemany(copy, ((document, *pair) for pair in sources.items()))

    def delete_appearance(self, document: int, place: int) -> None:
        """Leaves one place of a document without an id."""
        self.db.execute("DELETE FROM appearances WHERE document = ? AND place = ?", (document, place))

    def digest_of(self, id: str) -> str | None:
        """Of the input that the document was read from. This alone needs no transaction."""
        with self._clear_errors():
            rows = self._patiently("SELECT digest FROM inputs WHERE document = ?", id)
        return rows[0][0] if rows else None

    def stored_file(self, column: Literal["path", "name"], value: str) -> StoredFile | None:
        """The file with this path or name."""
        rows = self.db.execute(f"SELECT path, name, digest, documents FROM files WHERE {column} = ?", (value,))
        return next((StoredFile(path, name, digest, json.loads(ids)) for path, name, digest, ids in list(rows)), None)

    def document(self, id: str) -> StoredDocument | None:
        """The document with this id."""
        return next(iter(list(self.documents("WHERE id = ?", [id]))), None)

    def document_with_text(self, text: str) -> StoredDocument | None:
        """The first document that has just this text."""
        return next(iter(list(self.documents("WHERE text_digest = ?", [fingerprint(text)[:32]], 1))), None)

    def documents(self, where: str = "", arguments: Iterable[object] = (), most: int = -1) -> Iterator[StoredDocument]:
        """In the order in which they came."""
        query = f"SELECT number, id, line FROM documents {where} ORDER BY number LIMIT ?"
        for number, id, packed in self.db.execute(query, (*arguments, most)):
            entities = dict(self.db.execute("SELECT place, entity FROM appearances WHERE document = ?", (number,)))
            yield StoredDocument(number, id, PredictedLine.of_json(zlib.decompress(packed)), entities)


def _dumped(value: object) -> str:
    return to_json(value).decode()

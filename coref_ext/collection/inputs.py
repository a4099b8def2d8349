"""What a collection is given, as items: files, JSON lines, texts and results, without those that it already has."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from coref_ext.collection.exports import FILES
from coref_ext.collection.lines import PredictedLine, as_utf8, is_predicted
from coref_ext.collection.page import PAGE_FOLDER
from coref_ext.collection.store import DATABASE, Store, StoredFile
from coref_ext.common.storage import digest_of, fingerprint, narrow_mode
from coref_ext.containers.base import ColumnError, Container
from coref_ext.containers.folders import files_under
from coref_ext.containers.opening import ENDINGS, open_file, read_stream
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, MissingExtraError
from coref_ext.formats.checks import SURROGATE, shown
from coref_ext.formats.json.lines import document_from_json, document_to_json, parse_line
from coref_ext.formats.json.types import Name, parsed
from coref_ext.formats.lines import open_lines, source_name
from coref_ext.resolution import Resolution

LINES = "jsonl"  # the format of JSON lines, whatever their file is called
_LINES_ENDING = re.compile(r"\.(jsonl|jsonlines|ndjson)(\.gz)?$", re.IGNORECASE)


class Reading(NamedTuple):
    """How to read files, as for `resolve`."""

    format: str | None = None
    encoding: str | None = None
    language: str | None = None
    column: str | None = None


class Item(NamedTuple):
    """A document to add. `content` is its predicted line, or else reads it, given the model's limit on words."""

    place: str  # for a message
    id: str
    digest: str
    content: bytes | Callable[[int], Document]
    size: int  # in characters


class Inputs:
    """One run's items. After those of a file of prose comes its `StoredFile`. `counts` has what was passed over."""

    def __init__(self, store: Store, folder: Path, again: bool, on_error: Callable[[InputError], None]) -> None:
        self._store, self._folder, self.again, self._on_error = store, folder.resolve(), again, on_error
        self.counts: Counter[str] = Counter()
        self._given: dict[str, str] = {}  # each id of this run, with its digest
        self._nameless: Counter[str] = Counter()

    @contextmanager
    def reporting(self, place: str) -> Iterator[None]:
        """An input that cannot be used is reported, and the others are still read."""
        try:
            yield
        except (InputError, MissingExtraError, OSError) as error:
            self.counts["failed"] += 1
            if isinstance(error, InputError):
                self._on_error(InputError(error.cause, place, error.line))
            else:
                self._on_error(InputError(getattr(error, "strerror", None) or str(error), place))

    def of_values(self, values: Iterable[object]) -> Iterator[Item]:
        """Texts, dicts like JSON lines, `Document`s and results."""
        for number, value in enumerate(values):
            if isinstance(value, Resolution):
                value = value.to_json()
            elif isinstance(value, Document):
                value = document_to_json(value)
            elif isinstance(value, str | list):
                value = {"document": value}
            with self.reporting(place := f"item {number}"):
                try:
                    text = json.dumps(dict(value) if isinstance(value, Mapping) else value, ensure_ascii=False)
                except (TypeError, ValueError) as error:
                    raise InputError(f"it is not what a JSON line may hold ({error})") from None
                yield from self._of_line(text, place)

    def of_paths(self, paths: Iterable[str | os.PathLike[str]], reading: Reading) -> Iterator[Item | StoredFile]:
        """Files and folders. "-" is standard input."""
        own = {self._folder / name for name in (*FILES, PAGE_FOLDER, DATABASE)}
        found: list[tuple[Path, bool]] = []  # each with whether the user named it
        for path in dict.fromkeys(map(Path, paths)):
            if path.is_dir():
                files = [one for one in files_under(path, None) if own.isdisjoint([real := one.resolve(), real.parent])]
                usable = [one for one in files if _is_input(one)]
                self.counts["passed_over"] += len(files) - len(usable)
                found += [(one, False) for one in usable]
            elif path.resolve() in own:
                raise CorefError(f"{path} is one of the collection's own files: choose another folder for the output")
            else:
                found.append((path, True))
        for path, is_named in found:
            with self.reporting(source_name(str(path))):
                try:
                    yield from self._of_file(path, reading)
                except ColumnError:
                    if is_named or reading.column is not None:
                        raise
                    self.counts["passed_over"] += 1

    def _of_file(self, path: Path, reading: Reading) -> Iterator[Item | StoredFile]:
        is_piped = str(path) == "-"
        narrow_mode(self._folder / DATABASE, [Path("/dev/stdin") if is_piped else path], is_new=False)
        if is_piped:
            stream: Any = sys.stdin.buffer
            is_lines = reading.format is None and re.match(rb'\s*\{\s*"', stream.peek(100)) is not None
        else:
            is_lines = _LINES_ENDING.search(path.name) is not None or path.suffix.lower() == ".json"
        if is_lines or reading.format == LINES:
            return self._of_lines(path, reading)
        opened = partial(open_file, column=reading.column, format=reading.format, encoding=reading.encoding)
        if is_piped or not path.is_file():  # a pipe's name says nothing of what comes down it
            file = opened(read_stream(sys.stdin.buffer), "") if is_piped else opened(path)
            return self._of_parts(file, source_name(str(path)), self._id_for(file.digest()), reading, [])
        return self._of_prose(path, opened, reading)

    def _of_lines(self, path: Path, reading: Reading) -> Iterator[Item]:
        keys = {"language": reading.language} if reading.language else {}
        with open_lines(str(path)) as lines:
            for number, text, error in lines:
                with self.reporting(place := f"{source_name(str(path))}, line {number}"):
                    if error:
                        raise InputError(error)
                    if text.strip():
                        yield from self._of_line(text, place, keys)

    def _of_line(self, text: str, place: str, keys: dict[str, str] | None = None) -> Iterator[Item]:
        value = parse_line(text)
        if not isinstance(value, dict):
            raise InputError(f'a line must be a JSON object such as {{"text": "..."}}, not {shown(value)}')
        given = parsed(Name, value.get("id"), "id")
        given = value.get("doc_key") if given is None else given
        line = PredictedLine.checked(value) if is_predicted(value) else None
        if given is None:
            words = line.text if line else value.get("text") or value.get("document")
            given = self._id_for(fingerprint(words if isinstance(words, str) else text))
        id, digest = SURROGATE.sub("?", str(given)), fingerprint(text) if line else fingerprint(text, keys or {})
        if not self._is_new(id, digest):
            return
        if line:
            yield Item(place, id, digest, as_utf8(text), len(text))
        else:
            whole = value | {key: one for key, one in (keys or {}).items() if value.get(key) is None}
            yield Item(place, id, digest, lambda most: document_from_json(whole, gold=False, max_words=most), len(text))

    def _id_for(self, digest: str) -> str:
        """For a document that has none. It follows from the content, so no other document is ever replaced."""
        self._nameless[digest] += 1
        return f"doc-{digest[:16]}" + (f"-{self._nameless[digest]}" if self._nameless[digest] > 1 else "")

    def _is_new(self, id: str, digest: str) -> bool:
        if id in self._given:
            if self._given[id] != digest:
                raise InputError(f"the id {shown(id)} is already that of another document in this run")
            return False
        self._given[id] = digest
        is_new = self.again or self._store.digest_of(id) != digest
        self.counts["unchanged"] += not is_new
        return is_new

    def _of_prose(self, path: Path, opened: Callable[..., Container], reading: Reading) -> Iterator[Item | StoredFile]:
        """A file is known by where it lies, so that "docs/a.txt" and "./a.txt" can be one."""
        where = SURROGATE.sub("?", os.path.relpath(path.resolve(), self._folder))
        name, digest = SURROGATE.sub("?", path.as_posix()), fingerprint(digest_of(path), reading)
        with self._store.transaction():
            stored, namesake = self._store.stored_file("path", where), self._store.stored_file("name", name)
        if stored is None and namesake and (self._folder / namesake.path).exists():
            name = SURROGATE.sub("?", path.resolve().as_posix())  # another file had this name, from another folder
        elif stored := stored or namesake:
            name = stored.name
        if stored and (stored.path, stored.digest) == (where, digest) and not self.again:
            self.counts["unchanged"] += len(stored.documents)
            return
        ids: list[str] = []
        items = self._of_parts(opened(path), str(path), name, reading, ids)
        if stored is None or stored.digest:
            yield StoredFile(where, name, "", stored.documents if stored else [])
        yield from items
        yield StoredFile(where, name, digest, ids)

    def _of_parts(self, file: Container, place: str, name: str, reading: Reading, ids: list[str]) -> Iterator[Item]:
        for part in file.parts():
            if not part.is_copy:
                ids.append(id := name + (f"#{part.place.replace(' ', '-')}" if part.place else ""))
                if self._is_new(id, digest := fingerprint(part.text, part.format, reading.language)):
                    yield Item(place, id, digest, partial(file.document_of, part, reading.language), len(part.text))


def _is_input(path: Path) -> bool:
    """Whether a folder's file is prose, JSON lines, or a line like "a.txt.json" from `resolve --json`."""
    name = path.name.lower()
    return Path(name.removesuffix(".json")).suffix in ENDINGS or _LINES_ENDING.search(name) is not None

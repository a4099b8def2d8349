"""The user's own list of entities: reading it, and applying it to the documents that a collection already has."""

import csv
import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from coref_ext.collection.linker import Linker, known_key
from coref_ext.collection.names import Relation, parse, relation
from coref_ext.collection.profiles import DocumentProfiles, Profile, telling_words
from coref_ext.collection.store import Record
from coref_ext.collection.tables import as_written
from coref_ext.errors import InputError, located, unknown_name
from coref_ext.formats.checks import SURROGATE, shown
from coref_ext.formats.json.lines import parse_line
from coref_ext.formats.json.types import ListOf, Name, parsed, refuse
from coref_ext.formats.lines import read_whole

Entry = dict[str, Any]  # with every one of `_KEYS`
KnownList = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

_KEYS = "id", "name", "aliases", "description", "in_documents"
_DESCRIPTION_WORDS = 40
_DOCUMENTS_IN_MEMORY = 1000


def read_known(source: KnownList) -> list[Entry]:
    """From a CSV, JSON or JSON-lines file, or from dicts. Other columns are passed over, so `entities.csv` serves."""
    if not isinstance(source, str | os.PathLike):
        return _entries((None, row) for row in source)
    text = read_whole(Path(source))
    with located(os.fspath(source)):
        if text.lstrip().startswith("["):
            return _entries((None, row) for row in parsed(list[Any], parse_line(text, names_line=True)))
        return _entries(_json_rows(text) if text.lstrip().startswith("{") else _csv_rows(text))


def _json_rows(text: str) -> Iterable[tuple[int, object]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            with located(line=number):
                row = parse_line(line)
            yield number, row


def _csv_rows(text: str) -> Iterable[tuple[int, object]]:
    """A title above the header is passed over."""
    lines = list(io.StringIO(text, newline="")) or [""]
    top = next((at for at, line in enumerate(lines) if {"id", "name"} <= set(re.findall(r"\w+", line.lower()))), 0)
    delimiter = max(",;\t", key=lines[top].count)
    rows = csv.reader([""] * top + lines[top:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = [cell.strip().lower() for cell in next(filter(None, rows), [])]
        if not {"id", "name"} <= set(header):
            raise InputError(f"the header must name the columns id and name, and it has {shown(header)}", line=top + 1)
        for row in rows:
            if any(row[len(header) :]):
                raise InputError('the row has more cells than the header: part aliases with "|"', line=rows.line_num)
            if any(row):
                yield rows.line_num, dict(zip(header, map(as_written, row), strict=False))
    except csv.Error as error:
        raise InputError(f"not valid CSV ({error})", line=rows.line_num) from None


def _entries(rows: Iterable[tuple[int | None, object]]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for number, (line, row) in enumerate(rows, start=1):
        try:
            entry = _entry(row)
            if entries.setdefault(entry["id"], entry) is not entry:
                raise InputError(f"the id {shown(entry['id'])} is given twice: give its other names as aliases")
        except InputError as error:
            raise InputError(error.cause if line else f"entry {number}: {error.cause}", line=line) from None
    return list(entries.values())


def _entry(row: object) -> Entry:
    if not isinstance(row, Mapping):
        raise InputError(f"an entity must be an object with 'id' and 'name', not {shown(row)}")
    for key in row:
        if key != "aliases" and str(key).lower().startswith("alias"):
            raise InputError(unknown_name("key", key, _KEYS))

    def tidy(value: object) -> str:
        return "" if value is None else SURROGATE.sub("?", str(value)).strip()

    entry: Entry = {key: tidy(parsed(Name, row.get(key), key)) for key in ("id", "name", "description")}
    for key in "id", "name":
        if not entry[key]:
            refuse(key, "given", row.get(key))
    for key in "aliases", "in_documents":
        given = row.get(key) or []
        values = given.split("|") if isinstance(given, str) else parsed(ListOf[Name], given, key)
        entry[key] = list(dict.fromkeys(filter(None, map(tidy, values))))
    return entry


def apply_known(linker: Linker, entries: list[Entry]) -> None:
    """Adds the entries or, by id, replaces them. Then the mentions that have their names go to them."""
    store = linker.store
    changed = {record.number for entry in entries if (record := _enter(linker, entry))}
    if not changed:
        return
    store.flush()
    moves: dict[int, Counter[int]] = defaultdict(Counter)
    for count, document in enumerate(store.documents(), start=1):
        profiles = DocumentProfiles(document.line)
        for place in dict.fromkeys([*linker.places(document.line, profiles), *document.entities]):
            if place in profiles.appositives:
                continue
            profile = profiles[place]
            old = store.entity(document.entities[place]) if place in document.entities else None
            new = linker.known(profile, document.id, place in profiles.named)
            is_stray = new is None and old is not None and old.number in changed and not _goes_by(profile, old)
            if not is_stray and new in (None, old):
                continue
            if old is not None:
                linker.change(old, profile, -1)
            if new is None and place not in profiles.named:
                store.delete_appearance(document.number, place)
                continue
            new = new or linker.choose(profile).entity or store.new_entity()
            linker.change(new, profile)
            store.put_appearance(document.number, place, new.number, len(document.line.entities[place]["mentions"]))
            if old is not None:
                moves[old.number][new.number] += 1
        store.copy_appearances(document.number, profiles.appositives)
        if count % _DOCUMENTS_IN_MEMORY == 0:
            store.flush()
    for number, takers in moves.items():
        _settle(linker, store.entity(number), [store.entity(taker) for taker, _ in takers.most_common()])


def _enter(linker: Linker, entry: Entry) -> Record | None:
    """The entry's entity, or None if the collection already has just this entry."""
    store, names = linker.store, list(dict.fromkeys([entry["name"], *entry["aliases"]]))
    number = store.number_of(entry["id"])
    record = store.new_entity(entry["id"]) if number is None else store.row(number)
    if record.known == entry:
        return None
    owner = store.entity(record.number).profile
    if record.known is None and owner.names and not _share_a_name(names, owner.names, owner.is_person):
        raise InputError(
            f"the id {shown(entry['id'])} of {shown(entry['name'])} is already that of {shown(owner.name)}: "
            "choose another id or, if they are one, give that name as an alias"
        )
    for name in record.profile.given:
        store.unfile(known_key(name), record.number)
    if record.known is not None:
        linker.change(record, _described(record.known), -1)
    record.known, record.merged_into = entry, None
    linker.change(record, _described(entry), given=names)
    for name in names:
        store.file(known_key(name), record.number)
    return record


def _described(entry: Entry) -> Profile:
    words = parse(entry["description"]).words if entry["description"] else ()
    return Profile(words=dict.fromkeys(telling_words(words, _DESCRIPTION_WORDS), 1))


def _share_a_name(names: Iterable[str], others: Iterable[str], is_person: bool) -> bool:
    return any(relation(one, other, is_person) > Relation.NONE for other in others for one in names)


def _goes_by(profile: Profile, record: Record) -> bool:
    return _share_a_name([profile.name], record.profile.given, profile.is_person)


def _settle(linker: Linker, rest: Record, takers: list[Record]) -> None:
    """What is left of an entity keeps its id, unless it is nothing, or is plainly one of those that took from it."""
    if rest.known is not None:
        return
    if rest.profile.appearances:
        # The user has said which documents such an entity is in.
        takers = [one for one in takers if one.known and not one.known["in_documents"]]
        takers = [one for one in takers if linker.score(rest.profile, one.profile) >= 0]
        takers = takers if len(takers) == 1 else []
    if takers and takers[0] is not rest:
        linker.merge(takers[0], rest)

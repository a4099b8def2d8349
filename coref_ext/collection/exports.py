"""The files that are made from a collection's store, in one pass over its documents."""

import shutil
from functools import lru_cache
from pathlib import Path

from pydantic_core import to_json

from coref_ext.collection.catalogue import catalogue, former_ids
from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.network import Graph, Meetings, write_graphml
from coref_ext.collection.page import PAGE, PAGE_FOLDER, PART_NAME, PageWriter
from coref_ext.collection.store import DATABASE, Store
from coref_ext.collection.tables import as_key, as_text, table_writer
from coref_ext.common.memory import collection_paused
from coref_ext.common.storage import digest_of, left_alone, narrow_mode
from coref_ext.errors import CorefError
from coref_ext.formats.json.rows import as_row

DOCUMENTS, ENTITIES, MENTIONS, NETWORK = "documents.jsonl", "entities.csv", "mentions.csv", "network.graphml"
FILES = DOCUMENTS, ENTITIES, MENTIONS, NETWORK, PAGE
_STAGE = ".partial"


def export(store: Store, folder: Path, force: bool = False) -> None:
    """Writes every file whole. One that is the user's, or was edited, is left, and an error says so at the end."""
    stage, refusals = folder / _STAGE, []
    with store.transaction(write=True):  # so two runs take turns, and the later files are of the later state
        shutil.rmtree(stage, ignore_errors=True)  # a killed run's
        (stage / PAGE_FOLDER).mkdir(parents=True)
        narrow_mode(stage, [folder / DATABASE])
        try:
            with collection_paused():
                _write(store, stage, folder.resolve().name)
            # Recorded first: whenever a run is killed, each file in the folder is known to be ours.
            store.db.executemany("REPLACE INTO exports VALUES (?)", [(digest_of(stage / name),) for name in FILES])
            names = []
            for name in FILES:
                if cause := None if force else _cause_to_keep(store, folder / name):
                    refusals.append(left_alone(folder / name, cause))
                else:
                    names.append(name)
            store.commit_and_hold()
            if PAGE in names:
                _move_parts(stage, folder)
            for name in names:
                _move(stage / name, folder / name, folder)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    if refusals:
        raise CorefError("; ".join(refusals))


def _cause_to_keep(store: Store, path: Path) -> str | None:
    if path.is_symlink():
        return "it is a link"
    if not path.exists():
        return None
    if not path.is_file():
        return "it is not a plain file"
    is_ours = not path.stat().st_size or store.value("SELECT 1 FROM exports WHERE digest = ?", digest_of(path))
    return None if is_ours else "it is your own or has been edited"


def _move(source: Path, target: Path, folder: Path) -> None:
    narrow_mode(source, [folder / DATABASE, target])
    source.replace(target)


def _move_parts(stage: Path, folder: Path) -> None:
    """The texts that a large collection's page loads as it needs them."""
    new, target = list((stage / PAGE_FOLDER).iterdir()), folder / PAGE_FOLDER
    if target.is_symlink():
        raise CorefError(f"cannot write into {target}: it is a link")
    for path in target.glob("*.js"):
        if PART_NAME.fullmatch(path.name):
            path.unlink()
    for path in new:
        target.mkdir(exist_ok=True)
        _move(path, target / path.name, folder)


def _row(id: str, line: PredictedLine) -> bytes:
    """The document's line, on one line even for readers that break at Unicode's separators."""
    content = to_json({"id": id} | as_row(line.value) | {"id": id}, inf_nan_mode="null")
    for separator in "\x85\u2028\u2029":
        content = content.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return content + b"\n"


def _write(store: Store, stage: Path, title: str) -> None:
    numbered, retired = dict(catalogue(store)), former_ids(store)
    entities, nodes = list(numbered.values()), {number: node for node, number in enumerate(numbered)}
    ids, former = [one.id for one in entities], [retired.get(number, []) for number in numbered]
    meetings, page, guarded = Meetings(), PageWriter(stage), lru_cache(maxsize=10_000)(as_text)

    header = "id", "document", "start", "end", "text", "confidence"
    with (
        (stage / DOCUMENTS).open("wb") as lines,
        (stage / MENTIONS).open("wb") as file,
        table_writer(file, header) as write,
    ):
        for _, id, line, linked in store.documents():
            for place, entity in enumerate(line.entities):
                entity["id"] = ids[nodes[linked[place]]] if place in linked else None
            lines.write(_row(id, line))
            mentions = [
                (one, nodes[number]) for place, number in linked.items() for one in line.entities[place]["mentions"]
            ]
            mentions.sort(key=lambda pair: (pair[0]["start"], -pair[0]["end"]))
            key = as_key(id)
            write(
                (as_key(ids[node]), key, one["start"], one["end"], guarded(line.text_of(one)), one.get("confidence"))
                for one, node in mentions
            )
            if mentions:
                firsts = [(line.word_at(one["start"]), node) for one, node in mentions]
                meetings.add(line.sentence_bounds, line.paragraphs, firsts)
            page.add(id, line, [(one["start"], one["end"], node) for one, node in mentions])

    columns = "id", "name", "aliases", "type", "documents", "mentions", "former_ids"
    with (stage / ENTITIES).open("wb") as file, table_writer(file, columns) as write:
        for (id, name, aliases, type, *counts), others in zip(entities, former, strict=True):
            texts = map(as_text, (name, " | ".join(aliases), type or ""))
            write([(as_key(id), *texts, *counts, as_key(" | ".join(others)))])

    attributes = {"label": str, "aliases": str, "type": str, "documents": int, "mentions": int}
    values = ((id, (name, " | ".join(aliases), type or "", *counts)) for id, name, aliases, type, *counts in entities)
    with (stage / NETWORK).open("wb") as file:
        write_graphml(Graph(attributes, values, meetings.edges(ids)), file)
    page.finish(title, entities, former)

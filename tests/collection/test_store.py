"""Ids last: over runs, changes, kills and releases."""

import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.speed.collection import made_up
from coref_ext.collection.api import Collection
from coref_ext.collection.exports import FILES
from coref_ext.collection.linker import Linker
from coref_ext.errors import CorefError
from tests.collection.support import NEWS, collected, ids, line

FIXTURE = Path(__file__).parents[2] / "fixtures/collections/format-1"


@pytest.fixture(scope="module")
def lines():
    return [made_up(number)[0] for number in range(24)]


def exported(collection):
    collection.export()
    return {name: (collection.folder / name).read_bytes() for name in FILES}


def in_another_process(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def test_many_runs_give_what_one_gives_and_keep_every_id(tmp_path, lines):
    seen = {}
    for stop in 5, 6, 17, 24:
        with Collection(tmp_path / "many/c") as collection:
            assert collection.add(lines[:stop])[:3] == (stop - len(seen), 0, len(seen))
            assert {id: [collection.entity(one).id for one in old] for id, old in seen.items()} == {
                id: ids(collection, id) for id in seen
            }
            seen |= {one["id"]: ids(collection, one["id"]) for one in lines[len(seen) : stop]}
            files = exported(collection)
    assert files == exported(collected(tmp_path / "one/c", lines))


def test_a_changed_document_replaces_its_mentions_and_keeps_its_ids(tmp_path):
    with collected(tmp_path) as collection:
        mara, acme, _, tom = ids(collection, "one")
        assert collection.add([line("one", "[Tom Hale] met [Mara Lopez] and [Zofia Wrobel].")]).replaced == 1
        assert ids(collection, "one")[:2] == [tom, mara]
        assert (collection.entity(mara).mentions, collection.entity(acme).documents) == (3, 2)
        assert [json.loads(one)["id"] for one in exported(collection)["documents.jsonl"].splitlines()] == [
            one["id"] for one in NEWS
        ]


def test_a_removed_document_leaves_no_trace_in_the_files(tmp_path):
    with collected(tmp_path) as collection:
        collection.remove("one")
        assert not any(b"Mara" in content or b"Hale" in content for content in exported(collection).values())
        assert collection.find("Tom Hale") == []
        with pytest.raises(CorefError, match='no document with the id "one"'):
            collection.remove("two", "one")
        assert collection.document_count() == 2


@pytest.mark.parametrize("step", ["linking", "exporting"])
def test_a_killed_run_loses_nothing(tmp_path, monkeypatch, lines, step):
    monkeypatch.setattr("coref_ext.collection.adding.BATCH_ITEMS", 5)
    folder, (owner, name, calls) = tmp_path / "a/c", (Linker, "add", 7) if step == "linking" else (Path, "replace", 2)
    with collected(folder, lines[:3]) as collection:
        collection.export()

    def run():
        original, left = getattr(owner, name), iter(range(calls, -1, -1))
        setattr(owner, name, lambda *given: original(*given) if next(left) else os.kill(os.getpid(), signal.SIGKILL))
        collected(folder, lines).export()

    (process := in_another_process(run)).join()
    assert process.exitcode == -signal.SIGKILL
    with Collection(folder) as collection:
        assert collection.add(lines).unchanged == (8 if step == "linking" else 24)
        assert exported(collection) == exported(collected(tmp_path / "b/c", lines))
    assert sorted(path.name for path in folder.iterdir()) == sorted([*FILES, "collection.db"])


def test_two_runs_at_once_do_no_harm(tmp_path, monkeypatch, lines):
    monkeypatch.setattr("coref_ext.collection.adding.BATCH_ITEMS", 2)
    halves = lines[:16], lines[8:]
    for process in [in_another_process(lambda half=half: collected(tmp_path, half).export()) for half in halves]:
        process.join()
        assert process.exitcode == 0
    files = {name: (tmp_path / name).read_bytes() for name in FILES}
    assert sorted(json.loads(one)["id"] for one in files["documents.jsonl"].splitlines()) == sorted(
        one["id"] for one in lines
    )
    assert files == exported(Collection(tmp_path))
    with closing(sqlite3.connect(tmp_path / "collection.db")) as db:
        counted = db.execute("SELECT sum(json_extract(profile, '$.appearances')) FROM entities").fetchall()
        assert counted == db.execute("SELECT count(*) FROM appearances").fetchall()


def test_a_store_of_format_1_opens_and_grows(tmp_path):
    shutil.copyfile(FIXTURE / "collection.db", tmp_path / "collection.db")
    with Collection(tmp_path) as collection:
        assert exported(collection)["entities.csv"] == (FIXTURE / "entities.csv").read_bytes()
        assert collection.entity("ent-1")[:2] == ("Q1", "Mara Lopez")
        assert collection.add(NEWS).unchanged == 3
        collection.add([line("four", "[Mara Lopez] of [Acme Robotics|o] welds.")])
        assert ids(collection, "four") == ["Q1", "ent-2"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 0", "not a collection"),
        (None, "cannot use"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(tmp_path, statement, message):
    path = shutil.copyfile(FIXTURE / "collection.db", tmp_path / "collection.db")
    if statement:
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)
    else:
        path.write_text("My notes. " * 100)
    before = path.read_bytes()
    with pytest.raises(CorefError, match=message):
        Collection(tmp_path)
    assert path.read_bytes() == before

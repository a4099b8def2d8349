"""The files, as other programs read them."""

import csv
import json

import networkx as nx
import pytest

from coref_ext.errors import CorefError
from coref_ext.formats.json.lines import document_from_json
from tests.collection.support import NEWS, collected, line

ODD = '=Zed</Data><B>&"Co\x01X'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    odd = [line(4, f"😀 \ud83d\u2028 [{ODD}|o] met [Tom Hale]."), line("empty", "")]
    with collected(tmp_path_factory.mktemp("collection"), [*NEWS, *odd]) as collection:
        collection.export()
        return collection.folder


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def documents(folder):
    return list(map(json.loads, (folder / "documents.jsonl").read_text("utf-8").splitlines()))


def test_the_tables_agree_with_the_lines(folder):
    lines, mentions, entities = documents(folder), rows(folder / "mentions.csv"), rows(folder / "entities.csv")
    assert [one["id"] for one in lines] == ["one", "two", "three", "4", "empty"]
    assert lines[2]["entities"][-1]["id"] is None
    assert sorted((one["id"], one["document"], int(one["start"]), int(one["end"])) for one in mentions) == sorted(
        (entity["id"], one["id"], mention["start"], mention["end"])
        for one in lines
        for entity in one["entities"]
        for mention in entity["mentions"]
        if entity["id"]
    )
    assert list(mentions[0].values()) == ["ent-1", "one", "0", "10", "Mara Lopez", "0.9"]
    assert list(entities[0].values()) == ["ent-1", "Mara Lopez", "Ms Lopez | Lopez", "person", "3", "4", ""]


def test_names_stay_text(folder):
    assert f"'{ODD}" in {one["name"] for one in rows(folder / "entities.csv")}
    assert f"'{ODD}" in {one["text"] for one in rows(folder / "mentions.csv")}
    labels = nx.get_node_attributes(nx.read_graphml(folder / "network.graphml"), "label")
    assert ODD.replace("\x01", "\ufffd") in labels.values()


def test_an_edge_counts_shared_paragraphs(folder):
    graph = nx.read_graphml(folder / "network.graphml")
    assert list(graph) == [one["id"] for one in rows(folder / "entities.csv")]
    met = {graph.nodes[other]["label"]: edge["weight"] for other, edge in graph["ent-1"].items()}
    assert met == {"Acme Robotics": 3, "Leeds": 3}
    assert (graph.nodes["ent-1"]["documents"], graph.nodes["ent-1"]["mentions"]) == (3, 4)


def test_the_lines_load_as_a_table(folder):
    import duckdb
    import pandas as pd
    import pyarrow.json

    path, expected = folder / "documents.jsonl", [one["entities"] for one in documents(folder)]
    assert pyarrow.json.read_json(path)["entities"].to_pylist() == expected
    assert [one for (one,) in duckdb.read_json(str(path)).select("entities").fetchall()] == expected
    frame = pd.read_json(path, lines=True, precise_float=True)
    assert list(frame["entities"]) == expected
    assert pyarrow.Table.from_pandas(frame).num_rows == 5


def test_a_row_is_still_a_line_that_we_read(folder):
    row, original = document_from_json(documents(folder)[0]), document_from_json(NEWS[0])
    assert row.labels.annotations == original.labels.annotations != None  # noqa: E711


def test_a_file_of_the_users_is_left_unless_forced(tmp_path):
    with collected(tmp_path, NEWS[:1]) as collection:
        collection.export()
        (tmp_path / "entities.csv").write_text("my notes")
        collection.add(NEWS)
        with pytest.raises(CorefError, match=r"entities\.csv is left as it is"):
            collection.export()
        assert ((tmp_path / "entities.csv").read_text(), len(documents(tmp_path))) == ("my notes", 3)
        collection.export(force=True)
        assert len(rows(tmp_path / "entities.csv")) == 4

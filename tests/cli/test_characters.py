"""`coref-ext characters` with a shipped model. tests/books has the rules of its tables."""

import csv
import json
from pathlib import Path

import networkx as nx
import pytest

pytestmark = pytest.mark.slow

BOOK = """CHAPTER I

Mara Voss rowed out to the lighthouse. She had not seen Mr. Reed for a year, and he was glad that she came.

"I have missed you," said Mr. Reed.

"I was in Lisbon," said Mara. She had liked Lisbon, and its trams.

The Captain, as the village called him, made tea. The Captain was proud of his tea.
"""


@pytest.fixture(scope="module")
def english():
    import coref_ext

    return coref_ext.load("coref://english-fast", overrides={"model.entity_builder": {"type": "components"}})


@pytest.fixture
def run(coref_ext, english, monkeypatch):
    """The command, with one model for all runs. It is set to the papers' entity builder, as a user's own may be."""
    monkeypatch.setattr("coref_ext.cli.characters.load_model", lambda *_: english)
    Path("book.txt").write_text(BOOK, "utf-8")
    return lambda *arguments: coref_ext("characters", *arguments)


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_book_gives_its_people_quotations_graph_and_page(run):
    status, out, err = run("book.txt", "-o", "new/out")
    assert (status, out, err.count("\n")) == (0, "", 1)
    people = {row["name"]: row for row in table("new/out/characters.csv")}
    assert "Lisbon" not in people
    assert [people["Mara Voss"][key] for key in ("aliases", "quotations", "first_line")] == ["Mara", "1", "3"]
    assert [row["speaker"] for row in table("new/out/quotations.csv")] == ["Mr. Reed", "Mara Voss"]
    graph = nx.read_graphml("new/out/network.graphml")
    assert nx.relabel_nodes(graph, dict(graph.nodes(data="label"))).has_edge("Mara Voss", "Mr. Reed")
    assert 'data-speaker="Mr. Reed"' in Path("new/out/book.html").read_text("utf-8")


def test_a_cast_joins_names(run):
    Path("cast.json").write_text(json.dumps([{"name": "Amos Reed", "aliases": ["Mr. Reed", "The Captain"]}], indent=2))
    assert run("book.txt", "-o", "out", "--cast", "cast.json").status == 0
    assert {row["name"] for row in table("out/characters.csv")} == {"Amos Reed", "Mara Voss"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_book_saved_on_windows_gives_the_same(run, encoding):
    Path("windows.txt").write_text(BOOK, encoding, newline="\r\n")
    assert run("book.txt", "-o", "plain").status == run("windows.txt", "-o", "windows").status == 0
    for name in "characters.csv", "quotations.csv", "network.graphml":
        assert Path("plain", name).read_bytes() == Path("windows", name).read_bytes()


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    err = run("book.txt", "-o", "out").err
    assert "Reading" in err
    assert "100%" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.txt -o out", "absent.txt"),
        ("empty.txt -o out", "empty.txt: it has no words"),
        ("latin.txt -o out --encoding utf-8", "UTF-8"),
        ("book.html -o book.html", "book.html is a file"),
        ("book.html -o .", "book.html is also an input"),
        ("book.html -o out --cast empty.txt", "empty.txt: not valid JSON"),
        ("book.html -o out --overrides [1]", "--overrides: expected a JSON object"),
    ],
)
def test_a_mistake_is_one_line_before_any_model_is_looked_for(coref_ext, arguments, cause):
    Path("empty.txt").write_text(" \n")
    Path("latin.txt").write_text("Zoë left.", "cp1252")
    Path("book.html").write_text("<p>Mara left.</p>")
    status, _, err = coref_ext("characters", *arguments.split(), "--model", "absent.tar.gz")
    assert (status, err.count("\n")) == (1, 1)
    assert cause in err
    assert Path("book.html").read_text() == "<p>Mara left.</p>"


def test_only_our_own_files_are_replaced_until_forced(run):
    Path("book.txt").chmod(0o600)
    run("book.txt", "-o", "out")
    assert {path.stat().st_mode & 0o777 for path in Path("out").iterdir()} == {0o600}
    Path("out/characters.csv").write_text("edited")
    Path("out/book.html").unlink()
    Path("out/book.html").symlink_to("../outside.html")
    Path("book.txt").write_text("\n" + BOOK)
    status, _, err = run("book.txt", "-o", "out")
    assert (status, err.count("is left as it is"), Path("out/characters.csv").read_text()) == (1, 2, "edited")
    assert table("out/quotations.csv")[0]["line"] == "6"
    assert run("book.txt", "-o", "out", "--force").status == 0
    assert (bool(table("out/characters.csv")), Path("outside.html").exists()) == (True, False)


def test_project_gutenbergs_people_are_not_the_books(run):
    header = "Title: Tea\nAuthor: Ann Lee\n\n*** START OF THE PROJECT GUTENBERG EBOOK TEA ***\n\n"
    licence = '\n*** END OF THE PROJECT GUTENBERG EBOOK TEA ***\n\n"Share it," said Mr. Hart. He founded it.\n'
    Path("whole.txt").write_text(header + BOOK + licence)
    assert run("book.txt", "-o", "bare").status == run("whole.txt", "-o", "whole").status == 0
    for name, line in ("characters.csv", "first_line"), ("quotations.csv", "line"):
        assert table(f"whole/{name}") == [row | {line: str(int(row[line]) + 5)} for row in table(f"bare/{name}")]
    assert Path("whole/network.graphml").read_bytes() == Path("bare/network.graphml").read_bytes()

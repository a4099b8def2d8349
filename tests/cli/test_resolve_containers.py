"""Word, PDF, mail and tables through the commands and Python, with a stand-in for the model."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

from coref_ext.api import Resolver
from coref_ext.cli import characters, resolve
from coref_ext.errors import InputError
from tests.containers.support import StandIn
from tests.containers.test_pdf import at, pdf
from tests.containers.test_word import members, package, paragraph, run

BEFORE, AFTER = "Mara said she won.", "Mara said Mara won."
FILES = {
    "a.docx": package(paragraph(run(BEFORE))),
    "b.pdf": pdf("", at(50, 100, BEFORE)),
    "c.eml": f"From: Al <a@example.com>\n\n{BEFORE}\n".encode(),
    "d.csv": f"id,body\n007,{BEFORE}\n008,\n".encode(),
    "e.mbox": b"",
}


@pytest.fixture
def model(monkeypatch, coref_ext):
    Path("in").mkdir()
    for name, content in FILES.items():
        Path("in", name).write_bytes(content)
    monkeypatch.setattr(resolve, "load_model", lambda *_: model)
    monkeypatch.setattr("coref_ext.cli.resolve_run.model_version", str)
    return (model := StandIn())


def test_a_folder_comes_back_in_its_formats_past_a_damaged_file(coref_ext, model):
    Path("in/0.docx").write_bytes(FILES["a.docx"][:-30])
    Path("in/1.pdf").write_bytes(pdf(""))
    Path("in/~$a.docx").write_text("Word's lock")
    status, _, errors = coref_ext("resolve", "in", "-o", "out", "--column", "body", "--track-changes")
    assert (status, errors.count("error: in/"), model.batches) == (1, 2, [5])
    out = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    assert b"<w:delText>she</w:delText>" in members(out.pop("a.docx"))["word/document2.xml"]
    assert out.pop("b.pdf.txt").decode() == AFTER + "\n"
    assert out == {name: FILES[name].replace(b"she", b"Mara") for name in ("c.eml", "d.csv", "e.mbox")}
    assert "skipped 5" in coref_ext("resolve", "in", "-o", "out", "--column", "body", "--track-changes").err


def test_a_table_with_no_column_is_an_error_only_if_it_is_named(coref_ext, model):
    for arguments, status in (["in", "-o", "out"], 0), (["in/d.csv"], 1):
        result = coref_ext("resolve", *arguments)
        assert (result.status, "with --column. Its columns are 'id', 'body'" in result.err) == (status, True)
    assert coref_ext("resolve", "in/c.eml", "--format", "text").out.endswith(AFTER + "\n")


def test_json_has_a_line_for_each_document(coref_ext, model):
    lines = [json.loads(line) for line in coref_ext("resolve", "in", "--json", "--column", "body").out.splitlines()]
    assert [(line["id"], [edit.get("page") for edit in line["edits"]]) for line in lines] == [
        ("in/a.docx", [None]),
        ("in/b.pdf", [2]),
        ("in/c.eml#message-1", [None]),
        ("in/d.csv#row-1", [None]),
        ("in/d.csv#row-2", []),
    ]


def test_rows_from_standard_input_go_through_in_batches(coref_ext, model, monkeypatch):
    monkeypatch.setattr("coref_ext.predictors.batching.BATCH_DOCUMENTS", 4)
    table = "id\tbody\n" + "".join(f"{number}\t{BEFORE}\n" for number in range(10))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table.encode())))
    assert coref_ext("resolve", "--column", "body") == (0, table.replace(BEFORE, AFTER), "")
    assert model.batches == [4, 4, 2]


def test_a_bad_row_is_named_and_leaves_no_output(coref_ext, model, monkeypatch):
    monkeypatch.setattr("coref_ext.predictors.batching.BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(resolve, "word_limit", lambda *_: 10)
    Path("in/d.csv").write_text(f"body\n{BEFORE}\n{BEFORE}\n{'word ' * 100}\n")
    status, _, errors = coref_ext("resolve", "in/d.csv", "in/c.eml", "-o", "out", "--column", "body")
    assert (status, [path.name for path in Path("out").iterdir()]) == (1, ["c.eml"])
    assert "error: in/d.csv: row 3: the document has over 10 words" in errors


def test_an_ending_that_promises_another_format_is_refused(coref_ext, model):
    assert "it comes back as text" in coref_ext("resolve", "in/b.pdf", "-o", "out.pdf").err
    assert not Path("out.pdf").exists()


@pytest.mark.parametrize("name", list(FILES)[:4])
def test_characters_reads_each_as_one_book(model, name):
    book = characters._read_book(Path("in", name), None, None, "body", lambda: 100)
    assert book.words == ["Mara", "said", "she", "won", "."]


def test_characters_leaves_out_gutenbergs_header_in_word_too(model):
    texts = ["This eBook is free.", "*** START OF THE PROJECT GUTENBERG EBOOK MARA ***", BEFORE]
    Path("book.docx").write_bytes(package("".join(paragraph(run(text)) for text in texts)))
    book = characters._read_book(Path("book.docx"), None, None, None, lambda: 100)
    assert book.words == ["Mara", "said", "she", "won", "."]


def test_python(model):
    resolver = Resolver(model)
    assert resolver.resolve_file("in/d.csv", "new/d.csv", column="body") == 1
    assert Path("new/d.csv").read_text() == f"id,body\n007,{AFTER}\n008,\n"
    with pytest.raises(InputError, match="never written over"):
        resolver.resolve_file("in/a.docx", "in/a.docx")
    with pytest.raises(InputError, match=r"in/d\.csv: it has no column 'text'"):
        resolver.resolve_file("in/d.csv", "new/d.csv", column="text")


@pytest.mark.parametrize("target", ["pipe", "link"])
def test_a_named_pipe_is_written_to_and_stays_a_pipe(coref_ext, model, target):
    os.mkfifo("pipe")
    Path("link").symlink_to("pipe")
    expected = FILES["c.eml"].replace(b"she", b"Mara")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert (Resolver(model).resolve_file("in/c.eml", target), pipe.read()) == (1, expected)
        assert (coref_ext("resolve", "in/c.eml", "-o", target).status, pipe.read()) == (0, expected)
    assert (Path("pipe").is_fifo(), Path("link").is_symlink()) == (True, True)

import gzip
import io
import os
import re
import sys

import pytest

from coref_ext.common import limits
from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats.lines import Line, open_lines

MEANT = Document(
    sentences=[["Zoë", "left"], ["Her", "#", "car"]],
    id="bc/show/01_2",
    clusters=[[(0, 0), (2, 2)], [(2, 4)]],
    speakers=["Ann", "Ann", None, None, None],
    genre="bc",
)
TYPES_AND_HEADS = {(0, 0): ("person", 0), (2, 2): ("person", 2), (2, 4): ("object", 4)}
SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r") + "\r ",
    "cr-crlf": lambda text: text.replace("\n", "\r\r\n"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip-utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "blank-lines-around": lambda text: f"\n \n{text}\n\t\n\n",
    "double-spaced": lambda text: text.replace("\n", "\n\n"),
    "no-last-newline": str.rstrip,
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
    "trailing-tabs": lambda text: text.replace("\n", "\t\n"),
}
RESPACED = {
    "spaces": lambda text: text.replace("\t", " "),
    "aligned": lambda text: text.expandtabs(12),
    "double-tabs": lambda text: text.replace("\t", "\t\t"),
    "indented": lambda text: re.sub(r"(?m)^", "  ", text),
    "last-gap-a-tab": lambda text: re.sub(r"\t(?=.*\t)", "   ", text),
}


@pytest.mark.parametrize("change", {**SAVED_AS, **RESPACED})
@pytest.mark.parametrize("kind", ["conll", "conllu", "jsonl"])
def test_an_untidy_file_reads_as_the_clean_one(read, samples, kind, change):
    meant = MEANT.with_labels(annotations=TYPES_AND_HEADS) if kind == "conllu" else MEANT
    assert read({**SAVED_AS, **RESPACED}[change](samples[kind])) == [meant]


@pytest.mark.parametrize("change", SAVED_AS)
def test_an_untidy_gap_file_reads_as_the_clean_one(read, samples, change):
    assert read(SAVED_AS[change](samples["gap"])) == read(samples["gap"])


@pytest.mark.parametrize("name", ["A.CONLL", "a.jsonl", "a.conllu.gz", "a"])
def test_the_content_tells_the_format_whatever_the_name(read, samples, name):
    assert read(samples["conll"], name) == [MEANT]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "Zoë"}'.encode("cp1252"), "line 1: character 13 is not valid UTF-8"),
        (gzip.compress(b'{"tokens": []}\n' * 9, mtime=0)[:-9], "gzip data is damaged or cut short"),
        (b"PK\x03\x04....", "zip file: unpack it first"),
        (b"Mara left. She ran.\n", "line 1: .* does not start a file of JSON lines"),
        (b'[{"text": "Hi"}]', "one JSON object to a line"),
        (b'{\n "text": "Hi"\n}', "must stand on one line"),
        (b"", "no documents"),
        (b"\n# a comment\n", "no documents"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"sample.txt.*{message}"):
        read(content)


def test_the_stream_goes_on_after_a_bad_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 5)
    path = tmp_path / "in"
    path.write_bytes(b"\xffirst\n12345\r\n123456\n\n" + b"x" * 200_000 + "\na\u2028b".encode())
    with open_lines(path) as stream:
        lines = list(stream)
    assert [line.text for line in lines] == ["", "12345", "", "", "", "a\u2028b"]
    assert [line.number for line in lines if line.error] == [1, 3, 5]


def test_a_missing_file_fails_on_opening(tmp_path):
    with pytest.raises(InputError, match=r"absent: cannot be read: No such file"), open_lines(tmp_path / "absent"):
        pass


def test_a_line_on_standard_input_arrives_before_the_pipe_closes(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        with open_lines("-") as lines:
            for number in (1, 2):
                pipe.write(b"a line\n")
                assert next(lines) == Line(number, "a line")


def test_gzip_on_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a\nb\n"))))
    with open_lines("-") as lines:
        assert list(lines) == [Line(1, "a"), Line(2, "b")]

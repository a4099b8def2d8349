import gzip
import json
import re
import subprocess
import sys
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

import pytest

from coref_ext.common import limits
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json, parse_line
from coref_ext.formats.lines import open_lines


def test_a_book_of_a_million_words_fits_on_a_line(read):
    (book,) = read(json.dumps({"tokens": ["Middlemarch"] * 1_000_000}))
    assert len(book.words) == 1_000_000


def test_a_flood_of_lists_is_refused():
    with pytest.raises(InputError, match="limit of 5,000,000 opening brackets"):
        parse_line("[" + "[]," * limits.MAX_JSON_BRACKETS + "0]")


@pytest.mark.parametrize("depth", [limits.MAX_JSON_NESTING + 1, 1_000_000])
def test_deep_json_is_refused(depth):
    assert parse_line("[" * limits.MAX_JSON_NESTING + "]" * limits.MAX_JSON_NESTING)
    with pytest.raises(InputError, match="nested deeper than the limit of 100"):
        parse_line("[" * depth + "]" * depth)


@pytest.mark.parametrize("kind", ["conll", "conllu", "jsonl"])
@pytest.mark.parametrize(
    ("limit", "needed"), [("MAX_WORD_CHARACTERS", 4), ("MAX_DOCUMENT_WORDS", 5), ("MAX_DOCUMENT_MENTIONS", 3)]
)
def test_a_limit_holds_exactly_and_for_each_document(read, samples, monkeypatch, kind, limit, needed):
    monkeypatch.setattr(limits, limit, needed)
    assert len(read(samples[kind] * 3)) == 3
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(InputError, match=rf"line \d+: .*the limit of {needed - 1} "):
        read(samples[kind])


@pytest.mark.parametrize("kind", ["conll", "conllu"])
@pytest.mark.parametrize("limit", ["MAX_LINE_CHARACTERS", "MAX_DOCUMENT_CHARACTERS"])
def test_too_many_characters_are_refused(read, samples, monkeypatch, kind, limit):
    monkeypatch.setattr(limits, limit, 45)
    with pytest.raises(InputError, match=r"line \d+: .*45 characters"):
        read(samples[kind])


@pytest.mark.parametrize("wrap", [lambda text: {"text": text}, lambda text: {"utterances": [{"text": text}]}])
def test_raw_text_is_held_to_the_limits(wrap):
    assert document_from_json(wrap(f"See {'x' * 200_000} here")).words == ["See", "here"]
    with pytest.raises(InputError, match="more than the limit of 2,000,000 words"):
        document_from_json(wrap("a " * 2_000_001))


def test_only_gzip_that_swells_past_the_limit_is_refused_and_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    path = tmp_path / "in.gz"
    path.write_bytes(gzip.compress("".join(f"{number}\n" for number in range(20_000)).encode()))
    with open_lines(path) as lines:
        assert sum(1 for _ in lines) == 20_000
    path.write_bytes(gzip.compress(b"\n" * 1_000_000))
    with pytest.raises(InputError, match=r"in.gz: it unpacks to over 1,000 bytes"), open_lines(path):
        pass


ENDLESS = {
    "a line": (b'{"text": "', b"a " * 50_000),
    "a word": (b'{"tokens": ["' + b"a" * 10_000_000 + b'"]}\n', b"\n" * 100_000),
    "nesting": (b'{"tokens": ', b"[" * 100_000),
    "a document": (b"#begin document (a); part 0\n", b"a 0 0 " + b"word" * 20_000 + b" -\n"),
}


@pytest.mark.parametrize("kind", ENDLESS)
@pytest.mark.slow
def test_endless_input_is_refused_under_a_cap_on_memory_and_time(kind, tmp_path):
    """The caps are far above what a refusal takes, and an input that never ends would pass any."""
    capped = f"ulimit -d 1500000; ulimit -t 60; exec {Path(sys.executable).with_name('coref-ext')} convert - out.jsonl"
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(capped, shell=True, cwd=tmp_path, bufsize=0, **pipes) as process:
        start, more = ENDLESS[kind]
        with suppress(BrokenPipeError):
            for piece in chain([start], repeat(more)):
                process.stdin.write(piece)
        errors = process.stderr.read().decode()
    assert (process.returncode, len(errors.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert re.search(r"line [\d,]+: .*limit", errors)

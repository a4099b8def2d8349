"""Bytes to text and back."""

import gzip
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.errors import InputError
from coref_ext.markup.files import read_file

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë left.", "cp1252"),
        ("Anna’s dog bit her.", "cp1252"),
        ("Tom won—he smiled.", "cp1252"),
        ("“It cost £5,” José said – and she’d paid.\r\n", "cp1252"),
        ("Al left. " * 30_000 + "Renée Müller didn’t.", "cp1252"),
        ("Antonín Dvořák said he won the race.", "cp1250"),
        ("Иван сказал, что он выиграл гонку.", "cp1251"),
        ("田中さんは勝ったと言いました。", "cp932"),
        ('<meta http-equiv=Content-Type content="text/html; charset=windows-1250">Wałęsa', "cp1250"),
        ("<meta charset=iso-8859-1>Muñoz said she’d go", "cp1252"),
        ("<meta charset=iso-8859-2>Śląsk", "iso8859-2"),
        ("<meta charset=macintosh>Zoë said she’d go", "mac-roman"),
        ("Mara said she won.", "utf-16-be"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_is_read_and_written_in_its_own_encoding(text, encoding):
    file = read_file(BytesIO(text.encode(encoding)))
    assert (file.text, file.encode(text * 2)) == (text, (text * 2).encode(encoding))


LOOKALIKES = ["<meta charset=windows-1252>", "# coding: latin-1\n", "\x1b[1m", "\x1b$B$3\x1b(B", "+AGE-", "GIF89a", "a"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(LOOKALIKES) | st.characters(codec="utf-8", exclude_characters="\0\ufeff")).map("".join))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    file = read_file(BytesIO(text.encode()), format="text")
    assert (file.text, file.encoding) == (text, "utf-8")


def test_a_given_encoding_is_that_of_files_that_are_not_unicode():
    for encoding in "cp850", "utf-8", "utf-16":
        assert read_file(BytesIO("Zoë left.".encode(encoding)), encoding="cp850").text == "Zoë left."


@pytest.mark.parametrize(
    "data",
    [(ROOT / "docs/view.png").read_bytes(), gzip.compress(b"hello" * 30, mtime=0), bytes(range(256)), bytes(40)],
    ids=["png", "gzip", "every byte", "nulls"],
)
def test_a_binary_file_is_refused(data):
    with pytest.raises(InputError, match="not a text file"):
        read_file(BytesIO(data), "a.txt")


def test_restructured_text_is_refused():
    with pytest.raises(InputError, match=r"\.rst is not among the endings"):
        read_file(BytesIO((ROOT / "fixtures/documents/doc.rst").read_bytes()), "doc.rst")

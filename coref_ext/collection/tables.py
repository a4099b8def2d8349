"""CSV that a spreadsheet opens as it is, and the tables of a book's people and quotations."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from coref_ext.collection.people import Person, Places, named_quotations
from coref_ext.resolution import Resolution
from coref_ext.text.names import as_read

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    rf"""{_FORMULA.pattern}
    | (?=.*\d) (?: [\W\d] | e(?=[+-]?\d) | [ap]m\b | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* )+ $
    | (?:true|false) $""",
    re.IGNORECASE | re.VERBOSE,
)


def people_table(result: Resolution, people: Sequence[Person]) -> bytes:
    """A row for each person: names, counts, and where they first appear."""
    places = Places(result.document)
    rows = []
    for person in people:
        first = places.first_appearance(person)
        counts = len(person.mentions), person.quotations
        appearance = places.line(first), places.heading(first), places.sentence(first)
        rows.append([person.name, " | ".join(person.aliases), *counts, *appearance])
    return table(["name", "aliases", "mentions", "quotations", "first_line", "first_heading", "first_words"], rows)


def quotations_table(result: Resolution, people: Sequence[Person]) -> bytes:
    """A row for each quotation: its speaker, its place, its text, and how sure the speaker is."""
    places, rows = Places(result.document), []
    for span, speaker, _, confidence in named_quotations(result, people):
        place = places.line(span.first), places.heading(span.first)
        rows.append([speaker or "", *place, as_read(result.document, span), "" if confidence is None else confidence])
    return table(["speaker", "line", "heading", "text", "confidence"], rows)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A whole table, in which every string stays text."""
    file = io.BytesIO()
    with table_writer(file, header) as write:
        write([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return file.getvalue()


@contextmanager
def table_writer(file: BinaryIO, header: Sequence[str]) -> Iterator[Callable[[Iterable[Iterable[object]]], None]]:
    """Yields a function that writes rows. The file has a byte-order mark, without which Excel misreads UTF-8."""
    file.write(codecs.BOM_UTF8)
    text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    try:
        yield writer.writerows
    finally:
        text.detach()


def as_text(cell: str) -> str:
    """An apostrophe keeps a doubtful cell text."""
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def as_key(cell: str) -> str:
    """An id is guarded only against being a formula, so that one like "17" still joins two tables."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_written(cell: str) -> str:
    """The cell that `as_text` was given."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell

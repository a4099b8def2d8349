"""A book's people and quotations as CSV, which a spreadsheet opens as it is."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from coref_ext.collection.people import Person, Places, named_quotations
from coref_ext.resolution import Resolution
from coref_ext.text.names import as_read

# What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    r"""\s*[=+\-@＝＋－＠]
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
    """With a byte-order mark, without which Excel misreads UTF-8. An apostrophe keeps a doubtful cell text."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    for row in rows:
        writer.writerow([f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell for cell in row])
    return file.getvalue().encode("utf-8-sig", "replace")

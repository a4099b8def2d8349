"""GAP: a row has a text, a pronoun and two names, and says which of them the pronoun refers to."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace

from coref_ext.document import Document, PronounChoice, Span
from coref_ext.errors import InputError, located
from coref_ext.formats.checks import check_words, shown
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.lines import tokenized
from coref_ext.formats.lines import Line
from coref_ext.formats.tools.standoff import words_under

_COLUMNS = ("ID", "Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "A-coref", "B", "B-offset", "B-coref")
_ANSWERS = {"true": True, "1": True, "false": False, "0": False}


def recognises(head: list[Line]) -> bool:
    """Whether the file starts with GAP's header."""
    text = head[-1].text.strip()
    return not text.startswith(("{", "#")) and "pronoun-offset" in text[:1000].lower()


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """A document for each row."""
    header: list[str] = []
    delimiter = "\t"
    for number, text, _ in lines:
        if not text.strip(" \t,;"):
            continue
        with located(line=number):
            if not header:
                delimiter = max("\t,;", key=text.count)
                header = _header(_cells(text, delimiter))
                continue
            document = _document(_row(text, delimiter, header))
        yield document


def _cells(text: str, delimiter: str) -> list[str]:
    """The cells as a spreadsheet quotes them."""
    try:
        return next(csv.reader([text], delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"the row cannot be split into columns: {error}") from None


def _header(cells: list[str]) -> list[str]:
    spellings = {name.lower(): name for name in _COLUMNS}
    header = [spellings.get(cell.strip().lower(), cell) for cell in cells]
    for name in _COLUMNS:
        if header.count(name) != 1:
            raise InputError(f"a GAP header names the column '{name}' once, with tabs between the columns")
    return header


def _row(text: str, delimiter: str, header: list[str]) -> dict[str, str]:
    """GAP itself quotes nothing, but a spreadsheet that saves it does. The offsets tell which this is."""
    candidates = [text.split("\t")] if delimiter == "\t" else []
    if '"' in text or not candidates:
        candidates.append(_cells(text, delimiter))
    errors = []
    for cells in candidates:
        row = dict(zip(header, cells, strict=False))
        try:
            if any(name not in row for name in _COLUMNS) or any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(f"the row has {len(cells)} columns, and the header has {len(header)}")
            for name in ("Pronoun", "A", "B"):
                _characters(row, name)
        except InputError as error:
            errors.append(error)
        else:
            return row
    raise errors[0]


def _characters(row: dict[str, str], name: str) -> tuple[int, int]:
    offset, mention = row[f"{name}-offset"].strip().removesuffix(".0"), row[name].strip()
    if not mention:
        raise InputError(f"'{name}' is empty")
    if not (offset.isdecimal() and len(offset) < 10):
        raise InputError(f"'{name}-offset' must be a whole number, not {shown(offset)}")
    start, end = int(offset), int(offset) + len(mention)
    if row["Text"][start:end] != mention:
        raise InputError(f"'{name}' is {shown(mention)}, but the text at {start} is {shown(row['Text'][start:end])}")
    return start, end


def _refers(row: dict[str, str], key: str) -> bool:
    answer = _ANSWERS.get(row[key].strip().lower())
    if answer is None:
        raise InputError(f"'{key}' must be TRUE or FALSE, not {shown(row[key])}")
    return answer


def _document(row: dict[str, str]) -> Document:
    refers = _refers(row, "A-coref"), _refers(row, "B-coref")
    document = tokenized(row["Text"])
    check_words(document.words)
    offsets = document.as_text.offsets

    def words_of(name: str) -> Span:
        if (span := words_under(offsets, *_characters(row, name))) is None:
            raise InputError(f"'{name}' is {shown(row[name])}, which holds no word")
        return span

    choice = PronounChoice(words_of("Pronoun"), (words_of("A"), words_of("B")), refers)
    return replace(document, id=row["ID"].strip() or None).with_labels(pronoun_choice=choice)

"""Which column holds what, in CoNLL-2012 and its looser relatives."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from coref_ext.errors import InputError
from coref_ext.formats.brackets import are_brackets
from coref_ext.formats.checks import shown

NOTHING = frozenset({"", "-", "_", "*", "--"})
SAMPLE_ROWS = 200
# CoNLL-2012: document, part, number, word, tag, parse, lemma, frame, sense, speaker, entity, arguments..., mentions
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9
_MOST_COLUMNS = 1000
_GAP = re.compile(r"[ \t]+")


def split_on_tabs(text: str) -> list[str]:
    if "\t" not in text:
        return split_on_gaps(text)
    cells = text.split("\t", _MOST_COLUMNS)
    return [cell.strip(" ") for cell in cells] if " " in text else cells


def split_on_gaps(text: str) -> list[str]:
    return _GAP.split(text.strip(" \t"), _MOST_COLUMNS)


def is_mention_cell(cell: str) -> bool:
    """Surely the mentions' column, and not a parse, an argument or a name's type."""
    return are_brackets(cell) and "*" not in cell and any(map(str.isdigit, cell))


class Row(NamedTuple):
    word: str
    speaker: str | None
    mentions: str
    # How many columns the row stands for: one without mentions may have left its last one out.
    least_width: int
    most_width: int


class Layout(NamedTuple):
    split: Callable[[str], list[str]]
    word_column: int
    numbered: bool

    def read(self, text: str) -> Row:
        cells = self.split(text)
        column = self.word_column
        if len(cells) <= column:
            raise InputError(f"the word should be in column {column + 1}, but the row ends at column {len(cells)}")
        if self.numbered and not cells[column - 1].isdigit():
            raise InputError(f"column {column} should hold the word's number, but holds {shown(cells[column - 1])}")
        ends_empty = not cells[-1]
        while len(cells) > column + 1 and not cells[-1]:
            cells.pop()
        width = len(cells)
        mentions = last = cells[-1]
        if width == column + 1:
            if not ends_empty and is_mention_cell(mentions):
                raise InputError(f"the row has the mentions {shown(mentions)} where its word should be")
            mentions = ""
        elif mentions in NOTHING or (ends_empty and not is_mention_cell(mentions)):
            mentions = ""
        has_speaker = column == _WORD_COLUMN and width + ends_empty > _SPEAKER_COLUMN + 1
        speaker = cells[_SPEAKER_COLUMN] if has_speaker and cells[_SPEAKER_COLUMN] not in NOTHING else None
        complete = bool(mentions) or (not ends_empty and (width == column + 2 or (width > column + 1 and last == "-")))
        return Row(cells[column], speaker, mentions, width, width + (not complete))

    def continues(self, before: str, after: str) -> bool:
        """Whether the second row's number follows on from the first's."""
        numbers = [_number(self.split(text), self.word_column - 1) for text in (before, after) if self.numbered]
        return bool(numbers) and numbers[0] is not None and numbers[0] + 1 == numbers[1]


def find_layout(texts: Sequence[str]) -> Layout:
    """The word follows the column that counts the words. With no such column, it follows the document's name."""
    for split in (split_on_tabs, split_on_gaps):
        rows = [split(text) for text in texts]
        width = max(map(len, rows))
        for column in (2, 1, 0):
            if column + 2 < width and _counts_words(rows, column):
                return Layout(split, column + 1, numbered=True)
    rows = [split_on_tabs(text) for text in texts]
    width = min(len(row) - (not row[-1]) for row in rows)
    named = len(rows) > 1 and len({row[0] for row in rows}) == 1
    return Layout(split_on_tabs, max(0, min(_WORD_COLUMN, width - 2)) if named else 0, numbered=False)


def _counts_words(rows: list[list[str]], column: int) -> bool:
    """Whether most rows have a number here that starts or continues a count, and a word after it."""
    fitting, previous = 0, None
    for row in rows:
        if (number := _number(row, column)) is not None:
            fitting += (previous is None or number <= 1 or number > previous) and bool(row[column + 1])
            previous = number
    return 2 * fitting > len(rows)


def _number(row: list[str], column: int) -> int | None:
    return int(row[column]) if len(row) > column + 1 and row[column].isdecimal() and len(row[column]) < 10 else None

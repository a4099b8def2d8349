"""Which column holds what, in CoNLL-2012 and its looser relatives."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, groupby, pairwise, zip_longest
from typing import NamedTuple

from coref_ext.errors import InputError
from coref_ext.formats.brackets import are_brackets
from coref_ext.formats.checks import shown
from coref_ext.formats.data_loss import Losses

NOTHING = frozenset({"", "-", "_", "*", "--"})
SAMPLE_ROWS = 200
# CoNLL-2012: document, part, number, word, tag, parse, lemma, frame, sense, speaker, entity, arguments..., mentions
_WORD_COLUMN, SPEAKER_COLUMN = 3, 9
_MOST_COLUMNS = 1000
_RANGE = re.compile(r"[0-9]+-[0-9]+")
_NAME_TAG = re.compile(r"\(\S*\*\)*|\*\)+|\([A-Z_]+\)")  # (LOC*, *) or (PER)
_GAP = re.compile(r"[ \t]+")
Column = list[tuple[str, ...]]  # its cells, by sentence

_SPEAKER_WORD = re.compile(r"(?i)speaker|spk")
_WORDS_TO_A_CHANGE = 3  # within sentences, a speaker changes more seldom than this, and a tag more often


def split_on_tabs(text: str) -> list[str]:
    """A row's cells, between tabs if it has any, and else between spaces."""
    if "\t" not in text:
        return split_on_gaps(text)
    cells = text.split("\t", _MOST_COLUMNS)
    return [cell.strip(" ") for cell in cells] if " " in text else cells


def split_on_gaps(text: str) -> list[str]:
    """A row's cells, between runs of spaces or tabs."""
    return _GAP.split(text.strip(" \t"), _MOST_COLUMNS)


def is_mention_cell(cell: str) -> bool:
    """Whether the cell surely holds mentions, and not a parse, an argument or a name's type."""
    return are_brackets(cell) and "*" not in cell and any(map(str.isdigit, cell))


def ends_in_mentions(cells: list[str]) -> bool:
    """Whether the last cell is CoNLL-2012's mentions, and not CoNLL-U's attributes."""
    return is_mention_cell(cells[-1]) and "=" not in cells[-1]


def is_comment(text: str) -> bool:
    """Whether the line is a comment. A row can start with '#' too, where the word comes first."""
    if not text.lstrip().startswith("#"):
        return False
    cells = split_on_tabs(text)
    return not (("\t" in text or len(cells) == 2) and (cells[-1] in ("-", "_") or is_mention_cell(cells[-1])))


class Row(NamedTuple):
    """What one line says of its word."""

    word: str
    speaker: str | None
    mentions: str
    # How many columns the row stands for: one without mentions may have left its last one out.
    least_width: int
    most_width: int
    cells: list[str]  # without the mentions
    placeholder: str | None = None  # what stood in the speaker's column, where that is none of the names


class Layout(NamedTuple):
    """How one document's rows are split, and where their words are."""

    split: Callable[[str], list[str]]
    word_column: int
    numbered: bool
    later_count: int | None = None  # the column that counts the words, unless it is just before the word

    @property
    def count_column(self) -> int:
        """The column that numbers the words."""
        return self.word_column - 1 if self.later_count is None else self.later_count

    def is_range(self, text: str) -> bool:
        """Whether the row is numbered like 3-4: a token, such as French "au", whose words have the next rows."""
        if not (self.numbered and _RANGE.search(text)):
            return False
        cells = self.split(text)
        unmarked = len(cells) > self.count_column and not is_mention_cell(cells[-1])
        return unmarked and _RANGE.fullmatch(cells[self.count_column]) is not None

    def read(self, text: str) -> Row:
        """The row on this line."""
        cells = self.split(text)
        column = self.word_column
        if len(cells) <= column:
            raise InputError(f"the word should be in column {column + 1}, but the row ends at column {len(cells)}")
        if self.numbered:
            at = self.count_column
            number = cells[at] if at < len(cells) else ""
            if not number.isdigit():
                raise InputError(f"column {at + 1} should hold the word's number, but holds {shown(number)}")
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
        speaker = _speaker(cells) if column == _WORD_COLUMN and width + ends_empty > SPEAKER_COLUMN + 1 else None
        complete = bool(mentions) or (not ends_empty and (width == column + 2 or (width > column + 1 and last == "-")))
        speaker, placeholder = (None, speaker) if speaker in NOTHING else (speaker, None)
        others = cells[:-1] if mentions else cells
        return Row(cells[column], speaker, mentions, width, width + (not complete), others, placeholder)

    def continues(self, before: str, after: str) -> bool:
        """Whether the second row's number follows on from the first's."""
        numbers = [_number(self.split(text), self.count_column) for text in (before, after) if self.numbered]
        return bool(numbers) and numbers[0] is not None and numbers[0] + 1 == numbers[1]


def _speaker(cells: list[str]) -> str | None:
    """Some corpora have named entities in the speaker's column. OntoNotes has them, or `*`, in the next."""
    speaker = cells[SPEAKER_COLUMN]
    is_tag = speaker.startswith(("(", "*")) and _NAME_TAG.fullmatch(speaker)
    return None if is_tag and cells[SPEAKER_COLUMN + 1 : SPEAKER_COLUMN + 2] != ["*"] else speaker


def find_layout(texts: Sequence[str]) -> Layout:
    """The usual layout, unless its word column repeats itself as speakers do, and another reads like words."""
    layout = _usual_layout(texts)
    rows = [layout.split(text)[:-1] for text in texts]
    columns = list(zip(*rows, strict=False))
    usual = layout.word_column
    is_ontonotes = usual == _WORD_COLUMN and len(columns) > SPEAKER_COLUMN
    if is_ontonotes or usual >= len(columns) or not (_repeats(columns[usual]) and _has_words(columns[usual], 0)):
        return layout
    wordy = (place for place, cells in enumerate(columns) if not _repeats(cells) and _has_words(cells, 0.5))
    return layout._replace(word_column=next(wordy, usual), later_count=layout.count_column)


def _repeats(cells: Sequence[str]) -> bool:
    return 2 * sum(one == other for one, other in pairwise(cells)) >= len(cells)


def _has_words(cells: Sequence[str], share: float) -> bool:
    """Whether any cell starts with a letter, and at least this share of them are all letters."""
    return any(cell[:1].isalpha() for cell in cells) and sum(map(str.isalpha, cells)) >= share * len(cells)


def _usual_layout(texts: Sequence[str]) -> Layout:
    """The word follows the column that counts the words, unless it comes first. With no count, it follows the name."""
    for split in (split_on_tabs, split_on_gaps):
        rows = [split(text) for text in texts]
        width = max(map(len, rows))
        for column in (2, 1, 0):
            if column + 2 < width and _counts_words(rows, column):
                if column and _starts_with_words(rows, column):
                    return Layout(split, 0, numbered=True, later_count=column)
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


def _starts_with_words(rows: list[list[str]], count_column: int) -> bool:
    """A document's name stays the same through a sentence, and an id has digits."""
    counted = [(row[0], number) for row in rows if (number := _number(row, count_column)) is not None]
    steps = [(one, other) for (one, before), (other, after) in pairwise(counted) if before < after]
    return 2 * sum(one != other and not any(map(str.isdigit, other)) for one, other in steps) > len(steps)


def _number(row: list[str], column: int) -> int | None:
    return int(row[column]) if len(row) > column + 1 and row[column].isdecimal() and len(row[column]) < 10 else None


def spare_columns(sentences: list[list[str]], layout: Layout, id: str) -> dict[int, Column]:
    """The columns that hold neither words nor mentions, by place. One of them may name the speakers.

    Those that hold only placeholders, or only the document's name or part, are left out.
    """
    columns: dict[int, Column] = defaultdict(list)
    for rows in sentences:
        for place, cells in enumerate(zip_longest(*(layout.read(row).cells for row in rows), fillvalue="")):
            if place != layout.word_column and not (layout.numbered and place == layout.count_column):
                columns[place].append(cells)
    return {place: column for place, column in columns.items() if not _says_nothing(_turns(column), id)}


def take_speakers(columns: dict[int, Column], words: int, losses: Losses) -> list[str | None] | None:
    """Each word's speaker, if just one column looks like speakers. That one is removed from `columns`."""
    steady = {place: _turns(one) for place, one in columns.items() if sum(map(len, one)) == words and _is_steady(one)}
    changing = [place for place, turns in steady.items() if len(turns) > 1]
    named = [place for place in changing if _are_names(steady[place])]
    # One name throughout is a monologue, but in the first column it is the document's.
    named = named or [place for place, turns in steady.items() if place and all(map(_is_name, turns))]
    if len(named) == 1:
        losses.add(f"documents whose speakers were read from column {named[0] + 1}")
        return [None if cell in NOTHING else cell for cell in chain.from_iterable(columns.pop(named[0]))]
    for place in named or [place for place in changing if _comes_back(steady[place])]:
        losses.add(f"documents whose column {place + 1} is left out: if it holds the speakers, make it column 10 of 12")
        del columns[place]
    return None


def _turns(column: Column) -> list[str]:
    """A A - B A gives A, B, A."""
    return [value for value, _ in groupby(cell for cell in chain.from_iterable(column) if cell not in NOTHING)]


def _says_nothing(turns: list[str], id: str) -> bool:
    """Whether a column is empty, or only repeats a number or the document's name."""
    if len(turns) != 1:
        return not turns
    return turns[0].isdecimal() or re.sub(r"[\W_]", "", id).startswith(re.sub(r"[\W_]", "", turns[0]))


def _is_steady(column: Column) -> bool:
    """Whether it stays the same through each sentence, or only now and then changes from one name to another."""
    steps = sum(len(cells) - 1 for cells in column)
    changes = [pair for cells in column for pair in pairwise(cells) if pair[0] != pair[1]]
    return steps > 1 and _WORDS_TO_A_CHANGE * len(changes) < steps and all(map(_is_name, chain.from_iterable(changes)))


def _is_name(cell: str) -> bool:
    """Ines or SPEAKER_1, and not a tag such as NN, O, B-Person or Case=Nom."""
    return bool(_SPEAKER_WORD.match(cell)) or (cell[:1].isupper() and cell[1:2].islower() and "=" not in cell)


def _are_names(turns: list[str]) -> bool:
    """S1, S2, S3 may number the sentences or paragraphs, but S1, S2, S1 does not."""
    has_letters = all(any(map(str.isalpha, turn)) for turn in turns)
    is_numbered = all(any(map(str.isdigit, turn)) and not _SPEAKER_WORD.match(turn) for turn in turns)
    return has_letters and (not is_numbered or _comes_back(turns))


def _comes_back(turns: list[str]) -> bool:
    return len(set(turns)) < len(turns)

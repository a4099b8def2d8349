"""The columns of a CoNLL document that hold neither its words nor its mentions. One may name the speakers."""

import re
from collections import defaultdict
from itertools import chain, groupby, pairwise, zip_longest

from coref_ext.formats.columns import NOTHING, Layout
from coref_ext.formats.data_loss import Losses

Column = list[tuple[str, ...]]  # its cells, by sentence

_SPEAKER = re.compile(r"(?i)speaker|spk")
_WORDS_TO_A_CHANGE = 3  # within sentences, a speaker changes more seldom than this, and a tag more often


def spare_columns(sentences: list[list[str]], layout: Layout, id: str) -> dict[int, Column]:
    """By place. Those that hold only placeholders, or only the document's name or part, are left out."""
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
    return bool(_SPEAKER.match(cell)) or (cell[:1].isupper() and cell[1:2].islower() and "=" not in cell)


def _are_names(turns: list[str]) -> bool:
    """S1, S2, S3 may number the sentences or paragraphs, but S1, S2, S1 does not."""
    has_letters = all(any(map(str.isalpha, turn)) for turn in turns)
    is_numbered = all(any(map(str.isdigit, turn)) and not _SPEAKER.match(turn) for turn in turns)
    return has_letters and (not is_numbered or _comes_back(turns))


def _comes_back(turns: list[str]) -> bool:
    return len(set(turns)) < len(turns)

"""Sheets for labellers, and the way from their quoted answers to offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from pathlib import Path

from more_itertools import consecutive_groups, map_reduce

from benchmarks.accuracy.genres.documents import Text
from benchmarks.accuracy.genres.labels import KINDS, Item, Label
from benchmarks.accuracy.genres.prose import PRONOUNS, find_quote, plain, without_tags
from coref_ext.errors import CorefError

PART_CHARACTERS = 25_000
OPENING, BEFORE, AFTER = 90, 250, 50  # words shown
SHORT = 500  # a document of up to this many words is shown whole


def excerpt(document: Text, items: list[Item], before: int) -> str:
    """The document's opening and the words round each item, which is marked like `{{17:she}}`."""
    text = without_tags(document.text)
    starts = [0, *(match.end() for match in re.finditer(r"\s[\s\0]*(?=[^\s\0])", text)), len(text)]
    words = len(starts) - 1
    shown = set(range(words if words <= SHORT else OPENING))
    for item in items:
        word = bisect_right(starts, item.start) - 1
        shown.update(range(max(word - before, 0), min(word + AFTER + 1, words)))
    characters = list(text)
    for item in items:
        characters[item.start] = f"{{{{{item.number}:{characters[item.start]}"
        characters[item.end - 1] += "}}"
    runs = map(list, consecutive_groups(sorted(shown)))
    joined = "\n[...]\n".join("".join(characters[starts[run[0]] : starts[run[-1] + 1]]) for run in runs)
    return re.sub(r"(?<=\S) +", " ", re.sub(r"\s*\n\s*\n", "\n\n", joined.replace("\0", ""))).strip()


def sheet_parts(documents: Mapping[str, Text], items: list[Item], before: int = BEFORE) -> Iterator[str]:
    """The sheet in parts of at most `PART_CHARACTERS`, cut between documents unless one alone is too long."""
    part = ""
    for id, own in map_reduce(items, lambda item: item.document).items():
        heading = f"\n\n======== {documents[id].genre}: {id} ========\n"
        room = PART_CHARACTERS - len(heading) - 20
        shown = excerpt(documents[id], own, before)
        pieces = re.findall(rf"(?s).{{1,{room}}}(?:\n|\Z)|.{{1,{room}}}\s|.{{1,{room}}}", shown)
        for number, piece in enumerate(pieces):
            block = heading + ("(continued)\n" if number else "") + piece
            if len(part) + len(block) > PART_CHARACTERS:
                yield part
                part = ""
            part += block
    yield part


def _label(fields: list[str], item: Item, text: str) -> Label:
    if len(fields) == 1 and (none := re.fullmatch(r"none\s*:?\s*(.*)", fields[0], re.IGNORECASE)):
        if none[1].lower() not in KINDS:
            raise ValueError(f"write `none: KIND`, with one of {', '.join(KINDS)}")
        return Label(item.number, none[1].lower(), [])
    if not 1 <= len(fields) <= 3 or not fields[0]:
        raise ValueError("write `number | antecedent | best name | other; names` or `number | none: KIND`")
    antecedent, best, others = [*fields, "", ""][:3]
    names = []
    for quote in [antecedent, best or antecedent, *filter(None, map(str.strip, others.split(";")))]:
        if plain(quote) in PRONOUNS.split():
            raise ValueError(f'"{quote}" is a pronoun, which names nothing')
        if (span := find_quote(text, re.sub(r"\{\{\d+:(\w+)\}\}", r"\1", quote), (item.start, item.end))) is None:
            raise ValueError(f'"{quote}" is not in {item.document}: quote whole words, as they stand')
        names.append(span)
    return Label(item.number, None, names)


def read_answers(files: list[Path], documents: Mapping[str, Text], items: list[Item]) -> list[Label]:
    """A label for every item of a sheet, or else an error that lists every fault."""
    waiting, labels, faults = {str(item.number): item for item in items}, [], []
    for file in files:
        for line_number, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
            if not line.strip():
                continue
            number, *fields = map(str.strip, line.split("|"))
            try:
                if (item := waiting.pop(number, None)) is None:
                    raise ValueError("it is not on this sheet, or is answered twice")
                labels.append(_label(fields, item, documents[item.document].text))
            except ValueError as error:
                faults.append(f"{file}:{line_number}: item {number}: {error}")
    if waiting:
        faults.append(f"no answer for items {', '.join(waiting)}")
    if faults:
        raise CorefError("\n".join(faults))
    return sorted(labels, key=lambda label: label.number)

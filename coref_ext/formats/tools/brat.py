"""brat's standoff format: NAME.txt holds a text, and NAME.ann its mentions and the relations between them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_rows, shown
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, id_of_file
from coref_ext.formats.lines import Line, read_whole
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Mark, Relation
from coref_ext.markup.reading import read_text

# T1 <tab> person 0 4;9 12 <tab> Mara Lee
_MENTION = re.compile(r"(T\S*)\s+(\S+)\s+([0-9]{1,9}\s+[0-9]{1,9}(?:;[0-9]{1,9}\s+[0-9]{1,9})*)(?:\s+(.*))?")
# R1 <tab> Coreference Arg1:T2 Arg2:T1, or for a whole set, * <tab> Coreference T1 T2 T3
_RELATION = re.compile(r"(?:R\S*|\*)\s+(\S+)((?:\s+\S+){2,})")
_OTHER = re.compile(r"[EAMN#]\S*\s")
_PART_OF_A_LINE = re.compile(r"\S(?:[^\t\n-\r\x1c-\x1e\x85\u2028\u2029]*\S)?")


def is_ann(path: str | os.PathLike[str]) -> bool:
    """Whether the file is brat's. Only its name tells, since it may be empty."""
    return Path(path).suffix.lower() == ".ann"


def text_file(path: Path) -> Path:
    """The text that an .ann file is about."""
    return path.with_suffix(".TXT" if path.suffix == ".ANN" else ".txt")


def read(lines: Iterable[Line], source: str, losses: Losses, language: str | None = None) -> Iterator[Document]:
    """The one document of the .ann file `source`."""
    try:
        text = read_whole(text_file(Path(source)))
    except InputError as error:
        raise InputError(f"its text, {error}") from None
    fragments, links = _parse(lines, losses)
    text, fragments = standoff.aligned(text, fragments)
    marks: dict[int, Mark] = {}
    discontinuous = set()
    for (line, _), fragment in fragments.items():
        before = marks.setdefault(line, fragment)
        if text[before.end : fragment.start].strip():  # brat itself cuts a mention where a line ends
            discontinuous.add(line)
        marks[line] = before._replace(end=max(before.end, fragment.end))
    losses.add("discontinuous mentions, read from their first word to their last", len(discontinuous))
    losses.add(standoff.NO_MENTION, not marks)
    id = id_of_file(source)
    document = replace(read_text(text, language=language), id=id, genre=genre_of(id))
    yield standoff.with_marks(document, standoff.entities_from(marks, links, losses), losses)


def _parse(lines: Iterable[Line], losses: Losses) -> tuple[dict[tuple[int, int], Mark], list[Relation]]:
    """The mentions' fragments, by their line and their order in the text; and the relations between those lines."""
    fragments: dict[tuple[int, int], Mark] = {}
    lines_of: dict[str, dict[str, int]] = defaultdict(dict)  # id: {offsets: line}
    relations = []
    characters = 0
    for number, text, _ in lines:
        characters += len(text)
        check_rows(len(fragments), characters, number)
        if mention := _MENTION.fullmatch(text.strip()):
            id, type, offsets, quote = mention.groups("")
            if lines_of[id].setdefault(offsets, number) == number:
                pieces = _fragments(offsets, type, quote, f"{shown(id)} on line {number}")
                fragments.update(((number, place), piece) for place, piece in enumerate(sorted(pieces)))
        elif relation := _RELATION.fullmatch(text.strip()):
            relations.append((relation[1], [argument.rpartition(":")[2] for argument in relation[2].split()]))
        elif _OTHER.match(text.lstrip()):
            losses.add("brat's events, attributes, normalisations and notes, left out")
        elif text.strip():
            expected = "a mention (T1, type, start, end, text) nor a relation (R1, type, two ids)"
            raise InputError(f"{shown(text)} is neither {expected}", line=number)
    links = []
    for label, ids in relations:
        if any(len(lines_of[id]) > 1 for id in ids):
            losses.add("links to an id that several mentions have, left out")
        else:
            links.append(Relation([next(iter(lines_of[id].values()), None) for id in ids], label))
    return fragments, links


def _fragments(offsets: str, type: str, quote: str, name: str) -> Iterator[Mark]:
    """`quote` is the fragments with a space between each two."""
    done = 0
    for start, end in (map(int, pair.split()) for pair in offsets.split(";")):
        yield Mark(start, end, type, quote[done : done + end - start] if ";" in offsets else quote, name)
        done += end - start + 1


class Writer:
    """Writes each mention with a `Coreference` relation to the one before it."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._types = {standoff.UNTYPED}

    def files(self, document: Document) -> dict[str, str]:
        """The content of the document's files, by their endings."""
        self._losses.add_fields(document, *standoff.NOT_HELD, "language")
        text = standoff.text_of(document)
        mentions: list[str] = []
        relations: list[str] = []
        for marks in standoff.marks_of(document, self._losses):
            first = len(mentions) + 1
            for mark in marks:
                # A quote stands on one line, so a mention over several is written in fragments.
                if not (pieces := list(_PART_OF_A_LINE.finditer(text, mark.start, mark.end))):
                    self._losses.add(standoff.NO_WORD)
                    continue
                type = re.sub(r"[^\w-]", "_", mark.type or standoff.UNTYPED)
                self._types.add(type)
                places = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
                mentions.append(f"T{len(mentions) + 1}\t{type} {places}\t{' '.join(piece[0] for piece in pieces)}\n")
            for before, after in pairwise(range(first, len(mentions) + 1)):
                relations.append(f"R{len(relations) + 1}\tCoreference Arg1:T{after} Arg2:T{before}\n")
        return {".txt": text, ".ann": "".join(mentions + relations)}

    def folder_files(self) -> dict[str, str]:
        """What brat needs to know of the documents so far: their types, their relation, and that mentions nest."""
        lines = [
            "[entities]",
            *sorted(self._types),
            "[relations]",
            "Coreference\tArg1:<ENTITY>, Arg2:<ENTITY>",
            "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
            "[events]",
            "[attributes]",
        ]
        return {"annotation.conf": "\n".join(lines) + "\n"}

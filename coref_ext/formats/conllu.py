"""CoNLL-U, with mentions in the `Entity` attribute as CorefUD defines it.

The `conllu` package builds a dictionary for every column, which takes several times longer than all of scoring.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from urllib.parse import quote, unquote

from coref_ext.document import Document, Span
from coref_ext.errors import InputError
from coref_ext.formats.brackets import MentionCollector, brackets_by_word, parse_brackets
from coref_ext.formats.checks import cell, check_rows, check_word, known_speakers, shown
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, ids_after_file
from coref_ext.formats.lines import Line

COLUMNS = 10
NODE_ID = re.compile(r"[0-9]+(?:([-.])[0-9]+)?")
_PIECE = re.compile(r"\[([0-9]+)/[0-9]+\]$")  # e5[1/2], a piece of a discontinuous mention
_ATTRIBUTE = re.compile(r"\|(Entity|Speaker|SplitAnte|Split|Bridge)=([^|]*)")
_LINKS = {"SplitAnte": "split antecedents", "Split": "split antecedents", "Bridge": "bridging links"}
_UNSPLIT = "meta::sentences"


def comment_of(text: str) -> tuple[str, str]:
    key, _, value = text.strip()[1:].partition("=")
    return " ".join(key.strip().split(maxsplit=1)), value.strip()


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    nameless = ids_after_file(source)
    block = _Block(None, None, losses)
    for number, text, _ in lines:
        try:
            if not text or text.isspace():
                block.after_blank = True
            elif not text.lstrip().startswith("#"):
                block.add_row(text, number)
            elif (comment := comment_of(text))[0] in ("newdoc", "newdoc id"):
                previous, block = block, block.following(comment[1])
                if previous.id is not None or previous.speakers:
                    yield previous.document(nameless)
            else:
                block.add_comment(*comment)
        except GeneratorExit:  # at exit, the names below may be gone
            raise
        except InputError as error:
            raise InputError(error.cause, line=error.line or number) from None
    if block.id is not None or block.speakers:
        yield block.document(nameless)


class _Block:
    """One document as it is read. `id` is None before any `# newdoc`, and empty after a nameless one."""

    def __init__(self, id: str | None, entity_field: int | None, losses: Losses) -> None:
        self.id = id
        self.speakers: list[str | None] = []
        self.after_blank = False
        # Which field of a label names the entity. None until the file shows that it is labelled.
        self._entity_field = entity_field
        self._losses = losses
        self._mentions = MentionCollector(losses)
        self._sentences: list[list[str]] = []
        self._speaker: str | None = None
        self._next_speaker: str | None = None
        self._genre: str | None = None
        self._has_sentences = True
        self._characters = 0

    def following(self, id: str) -> "_Block":
        return _Block(id, self._entity_field, self._losses)

    def add_comment(self, key: str, value: str) -> None:
        if key in ("speaker", "speaker_id"):
            self._next_speaker = None if value in ("", "-") else value
        elif key in ("meta::genre", "genre"):
            self._genre = value or None
        elif key == _UNSPLIT:
            self._has_sentences = value != "unknown"
        elif key == "global.Entity":
            fields = value.split("-")
            self._entity_field = next((place for place, name in enumerate(fields) if name in ("eid", "GRP")), 0)

    def add_row(self, text: str, line: int) -> None:
        cells = text.split("\t", COLUMNS)
        if len(cells) != COLUMNS or not cells[0].isdigit():
            cells = _untidy_cells(text)
        node, word, misc = cells[0], cells[1], cells[-1].rstrip()
        if "-" in node:  # A multiword token: its words follow.
            if "Entity=" in misc:
                raise InputError("a multiword token cannot carry Entity: put the mention on its words")
            return
        position = len(self.speakers)
        if "." not in node:
            # The numbers say where a sentence starts, even if a blank line is missing or has strayed.
            if node == "1" or not position or (self.after_blank and node != str(len(self._sentences[-1]) + 1)):
                self._sentences.append([])
                self._speaker, self._next_speaker = self._next_speaker, None
            self.after_blank = False
            self._characters += len(text)
            check_word(word)
            check_rows(position + 1, self._characters, line)
            self._sentences[-1].append(word)
            self.speakers.append(self._speaker)
        if "=" in misc:
            self._add_attributes(misc, Span(position, len(self.speakers) - 1), line)

    def _add_attributes(self, misc: str, words: Span, line: int) -> None:
        for attribute in _ATTRIBUTE.finditer(f"|{misc}"):
            key, value = attribute.groups()
            if key == "Entity":
                self._add_mentions(value, words, line)
            elif key in _LINKS:
                self._losses.add(f"{_LINKS[key]}, left out", value.count(",") + 1)
            elif words.first == words.last:
                self.speakers[-1] = unquote(value) or None

    def _add_mentions(self, brackets: str, words: Span, line: int) -> None:
        field = self._entity_field = self._entity_field or 0
        for bracket in parse_brackets(brackets):
            fields = bracket.label.split("-", field + 1)
            entity = fields[field] if field < len(fields) else fields[0]
            if piece := _PIECE.search(entity):
                self._losses.add("discontinuous mentions, left out", bracket.opens and piece[1] == "1")
            else:
                self._mentions.add(entity, bracket, words, line)

    def document(self, nameless: Iterator[str]) -> Document:
        id = self.id or next(nameless)
        return Document(
            self._sentences,
            id,
            None if self._entity_field is None else self._mentions.clusters(),
            known_speakers(self.speakers),
            self._genre or genre_of(id),
            has_sentences=self._has_sentences or len(self._sentences) > 1,
        )


def _untidy_cells(text: str) -> list[str]:
    """The columns of any row but a plain word's: it may be padded, or have spaces for tabs."""
    text = text.strip(" \t")
    cells = [cell.strip(" ") for cell in text.split("\t", COLUMNS)]
    if len(cells) != COLUMNS:
        tabbed = len(cells)
        cells = re.split(r"[ \t]+", text, maxsplit=COLUMNS - 1)
        # Only the value of an attribute can hold a space without shifting the columns.
        if len(cells) != COLUMNS or re.search(r"\s", cells[-1].partition("=")[0]):
            found = tabbed if tabbed > 1 else len(text.split(maxsplit=2 * COLUMNS))
            raise InputError(f"a CoNLL-U row has {COLUMNS} columns with tabs between them, and this one has {found}")
    if not NODE_ID.fullmatch(cells[0]):
        raise InputError(f"a CoNLL-U row starts with the word's number, not {shown(cells[0])}")
    return cells


class Writer:
    """Writes CorefUD with no syntax: every word hangs from the root, and a mention's head is its first word."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._entities = 0  # CorefUD's entity ids are unique over a file.

    def lines(self, document: Document, id: str) -> Iterator[str]:
        yield f"# newdoc id = {cell(id, 'the id')}"
        if document.clusters is not None:
            yield "# global.Entity = eid-etype-head-other"
        if document.genre:
            yield f"# meta::genre = {cell(document.genre, 'the genre')}"
        if not document.has_sentences:
            yield f"# {_UNSPLIT} = unknown"
        entities = self._entity_attributes(document)
        sentences = [range(start, stop) for start, stop in pairwise(document.sentence_bounds) if start < stop]
        for number, positions in enumerate(sentences, 1):
            yield "# sent_id = " + re.sub(r"[\s/]", "_", f"{id}-{number}")
            yield from _sentence_lines(document, positions, entities)
            yield ""

    def _entity_attributes(self, document: Document) -> dict[int, str]:
        clusters = document.clusters or []
        first = self._entities + 1
        self._entities += len(clusters)
        return {
            position: "".join(
                f"(e{first + number}--1{')' * closes}" if opens else f"e{first + number})"
                for number, opens, closes in brackets
            )
            for position, brackets in brackets_by_word(clusters, self._losses).items()
        }


def _sentence_lines(document: Document, positions: range, entities: dict[int, str]) -> Iterator[str]:
    words = [cell(document.words[position], f"word {position}") for position in positions]
    speakers = [document.speakers[position] if document.speakers else None for position in positions]
    speakers = [speaker and cell(speaker, "a speaker") for speaker in speakers]
    offsets = document.as_text.offsets
    joined = [
        after < len(offsets) and offsets[after - 1][1] == offsets[after][0] for after in (p + 1 for p in positions)
    ]
    one_speaker = len(set(speakers)) == 1
    if one_speaker and speakers[0]:
        yield f"# speaker = {speakers[0]}"
    yield "# text = " + "".join(word + " " * (not tight) for word, tight in zip(words, joined, strict=True)).rstrip()
    for place, position in enumerate(positions):
        misc = [f"Entity={entities[position]}"] if position in entities else []
        if joined[place]:
            misc.append("SpaceAfter=No")
        if not one_speaker and (speaker := speakers[place]):
            misc.append(f"Speaker={quote(speaker)}")
        yield f"{place + 1}\t{words[place]}\t_\t_\t_\t_\t0\t_\t_\t{'|'.join(misc) or '_'}"

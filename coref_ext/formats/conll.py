"""CoNLL-2012 and its looser relatives: a word to a row, with its mentions in the last column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from coref_ext.document import Cluster, ConllDetails, Document, Source, Span
from coref_ext.errors import InputError
from coref_ext.formats.brackets import MentionCollector, brackets_by_word, parse_brackets
from coref_ext.formats.checks import cell, check_rows, check_word, known_speakers, shown
from coref_ext.formats.columns import (
    NOTHING,
    SAMPLE_ROWS,
    SPEAKER_COLUMN,
    Layout,
    find_layout,
    is_mention_cell,
    split_on_tabs,
)
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, ids_after_file, join_part, split_part
from coref_ext.formats.lines import Line
from coref_ext.formats.spare_columns import spare_columns, take_speakers

BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r"[;)\s]\s?part\s+([0-9]{1,9})$", re.IGNORECASE)
_UNKNOWN_SPEAKER = "words whose speaker's name means 'unknown' in this format"
_UNDERSCORE_BETWEEN = re.compile(r"(?<=\))_(?=\(|[0-9]+\))|(?<=[0-9])_(?=\([0-9])")  # 2)_1) for 2)|1)
_TYPED_LABEL = re.compile(r"[a-z]+-([0-9]+)(?:-|$)")  # GUM's person-3-Lord_Byron


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    nameless = ids_after_file(source)
    block: _Block | None = None
    has_begun = False
    for line in lines:
        text = line.text
        if not text or text.isspace():
            if block:
                block.end_sentence()
        elif "#" in text and (begin := BEGIN.match(text)):
            if block:
                yield block.document(losses)
            id = _id_in(begin[1])
            block = _Block(id or next(nameless), line.number, text if id else None)
            has_begun = True
        elif "#" in text and _END.match(text):
            if block:
                yield block.document(losses)
            block = None
        elif "#" not in text or not is_comment(text):
            if has_begun and not block:
                raise InputError(f"{shown(text)} follows '#end document' with no '#begin document'", line=line.number)
            block = block or _Block(next(nameless), None)
            block.add(line)
    if block:
        losses.add("files with no last '#end document', which may be cut short", block.begin_line is not None)
        yield block.document(losses)


def is_comment(text: str) -> bool:
    """A row can start with '#' too, where the word comes first."""
    if not text.lstrip().startswith("#"):
        return False
    cells = split_on_tabs(text)
    return not (("\t" in text or len(cells) == 2) and (cells[-1] in ("-", "_") or is_mention_cell(cells[-1])))


def _id_in(heading: str) -> str:
    name = heading.strip()
    part = _PART.search(name)
    name = (name[: part.start() + 1] if part else name).rstrip("; \t")
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return name and join_part(name, int(part[1]) if part else None)


def _usual_header(id: str) -> str:
    name, part = split_part(id)
    return f"#begin document ({name});" + ("" if part is None else f" part {part:03}")


def _header(document: Document, id: str) -> str:
    """As it was read, since the Perl scorer pairs documents by their headers' letters. A new id gets a new header."""
    header = document.conll.header or ""
    begin = BEGIN.fullmatch(header)
    is_usable = begin and _id_in(begin[1]) == id and header.replace("\t", " ").isprintable()
    return header if is_usable else _usual_header(id)


class _Block:
    """The rows of one document."""

    def __init__(self, id: str, begin_line: int | None, header: str | None = None) -> None:
        self.id = id
        self.header = header
        self.begin_line = begin_line
        self._rows: list[Line] = []
        self._bounds = [0]
        self._characters = 0

    def add(self, line: Line) -> None:
        self._rows.append(line)
        self._characters += len(line.text)
        check_rows(len(self._rows), self._characters, line.number)

    def end_sentence(self) -> None:
        if self._bounds[-1] < len(self._rows):
            self._bounds.append(len(self._rows))

    def _sentence_bounds(self, layout: Layout) -> list[int]:
        """Where the count of words starts afresh at each sentence, a blank line within the count is a stray one."""
        inner = self._bounds[1:-1]
        afresh = [row for row in inner if not layout.continues(self._rows[row - 1].text, self._rows[row].text)]
        return [0, *(afresh or inner), len(self._rows)]

    def _with_spare_columns(
        self, sentences: list[list[str]], layout: Layout, speakers: list[str | None], losses: Losses
    ) -> list[str | None]:
        """The speakers, from another column if the usual one has none. The columns that are left out are counted."""
        if any(speakers) and not losses.copying:
            return speakers
        columns = spare_columns(sentences, layout, self.id)
        if any(speakers):
            columns.pop(SPEAKER_COLUMN, None)
        else:
            speakers = take_speakers(columns, len(speakers), losses) or speakers
        if columns and losses.copying:
            losses.add(f"documents with further columns, such as tags, left out from column {min(columns) + 1} on")
        return speakers

    def document(self, losses: Losses) -> Document:
        ends_in_blank = self._bounds[-1] == len(self._rows)
        self.end_sentence()
        mentions = MentionCollector(losses)
        speakers: list[str | None] = []
        placeholders: Counter[str | None] = Counter()
        sentences, texts = [], []
        if self._rows:
            layout = find_layout([line.text for line in self._rows[:SAMPLE_ROWS]])
            for start, stop in pairwise(self._sentence_bounds(layout)):
                if rows := [row for row in self._rows[start:stop] if not layout.is_range(row.text)]:
                    sentences.append(_sentence(rows, layout, speakers, placeholders, mentions))
                    texts.append([row.text for row in rows])
            if {word for words in sentences for word in words} == {"[WORD]"}:
                cause = "this is a skeleton, with no words: fill it from OntoNotes with CoNLL-2012's skeleton2conll.sh"
                raise InputError(cause, line=self._rows[0].number)
            speakers = self._with_spare_columns(texts, layout, speakers, losses)
        # A column of one placeholder alone is an unused one. Beside anything else, it may have been someone's name.
        odd = [placeholders[name] for name in ("_", "*", "--") if placeholders[name]]
        if any(speakers) or len(odd) + bool(placeholders["-"]) > 1:
            losses.add(_UNKNOWN_SPEAKER, sum(odd))
        return Document(
            sentences,
            self.id,
            mentions.clusters(),
            known_speakers(speakers),
            genre_of(self.id),
            source=Source(has_sentences=len(sentences) != 1 or (ends_in_blank and self.begin_line is not None)),
            conll=ConllDetails(header=None if self.header == _usual_header(self.id) else self.header),
        )


def _sentence(
    lines: list[Line],
    layout: Layout,
    speakers: list[str | None],
    placeholders: Counter[str | None],
    mentions: MentionCollector,
) -> list[str]:
    """The words of these rows. Their speakers, or what stands for none, and mentions are added to the document's."""
    words: list[str] = []
    narrowest, widest = 0, None  # The rows of a sentence are equally wide.
    for line in lines:
        try:
            word, speaker, brackets, width, most, _, placeholder = layout.read(line.text)
            check_word(word)
            if widest is not None and (width > widest or most < narrowest):
                raise InputError(
                    f"the row has {width} columns, and those above it have {narrowest}: "
                    "is a column missing, or is there a space in a word and no tabs between the columns?"
                )
            narrowest, widest = max(narrowest, width), min(widest or most, most)
            if brackets:
                here = Span(len(speakers), len(speakers))
                for bracket in parse_brackets(_UNDERSCORE_BETWEEN.sub("|", brackets)):
                    typed = _TYPED_LABEL.match(bracket.label)
                    mentions.add(typed[1] if typed else bracket.label, bracket, here, line.number)
        except InputError as error:
            raise InputError(error.cause, line=line.number) from None
        words.append(word)
        speakers.append(speaker)
        placeholders[placeholder] += 1
    return words


class Writer:
    """Writes the twelve columns of CoNLL-2012, with tabs between them."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses

    def lines(self, document: Document, id: str) -> Iterator[str]:
        name, part = split_part(cell(id, "the id"))
        self._losses.add("documents whose genre this format cannot hold", document.genre not in (None, genre_of(id)))
        self._losses.add_fields(document, "annotations", "language")
        brackets = brackets_by_word([self._without_touching(one) for one in document.clusters or []], self._losses)
        # Other tools split rows at any white space, and skip those that start with '#'.
        row_name = re.sub(r"\s|^#", "_", name)
        yield _header(document, id)
        for start, stop in pairwise(document.sentence_bounds):
            for position in range(start, stop):
                word = cell(document.words[position], f"word {position}")
                speaker = document.speakers[position] if document.speakers else None
                self._losses.add(_UNKNOWN_SPEAKER, speaker in NOTHING)
                speaker = cell(speaker or "-", f"the speaker of word {position}")
                mentions = "|".join(
                    f"{'(' * opens}{number}{')' * closes}" for number, opens, closes in brackets.get(position, ())
                )
                place = f"{row_name}\t{part or 0}\t{position - start}"
                yield f"{place}\t{word}\t-\t-\t-\t-\t-\t{speaker}\t*\t{mentions or '-'}"
            if document.source.has_sentences:
                yield ""
        yield "#end document"

    def _without_touching(self, cluster: Cluster) -> Cluster:
        """Leaves out a mention that starts on the word where another ends, unless either is that word alone.

        The Perl scorer takes a row's opening brackets before its closing ones, however they are ordered. So it would
        read `(1`, `1)|(1`, `1)` as one long mention and one of a word, and no way of writing them avoids that.
        """
        ends: set[int] = set()
        kept = []
        for span in sorted(cluster):
            if span.first == span.last:
                kept.append(span)
            elif span.first in ends:
                self._losses.add("mentions that start on the last word of another of their entity, left out")
            else:
                kept.append(span)
                ends.add(span.last)
        return kept

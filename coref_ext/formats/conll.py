"""CoNLL-2012 and its looser relatives: a word to a row, with its mentions in the last column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from coref_ext.document import Cluster, ConllDetails, Document, Source, Span
from coref_ext.errors import InputError
from coref_ext.formats import columns
from coref_ext.formats.brackets import OpenMentions, brackets_in_order, parse_brackets, without_crossing
from coref_ext.formats.checks import cell, check_rows, check_word, known_speakers, shown, without_repeats
from coref_ext.formats.columns import NOTHING, Layout
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, ids_after_file, join_part, split_part
from coref_ext.formats.lines import Line

_BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r"[;)\s]\s?part\s+([0-9]{1,9})$", re.IGNORECASE)
_UNKNOWN_SPEAKER = "words whose speaker's name means 'unknown' in this format"
_UNDERSCORE_BETWEEN = re.compile(r"(?<=\))_(?=\(|[0-9]+\))|(?<=[0-9])_(?=\([0-9])")  # 2)_1) for 2)|1)
_TYPED_LABEL = re.compile(r"[a-z]+-([0-9]+)(?:-|$)")  # GUM's person-3-Lord_Byron


def recognises(head: list[Line]) -> bool:
    """Whether the file has come to a "#begin document". One that has none is told by `is_row`."""
    return bool(_BEGIN.match(head[-1].text))


def is_row(text: str) -> bool:
    """Whether a line ends as a row does: with mentions, a placeholder or an empty cell."""
    cells = columns.split_on_gaps(text.strip())
    return len(cells) > 1 and (columns.ends_in_mentions(cells) or cells[-1] in NOTHING or text.endswith("\t"))


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """A document for each "#begin document", or one for a file that has none."""
    nameless = ids_after_file(source)
    block: _Block | None = None
    has_begun = False
    for line in lines:
        text = line.text
        if not text or text.isspace():
            if block:
                block.end_sentence()
        elif "#" in text and (begin := _BEGIN.match(text)):
            if block:
                yield block.document(losses)
            id = _id_in(begin[1])
            block = _Block(id or next(nameless), line.number, text if id else None)
            has_begun = True
        elif "#" in text and _END.match(text):
            if block:
                yield block.document(losses)
            block = None
        elif "#" not in text or not columns.is_comment(text):
            if has_begun and not block:
                raise InputError(f"{shown(text)} follows '#end document' with no '#begin document'", line=line.number)
            block = block or _Block(next(nameless), None)
            block.add(line)
    if block:
        losses.add("files with no last '#end document', which may be cut short", block.begin_line is not None)
        yield block.document(losses)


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
    begin = _BEGIN.fullmatch(header)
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
        self._speakers: list[str | None] = []
        self._placeholders: Counter[str | None] = Counter()  # what stands in the column for an unknown speaker
        self._entities: dict[str, Cluster] = {}
        self._open = OpenMentions[int]()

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

    def _with_spare_columns(self, sentences: list[list[str]], layout: Layout, losses: Losses) -> list[str | None]:
        """The speakers, from another column if the usual one has none. The columns that are left out are counted."""
        speakers = self._speakers
        if any(speakers) and not losses.copying:
            return speakers
        spare = columns.spare_columns(sentences, layout, self.id)
        if any(speakers):
            spare.pop(columns.SPEAKER_COLUMN, None)
        else:
            speakers = columns.take_speakers(spare, len(speakers), losses) or speakers
        if spare and losses.copying:
            losses.add(f"documents with further columns, such as tags, left out from column {min(spare) + 1} on")
        return speakers

    def _sentence(self, lines: list[Line], layout: Layout) -> list[str]:
        """The words of these rows. Their speakers and mentions are added to the document's."""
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
                    self._add_mentions(brackets, line.number)
            except InputError as error:
                raise InputError(error.cause, line=line.number) from None
            words.append(word)
            self._speakers.append(speaker)
            self._placeholders[placeholder] += 1
        return words

    def _add_mentions(self, brackets: str, line: int) -> None:
        word = len(self._speakers)
        for label, opens, closes in parse_brackets(_UNDERSCORE_BETWEEN.sub("|", brackets)):
            entity = typed[1] if (typed := _TYPED_LABEL.match(label)) else label
            cluster = self._entities.setdefault(entity, [])
            if opens:
                self._open.open(entity, word, line)
            if closes:
                cluster.append(Span(self._open.close(entity), word))

    def document(self, losses: Losses) -> Document:
        ends_in_blank = self._bounds[-1] == len(self._rows)
        self.end_sentence()
        speakers, placeholders = self._speakers, self._placeholders
        sentences, texts = [], []
        if self._rows:
            layout = columns.find_layout([line.text for line in self._rows[: columns.SAMPLE_ROWS]])
            for start, stop in pairwise(self._sentence_bounds(layout)):
                if rows := [row for row in self._rows[start:stop] if not layout.is_range(row.text)]:
                    sentences.append(self._sentence(rows, layout))
                    texts.append([row.text for row in rows])
            if {word for words in sentences for word in words} == {"[WORD]"}:
                cause = "this is a skeleton, with no words: fill it from OntoNotes with CoNLL-2012's skeleton2conll.sh"
                raise InputError(cause, line=self._rows[0].number)
            speakers = self._with_spare_columns(texts, layout, losses)
        # A column of one placeholder alone is an unused one. Beside anything else, it may have been someone's name.
        odd = [placeholders[name] for name in ("_", "*", "--") if placeholders[name]]
        if any(speakers) or len(odd) + bool(placeholders["-"]) > 1:
            losses.add(_UNKNOWN_SPEAKER, sum(odd))
        self._open.check_closed()
        return Document(
            sentences,
            self.id,
            sorted(map(sorted, without_repeats(self._entities.values(), losses))),
            known_speakers(speakers),
            genre_of(self.id),
            source=Source(has_sentences=len(sentences) != 1 or (ends_in_blank and self.begin_line is not None)),
            conll=ConllDetails(header=None if self.header == _usual_header(self.id) else self.header),
        )


class Writer:
    """Writes the twelve columns of CoNLL-2012, with tabs between them."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses

    def lines(self, document: Document, id: str) -> Iterator[str]:
        """The lines of one document, under this id."""
        name, part = split_part(cell(id, "the id"))
        self._losses.add("documents whose genre this format cannot hold", document.genre not in (None, genre_of(id)))
        self._losses.add_fields(document, "annotations", "language")
        clusters = without_repeats([self._without_touching(one) for one in document.clusters or []], self._losses)
        brackets = brackets_in_order(
            [(span, number) for number, one in enumerate(clusters) for span in without_crossing(one, self._losses)]
        )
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

"""Reads CoNLL-U, with mentions in the `Entity` attribute as CorefUD defines it.

udapi is under the GPL, and it and the `conllu` package take several times longer than all of scoring.
"""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from coref_ext.document import ConllDetails, Document, EmptyNode, Source, Treebank
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_rows, check_word, known_speakers, shown
from coref_ext.formats.columns import ends_in_mentions, is_comment, split_on_gaps
from coref_ext.formats.conllu.comments import LANGUAGE, NEWDOC, UNSPLIT, comment_of, usual_sentence_ids
from coref_ext.formats.conllu.entity_attribute import USUAL_FIELDS, EntityReader
from coref_ext.formats.conllu.nodes import with_node_clusters
from coref_ext.formats.conllu.syntax import is_node
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, ids_after_file
from coref_ext.formats.lines import Line
from coref_ext.text.lang import language_code

_COLUMNS = 10
_NODE_ID = re.compile(r"[0-9]+(?:([-.])[0-9]+)?")
_ATTRIBUTE = re.compile(r"\|(Entity|Speaker)=([^|]*)")


def recognises(head: list[Line]) -> bool:
    """Whether the file declares CorefUD's fields, or its first row is numbered and laid out as in CoNLL-U."""
    text = head[-1].text.strip()
    if is_comment(text):
        return comment_of(text)[0] == "global.Entity"
    cells = split_on_gaps(text)
    if not _NODE_ID.fullmatch(cells[0]) or ends_in_mentions(cells) or cells[-1] == "-":
        return False
    commented = any(comment_of(above.text)[0] in ("newdoc id", "sent_id", "text") for above in head[:-1])
    return commented or _COLUMNS in (len(cells), text.count("\t") + 1) or "=" in cells[-1]


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """A document for each `# newdoc`, or one for a file that has none."""
    nameless = ids_after_file(source)
    block = _Block(None, None, losses)
    for number, text, _ in lines:
        try:
            if not text or text.isspace():
                block.after_blank = True
            elif not text.lstrip().startswith("#"):
                block.add_row(text, number)
            else:
                key, value = comment_of(text)
                if key in NEWDOC:
                    previous, block = block, block.following(value)
                    if previous.id is not None or previous.speakers:
                        yield previous.document(nameless)
                block.add_comment(key, value, text.strip(), number)
        except GeneratorExit:  # at exit, the names below may be gone
            raise
        except InputError as error:
            raise InputError(error.cause, line=error.line or number) from None
    if block.id is not None or block.speakers:
        yield block.document(nameless)


class _Block:
    """One document as it is read. `id` is None before any `# newdoc`, and empty after a nameless one."""

    def __init__(self, id: str | None, entity_fields: str | None, losses: Losses) -> None:
        self.id = id
        self.speakers: list[str | None] = []
        self.after_blank = False
        self._entity_fields = entity_fields  # None until the file shows that it is labelled
        self._losses = losses
        self._mentions = EntityReader(losses)
        self._sentences: list[list[str]] = []
        self._sentence_ids: list[str] = []
        self._empty_nodes: list[EmptyNode] = []
        self._lines: list[list[str]] = []
        self._waiting: list[str] = []  # lines that go with the next word
        self._speaker: str | None = None
        self._next_speaker: str | None = None
        self._next_id = ""
        self._genre: str | None = None
        self._language: str | None = None
        self._has_sentences = True
        self._characters = 0

    def following(self, id: str) -> "_Block":
        block = _Block(id, self._entity_fields, self._losses)
        if self.id is None or self.speakers:  # The comments just above `# newdoc` are its first sentence's.
            self._check_empty_nodes()
            block._waiting, block._next_id, self._waiting = self._waiting, self._next_id, []
        return block

    def add_comment(self, key: str, value: str, text: str, line: int) -> None:
        self._keep(text, line)
        if key in ("speaker", "speaker_id"):
            self._next_speaker = None if value in ("", "-") else value
        elif key == "sent_id":
            self._next_id = value
        elif key in ("meta::genre", "genre"):
            self._genre = value or None
        elif key == LANGUAGE:
            self._language = language_code(value)
        elif key == UNSPLIT:
            self._has_sentences = value != "unknown"
        elif key == "global.Entity":
            self._entity_fields = value

    def add_row(self, text: str, line: int) -> None:
        cells = text.split("\t", _COLUMNS)
        if len(cells) != _COLUMNS or not cells[0].isdigit():
            cells = _untidy_cells(text)
        cells[-1] = cells[-1].rstrip() or "_"
        node, word, misc = cells[0], cells[1], cells[-1]
        self._keep("\t".join(cells), line)
        if "-" in node:  # A multiword token: its words follow.
            if "Entity=" in misc:
                raise InputError("a multiword token cannot carry Entity: put the mention on its words")
            return
        check_word(word)
        if "." in node:
            self._add_empty_node(node, word, cells[8])
        else:
            self._add_word(node, word)
        for key, value in _ATTRIBUTE.findall(f"|{misc}") if "=" in misc else ():
            if key == "Entity":
                self._entity_fields = self._entity_fields or USUAL_FIELDS
                self._mentions.add(value, self._entity_fields, len(self.speakers) + len(self._empty_nodes) - 1, line)
            elif "." not in node:
                self.speakers[-1] = unquote(value) or None

    def _keep(self, text: str, line: int) -> None:
        self._characters += len(text)
        check_rows(len(self.speakers) + len(self._empty_nodes) + is_node(text), self._characters, line)
        self._waiting.append(text)

    def _add_word(self, id: str, word: str) -> None:
        # The numbers say where a sentence starts, even if a blank line is missing or has strayed.
        is_stray = self._sentences and id == str(len(self._sentences[-1]) + 1)
        if id == "1" or not self._sentences or self._awaits_sentence or (self.after_blank and not is_stray):
            self._sentences.append([])
            self._lines.append([])
            self._sentence_ids.append(self._next_id)
            self._speaker, self._next_speaker, self._next_id = self._next_speaker, None, ""
        self.after_blank = False
        self._sentences[-1].append(word)
        self.speakers.append(self._speaker)
        self._end_row()

    def _add_empty_node(self, id: str, form: str, deps: str) -> None:
        if id.startswith("0.") or not self._sentences or self._awaits_sentence:
            self._empty_nodes.append(EmptyNode(len(self._sentences), 0, form, deps))
        else:
            self._empty_nodes.append(EmptyNode(len(self._sentences) - 1, len(self._sentences[-1]), form, deps))
            self._end_row()

    def _end_row(self) -> None:
        self._lines[-1] += self._waiting
        self._waiting = []

    @property
    def _awaits_sentence(self) -> bool:
        """Whether an empty node has come before its sentence's first word."""
        return bool(self._empty_nodes) and self._empty_nodes[-1].sentence == len(self._sentences)

    def _check_empty_nodes(self) -> None:
        if self._awaits_sentence:
            raise InputError("the document ends with an empty node whose sentence has no words")

    def document(self, nameless: Iterator[str]) -> Document:
        self._check_empty_nodes()
        id = self.id or next(nameless)
        usual = usual_sentence_ids(id, len(self._sentences))
        ids = [given or made for given, made in zip(self._sentence_ids, usual, strict=True)]
        document = Document(
            self._sentences,
            id,
            speakers=known_speakers(self.speakers),
            genre=self._genre or genre_of(id),
            language=self._language,
            source=Source(has_sentences=self._has_sentences or len(self._sentences) > 1 or bool(self._empty_nodes)),
            conll=ConllDetails(sentence_ids=None if ids == usual else ids, empty_nodes=self._empty_nodes or None),
        )
        if self._entity_fields is not None:
            document = with_node_clusters(document, self._mentions.clusters(), self._losses)
        lines = [*self._lines, self._waiting] if self._waiting else self._lines
        return document.with_conll(
            treebank=Treebank(lines, self._entity_fields, frozenset(self._mentions.entities), document)
        )


def _untidy_cells(text: str) -> list[str]:
    """The columns of any row but a plain word's: it may be padded, or have spaces for tabs."""
    text = text.strip(" \t")
    cells = [cell.strip(" ") for cell in text.split("\t", _COLUMNS)]
    if len(cells) != _COLUMNS:
        tabbed = len(cells)
        cells = re.split(r"[ \t]+", text, maxsplit=_COLUMNS - 1)
        # Only the value of an attribute can hold a space without shifting the columns.
        if len(cells) != _COLUMNS or re.search(r"\s", cells[-1].partition("=")[0]):
            found = tabbed if tabbed > 1 else len(text.split(maxsplit=2 * _COLUMNS))
            raise InputError(f"a CoNLL-U row has {_COLUMNS} columns with tabs between them, and this one has {found}")
    if not _NODE_ID.fullmatch(cells[0]):
        raise InputError(f"a CoNLL-U row starts with the word's number, not {shown(cells[0])}")
    return cells

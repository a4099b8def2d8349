"""The table of corpus formats. To add one, write its module (`gap.py` is a short one) and give it a line here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from coref_ext.common import limits
from coref_ext.document import Document
from coref_ext.errors import InputError, located
from coref_ext.formats import conll, gap
from coref_ext.formats.checks import document_place
from coref_ext.formats.conllu import reader as conllu
from coref_ext.formats.conllu.writer import Writer as ConlluWriter
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json import lines as jsonl
from coref_ext.formats.lines import Line
from coref_ext.formats.tools import brat, label_studio, webanno

Reader = Callable[[Iterable[Line], str, Losses], Iterator[Document]]


class Format(NamedTuple):
    """How a format is told from the others, read and written."""

    name: str  # for messages
    # Given a file's lines so far, without blank ones. It is asked at each leading comment, and at the first other line.
    recognises: Callable[[list[Line]], bool] | None
    read: Reader  # given the lines, the file's name, and where to count what is left out
    endings: Sequence[str] = ()  # of the files that `texts` writes
    texts: Callable[[Iterable[Document], Losses], Iterator[str]] | None = None  # one for each document
    holds: Literal["words", "nodes", "syntax"] = "words"  # how much of CorefUD it can hold


def _is_json_object(head: list[Line]) -> bool:
    """And not a row of CoNLL whose word is "{"."""
    text = head[-1].text.strip()
    return text.startswith("{") and (text[1:2] not in (" ", "\t") or '"' in text or text.endswith("}"))


def _json_texts(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        text = jsonl.format_line(jsonl.document_to_json(document))
        if len(text) > limits.MAX_LINE_CHARACTERS:
            cause = f"its line would be longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters"
            raise InputError(cause, document_place(document, number))
        yield text + "\n"


def _column_texts(
    kind: type[conll.Writer | ConlluWriter], documents: Iterable[Document], losses: Losses
) -> Iterator[str]:
    writer = kind(losses)
    for number, document in enumerate(documents, 1):
        losses.add("documents whose given 'mentions' this format cannot hold", document.mentions is not None)
        losses.add("documents whose GAP labels this format cannot hold", document.labels.pronoun_choice is not None)
        id = f"document_{number}" if document.id is None else document.id
        with located(document_place(document, number)):
            text = "".join(f"{line}\n" for line in writer.lines(document, id))
        yield text


# A file is offered to the last format first, so a new one is asked before the others.
FORMATS = [
    Format("JSON lines", _is_json_object, jsonl.read, [".jsonl", ".jsonlines"], _json_texts, "nodes"),
    Format("CoNLL-2012", conll.recognises, conll.read, [".conll"], partial(_column_texts, conll.Writer)),
    Format("CoNLL-U", conllu.recognises, conllu.read, [".conllu"], partial(_column_texts, ConlluWriter), "syntax"),
    Format("GAP", gap.recognises, gap.read),
    Format("WebAnno TSV 3", webanno.recognises, webanno.read),
    Format("Label Studio's JSON", label_studio.recognises, label_studio.read, [".json"], label_studio.texts),
    Format("brat's .ann", None, brat.read),
]
FORMAT_NAMES = f"{', '.join(format.name for format in FORMATS[:-1])} or {FORMATS[-1].name}"
# For tools that take a folder, with files for each document. A writer has the methods of `brat.Writer`.
FOLDER_WRITERS: dict[str, Callable[[Losses], Any]] = {"brat": brat.Writer, "webanno": webanno.Writer}

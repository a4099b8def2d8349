"""One file to Documents, in whichever format its content shows."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats import conll, gap
from coref_ext.formats.checks import shown
from coref_ext.formats.columns import NOTHING, is_mention_cell, split_on_gaps
from coref_ext.formats.conllu import reader as conllu
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json import lines as jsonl
from coref_ext.formats.lines import Line, open_lines, source_name
from coref_ext.formats.tools import brat, label_studio, webanno

Reader = Callable[[Iterable[Line], str, Losses], Iterator[Document]]

FORMAT_NAMES = "JSON lines, CoNLL-2012, CoNLL-U, GAP, WebAnno TSV 3, Label Studio's JSON or brat's .ann"
_MOST_LEADING_COMMENTS = 10_000
_TASK_KEY = re.compile(r'"data"\s*:\s*\{|"(?:annotations|predictions)"\s*:\s*\[\s*(?:$|\{)')
_MOST_LINES_TO_A_TASK_KEY = 100


class UnknownFormatError(InputError):
    """A file that does not start like any format of ours."""


def read_file(path: str | os.PathLike[str], losses: Losses) -> Iterator[Document]:
    source = source_name(path)
    with open_lines(path) as lines:
        try:
            # Only its name tells an .ann file, which may be empty, and leads to its text.
            reader, head = (brat.read, []) if is_brat(path) else _find_reader(lines)
            yield from reader(chain(head, _usable(lines)), source, losses)
        except GeneratorExit:  # at exit, the names below may be gone
            raise
        except InputError as error:
            raise type(error)(error.cause, source, error.line) from None


def is_brat(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".ann"


def _usable(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        if line.error:
            raise InputError(line.error, line=line.number)
        yield line


def _find_reader(lines: Iterator[Line]) -> tuple[Reader, list[Line]]:
    """The reader for these lines, and those that it took to tell."""
    head: list[Line] = []
    for line in islice((line for line in lines if line.error or line.text.strip()), _MOST_LEADING_COMMENTS):
        if line.error:
            raise UnknownFormatError(line.error, line=line.number)
        text = line.text.strip()
        if conll.BEGIN.match(text):
            return conll.read, [line]
        if webanno.starts_file(text):
            return webanno.read, [line]
        head.append(line)
        if not conll.is_comment(text):
            return _reader_of_row(line, head), head
        if conllu.comment_of(text)[0] == "global.Entity":
            break
    return conllu.read, head


def _reader_of_row(line: Line, head: list[Line]) -> Reader:
    text = line.text.strip()
    cells = split_on_gaps(text)
    if text.startswith("{") and (len(cells[0]) > 1 or '"' in text or len(cells) == 1 or text.endswith("}")):
        return jsonl.read
    if gap.is_header(text):
        return gap.read
    ends_in_mentions = is_mention_cell(cells[-1]) and "=" not in cells[-1]
    if conllu.NODE_ID.fullmatch(cells[0]) and not ends_in_mentions and cells[-1] != "-":
        commented = any(conllu.comment_of(above.text)[0] in ("newdoc id", "sent_id", "text") for above in head[:-1])
        if commented or conllu.COLUMNS in (len(cells), text.count("\t") + 1) or "=" in cells[-1]:
            return conllu.read
    if len(cells) > 1 and (ends_in_mentions or cells[-1] in NOTHING or line.text.endswith("\t")):
        return conll.read
    if text.startswith("["):
        return _read_list
    raise UnknownFormatError(
        f'{shown(text)} does not start a file of {FORMAT_NAMES} (raw text goes in JSON lines, as {{"text": "..."}})',
        line=line.number,
    )


def _read_list(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """Of JSON lists, only Label Studio's is read. Its first task's keys tell it from others."""
    lines, head = iter(lines), []
    with suppress(InputError):  # what cannot be decoded is no export
        for line in islice(lines, _MOST_LINES_TO_A_TASK_KEY):
            head.append(line)
            if _TASK_KEY.search(line.text):
                break
    if not _TASK_KEY.search(head[-1].text):
        cause = "this looks like a JSON list: write one JSON object to a line, or export Label Studio's full JSON"
        raise UnknownFormatError(cause, line=head[0].number)
    return label_studio.read(chain(head, lines), source, losses)

"""One file to Documents, in whichever format its content shows."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats import conll
from coref_ext.formats.checks import UnknownFormatError, shown
from coref_ext.formats.columns import is_comment
from coref_ext.formats.conllu import reader as conllu
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.lines import Line, open_lines, source_name
from coref_ext.formats.table import FORMAT_NAMES, FORMATS, Reader
from coref_ext.formats.tools import brat

_MOST_LEADING_COMMENTS = 10_000


def read_file(path: str | os.PathLike[str], losses: Losses) -> Iterator[Document]:
    """Stream the documents of a file, and count in `losses` what is left out."""
    source = source_name(path)
    with open_lines(path) as lines:
        try:
            reader, head = (brat.read, []) if brat.is_ann(path) else _find_reader(lines)
            yield from reader(chain(head, _usable(lines)), source, losses)
        except GeneratorExit:  # at exit, the names below may be gone
            raise
        except InputError as error:
            raise type(error)(error.cause, source, error.line) from None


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
        head.append(line)
        for format in reversed(FORMATS):
            if format.recognises and format.recognises(head):
                return format.read, head
        if not is_comment(text := line.text.strip()):
            if conll.is_row(line.text):  # the loosest test, so it comes last
                return conll.read, head
            cause = f"{shown(text)} does not start a file of {FORMAT_NAMES}"
            raise UnknownFormatError(cause + ' (raw text goes in JSON lines, as {"text": "..."})', line=line.number)
    return conllu.read, head

"""Documents to one file, in the format that its ending names."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from coref_ext import limits
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError
from coref_ext.formats import conll, conllu, jsonl
from coref_ext.formats.checks import shown
from coref_ext.formats.conllu_writer import out_of_corefud
from coref_ext.formats.data_loss import Losses
from coref_ext.storage import atomic_path

_COLUMN_WRITERS: dict[str, type[conll.Writer | conllu.Writer]] = {".conll": conll.Writer, ".conllu": conllu.Writer}
_JSON_ENDINGS = (".jsonl", ".jsonlines")


def write_file(documents: Iterable[Document], path: str | os.PathLike[str]) -> int:
    """Write `documents` and return their number. If anything fails, what stood at `path` is left as it was."""
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    losses = Losses()
    if ending != ".conllu":
        documents = out_of_corefud(documents, losses, keeps_nodes=ending in _JSON_ENDINGS)
    if ending in _JSON_ENDINGS:
        texts = _json_texts(documents)
    elif ending in _COLUMN_WRITERS:
        texts = _column_texts(documents, _COLUMN_WRITERS[ending](losses), losses)
    else:
        raise CorefError(f"{path}: the name must end in .conll, .conllu or .jsonl (and then .gz, if you like)")
    count = 0
    try:
        target = Path(os.path.realpath(path))  # Write through a link, rather than over it.
        if target.exists() and not target.is_file():
            raise CorefError(f"{path}: cannot be written, as it is not a plain file")
        with atomic_path(target) as partial, partial.open("wb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) if name.endswith(".gz") else nullcontext(file) as out:
                for text in texts:
                    out.write(text.encode())
                    count += 1
    except OSError as error:
        raise CorefError(f"{path}: cannot be written: {error.strerror or error}") from None
    losses.warn(os.fspath(path))
    return count


def _json_texts(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        text = jsonl.format_line(jsonl.document_to_json(document))
        if len(text) > limits.MAX_LINE_CHARACTERS:
            cause = f"its line would be longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters"
            raise InputError(cause, _place(document, number))
        yield text + "\n"


def _column_texts(documents: Iterable[Document], writer: conll.Writer | conllu.Writer, losses: Losses) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        losses.add("documents whose given 'mentions' this format cannot hold", document.mentions is not None)
        losses.add("documents whose GAP labels this format cannot hold", document.pronoun_choice is not None)
        id = f"document_{number}" if document.id is None else document.id
        try:
            text = "".join(f"{line}\n" for line in writer.lines(document, id))
        except InputError as error:
            raise InputError(error.cause, _place(document, number)) from None
        yield text


def _place(document: Document, number: int) -> str:
    return f"document {number}" if document.id is None else f"document {shown(document.id)}"

"""Documents to a file, in the format that its ending names, or to a folder for an annotation tool."""

import gzip
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from coref_ext.common import limits
from coref_ext.common.storage import atomic_path, narrow_mode
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, unknown_name
from coref_ext.formats import conll
from coref_ext.formats.checks import shown
from coref_ext.formats.conllu import writer as conllu
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import file_name_of
from coref_ext.formats.json import lines as jsonl
from coref_ext.formats.tools import brat, label_studio, webanno_writer

_COLUMN_WRITERS: dict[str, type[conll.Writer | conllu.Writer]] = {".conll": conll.Writer, ".conllu": conllu.Writer}
_JSON_ENDINGS = (".jsonl", ".jsonlines")
FOLDER_WRITERS: dict[str, type[brat.Writer | webanno_writer.Writer]] = {
    "brat": brat.Writer,
    "webanno": webanno_writer.Writer,
}


def write_file(documents: Iterable[Document], path: str | os.PathLike[str], sources: Sequence[Path] = ()) -> int:
    """Write `documents` and return their number. If anything fails, what stood at `path` is left as it was.

    The file is as private as its `sources`, the files that the documents came from.
    """
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    losses = Losses()
    if ending != ".conllu":
        documents = conllu.count_corefud_losses(documents, losses, keeps_nodes=ending in _JSON_ENDINGS)
    if ending in _JSON_ENDINGS:
        texts = _json_texts(documents)
    elif ending in _COLUMN_WRITERS:
        texts = _column_texts(documents, _COLUMN_WRITERS[ending](losses), losses)
    elif ending == ".json":
        texts = label_studio.texts(documents, losses)
    else:
        raise CorefError(
            f"{path}: the name must end in .conll, .conllu or .jsonl, or in .json for Label Studio (and then .gz, if "
            "you like). For brat's or WebAnno's folder of files, give the format"
        )
    count = 0
    try:
        target = Path(os.path.realpath(path))  # Write through a link, rather than over it.
        if target.exists() and not target.is_file():
            raise CorefError(f"{path}: cannot be written, as it is not a plain file")
        with (
            atomic_path(target, sources) as partial,
            partial.open("wb") as file,
            gzip.GzipFile("", "wb", fileobj=file, mtime=0) if name.endswith(".gz") else nullcontext(file) as out,
        ):
            for text in texts:
                out.write(text.encode())
                count += 1
    except OSError as error:
        raise CorefError(f"{path}: cannot be written: {error.strerror or error}") from None
    losses.warn(os.fspath(path))
    return count


def write_folder(
    documents: Iterable[Document], path: str | os.PathLike[str], format: str, sources: Sequence[Path] = ()
) -> int:
    """Write each document's files in a new or empty folder, and return their number. It appears whole or not at all."""
    if format not in FOLDER_WRITERS:
        raise CorefError(unknown_name("format", format, FOLDER_WRITERS))
    losses, target, names = Losses(), Path(os.path.realpath(path)), set[str]()
    writer = FOLDER_WRITERS[format](losses)
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise CorefError(f"{path}: must be a new or an empty folder, so that nobody's annotations are overwritten")
        with TemporaryDirectory(".partial", ".", target.parent) as staging:
            (folder := Path(staging, "folder")).mkdir()
            for number, document in enumerate(conllu.count_corefud_losses(documents, losses, keeps_nodes=False), 1):
                name = file_name_of(document.id or f"document_{number}")
                if name.casefold() in names:  # some file systems ignore case
                    raise InputError("an earlier document has this id, which names the file", _place(document, number))
                names.add(name.casefold())
                try:
                    for ending, text in writer.files(document).items():
                        (folder / f"{name}{ending}").write_bytes(text.encode())
                except InputError as error:
                    raise InputError(error.cause, _place(document, number)) from None
                except UnicodeEncodeError:
                    raise InputError("it has a lone surrogate, which is not UTF-8", _place(document, number)) from None
            for name, text in writer.folder_files().items():
                (folder / name).write_bytes(text.encode())
            for made in (*folder.iterdir(), folder):
                narrow_mode(made, [*sources, target])
            folder.replace(target)
    except OSError as error:
        raise CorefError(f"{path}: cannot be written: {error.strerror or error}") from None
    losses.warn(os.fspath(path))
    return len(names)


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
        losses.add("documents whose GAP labels this format cannot hold", document.labels.pronoun_choice is not None)
        id = f"document_{number}" if document.id is None else document.id
        try:
            text = "".join(f"{line}\n" for line in writer.lines(document, id))
        except InputError as error:
            raise InputError(error.cause, _place(document, number)) from None
        yield text


def _place(document: Document, number: int) -> str:
    return f"document {number}" if document.id is None else f"document {shown(document.id)}"

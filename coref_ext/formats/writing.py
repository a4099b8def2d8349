"""Documents to a file, in the format that its ending names, or to a folder for an annotation tool."""

import gzip
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from coref_ext.common.storage import named_path, narrow_mode
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, unknown_name
from coref_ext.formats.checks import document_place
from coref_ext.formats.conllu.writer import count_corefud_losses
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import file_name_of
from coref_ext.formats.table import FOLDER_WRITERS, FORMATS


def write_file(documents: Iterable[Document], path: str | os.PathLike[str], sources: Sequence[Path] = ()) -> int:
    """Write `documents` and return their number. If anything fails, what stood at `path` is left as it was.

    The file is as private as its `sources`, the files that the documents came from.
    """
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    format = next((format for format in FORMATS if ending in format.endings), None)
    if format is None or format.texts is None:
        *others, last = sorted({format.endings[0] for format in FORMATS if format.endings} - {".json"})
        raise CorefError(
            f"{path}: the name must end in {', '.join(others)} or {last}, or in .json for Label Studio (and then .gz, "
            "if you like). For brat's or WebAnno's folder of files, give the format"
        )
    losses = Losses()
    if format.holds != "syntax":
        documents = count_corefud_losses(documents, losses, keeps_nodes=format.holds == "nodes")
    count = 0
    try:
        with (
            named_path(Path(path), sources) as partial,
            partial.open("wb") as file,
            gzip.GzipFile("", "wb", fileobj=file, mtime=0) if name.endswith(".gz") else nullcontext(file) as out,
        ):
            for text in format.texts(documents, losses):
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
            for number, document in enumerate(count_corefud_losses(documents, losses, keeps_nodes=False), 1):
                name = file_name_of(document.id or f"document_{number}")
                place = document_place(document, number)
                if name.casefold() in names:  # some file systems ignore case
                    raise InputError("an earlier document has this id, which names the file", place)
                names.add(name.casefold())
                try:
                    for ending, text in writer.files(document).items():
                        (folder / f"{name}{ending}").write_bytes(text.encode())
                except InputError as error:
                    raise InputError(error.cause, place) from None
                except UnicodeEncodeError:
                    raise InputError("it has a lone surrogate, which is not UTF-8", place) from None
            for name, text in writer.folder_files().items():
                (folder / name).write_bytes(text.encode())
            for made in (*folder.iterdir(), folder):
                narrow_mode(made, [*sources, target])
            folder.replace(target)
    except OSError as error:
        raise CorefError(f"{path}: cannot be written: {error.strerror or error}") from None
    losses.warn(os.fspath(path))
    return len(names)

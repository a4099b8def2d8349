"""The table of containers, and the choice of one for a file."""

import os
from importlib import import_module
from pathlib import Path, PurePath
from typing import BinaryIO

from coref_ext.common import limits
from coref_ext.containers.base import Container
from coref_ext.containers.text import Text
from coref_ext.errors import InputError, unknown_name
from coref_ext.markup import reading
from coref_ext.markup.files import check_encoding

# Each format, which is also its files' ending: its module in this folder, and its class.
_TABLE = {
    "docx": ("word.container", "Word"),
    "pdf": ("pdf.container", "Pdf"),
    "eml": ("mail", "Mail"),
    "mbox": ("mail", "Mail"),
    "csv": ("delimited", "Delimited"),
    "tsv": ("delimited", "Delimited"),
    "parquet": ("parquet", "Parquet"),
}
_SIGNATURES = {b"%PDF-": "pdf", b"PK\x03\x04": "docx", b"PAR1\x15": "parquet"}  # for a file whose name has no ending
FORMATS = (*reading.FORMATS, *_TABLE)
ENDINGS = (*reading.ENDINGS, *(f".{format}" for format in _TABLE))


def open_file(
    content: bytes | str | os.PathLike[str],
    name: str | None = None,
    *,
    column: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    track_changes: bool = False,
    max_characters: int | None = None,
) -> Container:
    """Open a path, or a file's bytes. The ending of its `name` tells its kind, unless `format` does.

    `column` is the one to read in a table, where a text `format` is that of its cells. `track_changes` is for Word.
    `max_characters` lowers the limit for a PDF.
    """
    check_format(format)
    check_encoding(encoding)
    source = content if isinstance(content, bytes) else Path(content)
    if isinstance(source, Path):
        name = str(source) if name is None else name
        if not source.is_file():  # a pipe can be read only once
            with source.open("rb") as stream:
                source = read_stream(stream)
    name = name or ""
    kind = _kind_of(source, PurePath(name).suffix.lower(), format, column)
    text_format = None if format in _TABLE else format
    if kind not in _TABLE:
        return Text(source, name, "text", text_format, encoding)
    module, title = _TABLE[kind]
    container: type[Container] = getattr(import_module(f"coref_ext.containers.{module}"), title)
    return container(source, name, kind, text_format, encoding, column, track_changes, max_characters)


def read_stream(stream: BinaryIO) -> bytes:
    """All that comes down a pipe, within the limit."""
    if len(content := stream.read(limits.MAX_LINE_CHARACTERS + 1)) > limits.MAX_LINE_CHARACTERS:
        raise InputError(f"the file is larger than the limit of {limits.MAX_LINE_CHARACTERS:,} bytes")
    return content


def check_format(format: str | None) -> None:
    """Refuses a name that is not in `FORMATS`."""
    if format is not None and format not in FORMATS:
        raise InputError(unknown_name("format", format[:60], FORMATS))


def output_name(name: str) -> str:
    """The name for what is written from the file `name`: a PDF comes back as text."""
    return f"{name}.txt" if name.lower().endswith(".pdf") else name


def check_target(file: Container, target: Path) -> None:
    """Refuses a name that promises a conversion, such as "out.pdf" for what will be text."""
    own, named = _TABLE.get(file.format), _TABLE.get(target.suffix.lower()[1:])
    if own and named and (own != named or file.format == "pdf"):
        kind = "text" if file.format == "pdf" else file.format
        raise InputError(f"it comes back as {kind}, so {target} would have the wrong ending")


def _kind_of(source: bytes | Path, ending: str, format: str | None, column: str | None) -> str:
    if format in _TABLE:
        return format
    if column is not None and ending in (".csv", ".tsv", ".parquet"):
        return ending[1:]
    if format is None and ending:
        if ending not in ENDINGS:
            endings = " ".join(ENDINGS)
            raise InputError(f"{ending} is not among the endings {endings}: if this is text, give its --format")
        return ending[1:]
    if not ending:
        if isinstance(source, Path):
            with source.open("rb") as file:
                source = file.read(8)
        signed = (kind for start, kind in _SIGNATURES.items() if source.startswith(start))
        return next(signed, "text" if column is None else "csv")
    return "text"

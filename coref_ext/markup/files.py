"""A file of prose: its text and format, and how to spell another text as the file spells its own."""

import json
import re
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from coref_ext import limits
from coref_ext.errors import InputError
from coref_ext.markup.transcript import is_transcript

# None: the content says which.
ENDINGS: dict[str, str | None] = {
    **dict.fromkeys([".txt", ".text", ".log"]),
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".vtt", ".srt"], "webvtt"),
}
_MARK = "\ufeff"
_SUBTITLES = re.compile(r"\s*(?:WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)")
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)


class TextFile(NamedTuple):
    text: str  # without its byte-order mark, and with its own line endings
    format: str
    encoding: str
    has_mark: bool

    def encode(self, text: str) -> bytes:
        """Only a name that was spelt with character references can lie outside the encoding."""
        return (_MARK * self.has_mark + text).encode(self.encoding, "xmlcharrefreplace")


def read_file(file: BinaryIO, name: str = "", format: str | None = None, encoding: str | None = None) -> TextFile:
    """`name`'s ending gives the format. `encoding` is that of a file with no byte-order mark, if not UTF-8."""
    ending = PurePath(name).suffix.lower()
    if format is None and ending and ending not in ENDINGS:
        raise InputError(f"{ending} is not among the endings {' '.join(ENDINGS)}: if this is text, give its --format")
    data = file.read(limits.MAX_LINE_CHARACTERS + 1)
    if len(data) > limits.MAX_LINE_CHARACTERS:
        raise InputError(f"the file is larger than the limit of {limits.MAX_LINE_CHARACTERS:,} bytes")
    encoding = _encoding_of(data, encoding)
    try:
        whole = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1:,} is not valid {encoding.upper()}: if this is text, save it as UTF-8 "
            "or give its --encoding, such as cp1252",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from None
    if "\0" in whole:
        raise InputError("this is not a text file: it holds null bytes")
    text = whole.removeprefix(_MARK)
    result = TextFile(text, format or ENDINGS.get(ending) or format_of(text), encoding, text != whole)
    if result.encode(text) != data:
        raise InputError(f"it cannot be written back byte for byte as {encoding}: save it as UTF-8")
    return result


def format_of(text: str) -> str:
    """The format of a text whose name says nothing."""
    if _SUBTITLES.match(text):
        return "webvtt"
    if _PAGE.match(text):
        return "html"
    return "transcript" if is_transcript(text) else "text"


def _encoding_of(data: bytes, given: str | None) -> str:
    """A codec that keeps the byte-order mark as a character, and so writes it back as it was."""
    found = json.detect_encoding(data)
    if found in ("utf-16", "utf-32"):
        return found + ("-le" if data.startswith(b"\xff") else "-be")
    return given if given and found == "utf-8" else found.removesuffix("-sig")

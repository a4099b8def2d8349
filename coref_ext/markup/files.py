"""A file of prose: its text and format, and how to spell another text as the file spells its own."""

import re
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

import chardet

from coref_ext.common import limits
from coref_ext.errors import InputError
from coref_ext.markup.reading import ENDINGS
from coref_ext.markup.subtitles import is_subtitles
from coref_ext.markup.transcript import is_transcript
from coref_ext.text.lang.word_lists import word_set

_MARK = "\ufeff"
_OPENING = 100_000  # characters that show whether people take turns; a whole book would take seconds
# Unicode's, Windows' and the web's. Each rarer one would be taken for Western text now and then, in a short file.
_ENCODINGS = word_set(
    """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255
    cp1256 cp1257 cp1258 cp874 cp932 cp949 gb18030 big5 euc-jp koi8-r iso8859-1 iso8859-2"""
)
_PAGE = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
_PART_OF_PAGE = re.compile(r"\s*<(?:p|div|h[1-6]|article|section|main|table|[ou]l|blockquote)(?:>|\s+[\w-]+=)", re.I)
_MARKDOWN_LINE = re.compile(r"^(?:```|~~~|#+ )", re.MULTILINE)
_MARKDOWN_OPENING = re.compile(r"""\s*(?:---\s*\n[a-z]\w*:|import [^\n'"]{1,200} from ['"])""")  # front matter, MDX


class TextFile(NamedTuple):
    """A file's text, and what is needed to save an edited one in the same way."""

    text: str  # without its byte-order mark, and with its own line endings
    format: str
    encoding: str
    has_mark: bool

    def encode(self, text: str) -> bytes:
        """`text` as this file would hold it. A character that its encoding lacks becomes a character reference."""
        return (_MARK * self.has_mark + text).encode(self.encoding, "xmlcharrefreplace")


def check_encoding(encoding: str | None) -> None:
    """Refuses a name that is no encoding of text."""
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {encoding!r}: give one such as cp1252 or latin-1") from None


def read_file(file: BinaryIO, name: str = "", format: str | None = None, encoding: str | None = None) -> TextFile:
    """Decodes a file. `name`'s ending gives the format. `encoding` is for a file that is not Unicode."""
    ending = PurePath(name).suffix.lower()
    if format is None and ending and ending not in ENDINGS:
        raise InputError(f"{ending} is not among the endings {' '.join(ENDINGS)}: if this is text, give its --format")
    data = file.read(limits.MAX_LINE_CHARACTERS + 1)
    if len(data) > limits.MAX_LINE_CHARACTERS:
        raise InputError(f"the file is larger than the limit of {limits.MAX_LINE_CHARACTERS:,} bytes")
    encoding = encoding_of(data, encoding)
    if "\0" in data.decode(encoding, "ignore"):
        raise InputError("this is not a text file: it holds null bytes")
    try:
        whole = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1:,} is not valid {encoding.upper()}: if this is text, save it as UTF-8 "
            "or give its --encoding, such as cp1252",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from None
    text = whole.removeprefix(_MARK)
    result = TextFile(text, format or ENDINGS.get(ending) or format_of(text), encoding, text != whole)
    if result.encode(text) != data:
        raise InputError(f"it cannot be written back byte for byte as {encoding}: save it as UTF-8")
    return result


def format_of(text: str) -> str:
    """The format of a text whose name says nothing."""
    if is_subtitles(text):
        return "webvtt"
    if _PAGE.match(text):
        return "html"
    if _PART_OF_PAGE.match(text):  # many a README opens with one
        return "html" if text.rstrip().endswith(">") and not _MARKDOWN_LINE.search(text) else "markdown"
    if _MARKDOWN_OPENING.match(text):
        return "markdown"
    return "transcript" if is_transcript(text[:_OPENING]) else "text"


def encoding_of(data: bytes, given: str | None) -> str:
    """A codec that keeps the byte-order mark as a character, and so writes it back as it was."""
    if data.isascii() and b"\0" not in data:  # it fits them all, and any name may be written into it
        return given or "utf-8"
    # Mac Roman only where a page declares it: "Anna’s" from Windows passes for its "Annaís".
    allowed = _ENCODINGS | {"mac-roman"} if re.search(rb"(?i)charset=\W?macintosh", data) else _ENCODINGS
    guess = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=allowed, prefer_superset=True, compat_names=False
    )
    found = (guess["encoding"] or "utf-8").removesuffix("-sig")  # it names none for binary data
    if found in ("utf-16", "utf-32"):
        return found + ("-le" if data.startswith(b"\xff") else "-be")
    return given if given and not found.startswith("utf") else found

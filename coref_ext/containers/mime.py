"""Where the bodies of a message lie in its bytes, and their text.

The email package reads the headers. It keeps no offsets, and respells what it writes, so the parts are found here.
"""

import base64
import binascii
import io
import re
from collections.abc import Iterator
from email import policy
from email.message import Message
from email.parser import BytesHeaderParser
from typing import NamedTuple

from coref_ext.errors import InputError
from coref_ext.markup.files import TextFile, check_encoding, read_file
from coref_ext.markup.mail import writer_in

FIELD = re.compile(rb"[!-9;-~]+:")
_HEADERS = re.compile(rb"(?:(?:[!-9;-~]+[ \t]?:|[ \t])[^\n]*(?:\n|\Z))*+")
_BLANK_LINE = re.compile(rb"(?:\r?\n)?")
_MOST_NESTING = 50
_LONGEST_LINE = 998  # bytes, by RFC 5322
_LONGEST_FIELD = 2000  # characters of a sender that are read


class Body(NamedTuple):
    """A plain or HTML part that is not an attachment. Its offsets are into the message."""

    headers: Message
    start: int  # of its headers
    middle: int  # where they end
    opening: int  # of its content
    end: int
    writer: str | None
    is_copy: bool = False
    is_signed: bool = False

    @property
    def format(self) -> str:
        """The name of its format in `markup`."""
        return "html" if self.headers.get_content_subtype() == "html" else "text"

    @property
    def transfer(self) -> str:
        """Its Content-Transfer-Encoding."""
        return _transfer(self.headers)


def bodies(message: bytes, start: int = 0) -> list[Body]:
    """In order, with those of messages that it forwards inline. Its headers begin at `start`."""
    if not FIELD.match(message, start):
        raise InputError("this is not mail: it does not open with headers such as From:")
    return list(_bodies(message, start, len(message), None, 0))


def _bodies(
    message: bytes, start: int, end: int, writer: str | None, depth: int, is_new: bool = True
) -> Iterator[Body]:
    if depth > _MOST_NESTING:
        raise InputError(f"its parts are nested deeper than the limit of {_MOST_NESTING}")
    middle = _end_of(_HEADERS, message, start, end)
    opening = _end_of(_BLANK_LINE, message, middle, end)
    headers = BytesHeaderParser().parsebytes(message[start:middle])
    writer, type = _sender(headers) if is_new else writer, headers.get_content_type()
    if depth and headers.get_content_disposition() == "attachment":
        return
    if type == "multipart/encrypted" or type.endswith("pkcs7-mime"):
        raise InputError("it is encrypted: save a decrypted copy")
    if type in ("text/plain", "text/html"):
        if is_new or not headers.get_filename():
            yield Body(headers, start, middle, opening, end, writer)
    elif type == "message/rfc822" and _transfer(headers) not in ("base64", "quoted-printable"):
        yield from _bodies(message, opening, end, None, depth + 1)
    elif type.startswith("multipart/"):
        is_said, is_signed = False, type == "multipart/signed"
        for left, right in _parts(message, headers, opening, end):
            own = list(_bodies(message, left, right, writer, depth + 1, is_new=False))
            for body in own:
                yield body._replace(is_copy=is_said or body.is_copy, is_signed=is_signed or body.is_signed)
            is_said |= bool(own) and type == "multipart/alternative"


def _parts(message: bytes, headers: Message, start: int, end: int) -> Iterator[tuple[int, int]]:
    boundary = re.escape((headers.get_boundary() or "").encode("utf-8", "surrogateescape"))
    opened = None
    for line in re.compile(rb"(?m)^--" + boundary + rb"(--)?[ \t]*(?:\r?\n|\Z)").finditer(message, start, end):
        if opened is not None:  # the line break before a boundary is the boundary's
            yield opened, max(opened, line.start() - 1 - message.endswith(b"\r\n", 0, line.start()))
        if line[1]:
            return
        opened = line.end()
    raise InputError("it is damaged or cut short: the line that ends its parts is missing")


def _end_of(pattern: re.Pattern[bytes], message: bytes, start: int, end: int) -> int:
    found = pattern.match(message, start, end)
    return found.end() if found else start


def _transfer(headers: Message) -> str:
    return str(headers.get("content-transfer-encoding", "7bit")).strip().lower()


def _sender(headers: Message) -> str | None:
    written = next((value for name, value in headers.raw_items() if name.lower() == "from"), "")[:_LONGEST_FIELD]
    # Read as free text, since the parser of addresses fails on many that people send.
    sender = str(policy.default.header_fetch_parse("comments", written))
    if old_style := re.fullmatch(r"\s*\S+(?:@| at )\S+\s*\((.+)\)\s*", sender):  # "ann@example.com (Ann Lee)"
        sender = old_style[1]
    return None if "\ufffd" in sender else writer_in(sender.replace("\\", ""))


def decoded(message: bytes, body: Body, is_boxed: bool, encoding: str | None) -> TextFile:
    """The body's text. A charset that is missing or wrong gives way to `encoding`, or to a guess."""
    content = message[body.opening : body.end]
    if is_boxed:  # a mailbox marks each line that would pass for a message's start
        content = re.sub(rb"(?m)^>From ", b"From ", content)
    if body.transfer == "quoted-printable":
        content = binascii.a2b_qp(content)
    elif body.transfer == "base64":
        try:
            content = b"".join(
                base64.b64decode(stretch + b"=" * (-len(stretch) % 4), validate=True)
                for stretch in b"".join(content.split()).split(b"=")
            )
        except binascii.Error:
            raise InputError("its base64 is damaged") from None
    elif body.transfer not in ("7bit", "8bit", "binary", ""):
        raise InputError(f"its transfer encoding, {body.transfer[:40]!r}, is unknown")
    charset = body.headers.get_content_charset("us-ascii")
    if not content.isascii():  # as in a browser, Latin-1 and ASCII stand for their usual supersets
        charset = {"iso-8859-1": "cp1252", "us-ascii": encoding}.get(charset, charset) or ""
    try:
        check_encoding(charset)
        return read_file(io.BytesIO(content), format=body.format, encoding=charset or None)
    except InputError:
        return read_file(io.BytesIO(content), format=body.format, encoding=encoding)


def encoded(message: bytes, body: Body, is_boxed: bool, file: TextFile, text: str) -> bytes:
    """The part, from its headers on, with `text` for its content.

    Its headers stay, unless its charset or transfer encoding cannot hold a name, such as a sender's.
    """
    headers, before = message[body.start : body.middle], message[body.opening : body.end]
    newline = b"\r\n" if b"\r\n" in message[: message.find(b"\n") + 1] else b"\n"
    content, transfer, changes = file.encode(text), body.transfer, {}
    if body.format == "text" and content.decode(file.encoding).removeprefix("\ufeff") != text:
        content = text.encode()
        changes["Content-Type"] = _in_utf8(body.headers)
    if transfer not in ("base64", "quoted-printable", "binary"):
        needs_eight = transfer != "8bit" and before.isascii() and not content.isascii()
        if needs_eight or _longest_line(before) <= _LONGEST_LINE < _longest_line(content):
            transfer = changes["Content-Transfer-Encoding"] = "quoted-printable"
    if changes and "from" in body.headers and "mime-version" not in body.headers:
        changes["MIME-Version"] = "1.0"
    for name, value in changes.items():
        headers = with_header(headers, name, value, newline)
    if transfer == "base64":
        content = base64.encodebytes(content).rstrip().replace(b"\n", newline) + before[len(before.rstrip()) :]
    elif transfer == "quoted-printable":
        lines = (binascii.b2a_qp(line, istext=False) for line in content.split(newline))
        content = newline.join(re.sub(rb"=\r?\n", b"=" + newline, line) for line in lines)
        content = re.sub(rb"(?m)^From ", b"=46rom=" + newline + b" ", content) if is_boxed else content
        content += (b"=" + newline) * (before.endswith(b"\n") and not content.endswith(b"\n"))
    elif is_boxed:
        content = re.sub(rb"(?m)^From ", b">From ", content)
    return headers + (message[body.middle : body.opening] or newline * bool(changes)) + content


def with_header(headers: bytes, name: str, value: str, newline: bytes) -> bytes:
    """The headers with one replaced in its place, or else added."""
    line = f"{name}: {value}".encode("utf-8", "surrogateescape") + newline
    changed, count = re.subn(rb"(?im)^" + name.encode() + rb":.*\n(?:[ \t].*\n)*", lambda _: line, headers, count=1)
    return changed if count else headers + line


def _in_utf8(headers: Message) -> str:
    copy = Message()
    copy["Content-Type"] = " ".join(str(headers.get("content-type", "text/plain")).split())
    copy.set_param("charset", "utf-8")
    return str(copy["Content-Type"])


def _longest_line(content: bytes) -> int:
    return max(map(len, content.splitlines()), default=0)

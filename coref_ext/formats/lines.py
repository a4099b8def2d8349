"""Bytes to lines, however the file was saved: gzip, a byte-order mark, UTF-16, any line ending."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from coref_ext.common import limits
from coref_ext.errors import InputError
from coref_ext.markup.files import read_file

ReadBytes = Callable[[int], bytes]

_CHUNK = 1 << 16
_GZIP = b"\x1f\x8b"
_OTHER_PACKINGS = {b"PK\x03\x04": "zip", b"BZh9": "bzip2", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
_ADVICE = "save the file as UTF-8"
# No decoder yields a lone surrogate, so one can stand for the bytes that it could not decode.
_UNDECODABLE = "\udcff"
_MARK_UNDECODABLE = "coref_ext.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: (_UNDECODABLE, error.end))


class Line(NamedTuple):
    """A line without its ending, counted from 1. Where `error` says why it is unusable, `text` is empty."""

    number: int
    text: str
    error: str | None = None


def source_name(path: str | os.PathLike[str]) -> str:
    """How a message names this path."""
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_lines(path: str | os.PathLike[str]) -> Iterator[Iterator[Line]]:
    """Open `path` at once ("-" is standard input) and stream its lines, the blank ones too."""
    source = source_name(path)
    with ExitStack() as stack:
        with _reading(source):
            file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            if path != "-" and file.seekable():
                _check_packing(file)
        yield _lines(file.read1, source)


def read_whole(path: Path) -> str:
    """A text with its own line endings, since offsets count them."""
    with _reading(os.fspath(path)), path.open("rb") as file:
        return read_file(file, format="text").text


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except GeneratorExit:  # at exit, the names below may be gone
        raise
    except InputError as error:
        raise InputError(error.cause, source) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})", source) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", source) from None


class _Stream(io.RawIOBase):
    """A byte stream whose `head` can be looked at first, even on a pipe."""

    def __init__(self, read: ReadBytes) -> None:
        self._read = read
        self.head = b""
        while len(self.head) < 4 and (more := read(_CHUNK)):
            self.head += more
        self._waiting = self.head
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._waiting or self._read(len(buffer))
        size = min(len(data), len(buffer))
        buffer[:size], self._waiting = data[:size], data[size:]
        self.bytes_read += size
        return size


def _unpacked(read: ReadBytes) -> _Stream:
    packed = _Stream(read)
    if packing := _OTHER_PACKINGS.get(packed.head[:4]):
        raise InputError(f"this is a {packing} file: unpack it first (only gzip is read as it is)")
    if not packed.head.startswith(_GZIP):
        return packed
    file = gzip.GzipFile(fileobj=io.BufferedReader(packed))
    size = 0

    def read_within_limit(wanted: int) -> bytes:
        nonlocal size
        data = file.read1(wanted)
        size += len(data)
        if size > max(limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * packed.bytes_read):
            raise InputError(
                f"it unpacks to over {limits.MAX_UNPACKED_BYTES:,} bytes and over {limits.MAX_UNPACKED_RATIO} times "
                "its own size, which is the limit: if that is right, unpack it first"
            )
        return data

    return _Stream(read_within_limit)


def _check_packing(file: io.BufferedReader) -> None:
    """Refuse a damaged or oversized gzip file before any work is spent on its lines."""
    packed = file.peek(2).startswith(_GZIP)
    stream = _unpacked(file.read1)
    while packed and stream.read(_CHUNK):
        pass
    file.seek(0)


def _lines(read: ReadBytes, source: str) -> Iterator[Line]:
    with _reading(source):
        stream = _unpacked(read)
        encoding = json.detect_encoding(stream.head).removesuffix("-sig")
        head = stream.head.decode(encoding, "ignore")
        # Not universal newlines, which would wait on a pipe after "\r", and read "\r\r\n" as a sentence's end.
        ending = "\r" if "\n" not in head and re.search("\r[^\r]", head) else "\n"
        reader = io.TextIOWrapper(io.BufferedReader(stream, _CHUNK), encoding, _MARK_UNDECODABLE, ending)
        longest = limits.MAX_LINE_CHARACTERS
        for number in count(1):
            whole = reader.readline(longest + len("\ufeff\r\n"))
            if not whole:
                return
            # Files that were joined end to end have a byte-order mark on later lines too.
            text = whole.rstrip("\r\n").removeprefix("\ufeff")
            if len(text) > longest:
                yield Line(number, "", f"the line is longer than the limit of {longest:,} characters")
                while whole and not whole.endswith(ending):
                    whole = reader.readline(_CHUNK)
            elif _UNDECODABLE in text:
                column = text.index(_UNDECODABLE) + 1
                yield Line(number, "", f"character {column} is not valid {encoding.upper()}: {_ADVICE}")
            else:
                yield Line(number, text)

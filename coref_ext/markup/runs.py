"""What every format's reader gives: runs of prose, made of pieces of the source."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

_LINE = re.compile(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)")
_UNIX_LINE = re.compile(r"(.*)\n?")  # several times as quick
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});?")
_LONGEST_CODE = 60  # characters that the word for a span of code shows


class Piece(NamedTuple):
    """A stretch of prose: `text` is how `source[start:end]` reads."""

    text: str
    start: int
    end: int
    is_code: bool = False  # one word, whatever it holds
    is_fixed: bool = False  # no edit may touch it

    @property
    def is_verbatim(self) -> bool:
        """Whether offsets into `text` are offsets into the source, as they are not for "&amp;"."""
        return len(self.text) == self.end - self.start

    def moved(self, shift: int) -> "Piece":
        """The same piece, `shift` characters later in the source."""
        return self._replace(start=self.start + shift, end=self.end + shift)


class Run(NamedTuple):
    """The prose of one block."""

    pieces: list[Piece]
    kind: str = "paragraph"  # or "heading", which is never edited, "item", "quote", "turn": see docs/reference/text.md
    speaker: str | None = None
    in_html: bool = False  # an HTML block of a Markdown text
    language: str | None = None  # what the markup declares for it, such as HTML's lang="es"
    depth: int = 0  # how many of HTML's block quotations it lies in

    def moved(self, shift: int) -> "Run":
        """The same run, `shift` characters later in the source."""
        return self._replace(pieces=[piece.moved(shift) for piece in self.pieces]) if shift else self


def verbatim(source: str, start: int, end: int) -> Piece:
    """A piece that reads as it is written."""
    return Piece(source[start:end], start, end)


def space(at: int) -> Piece:
    """A space that the source lacks, between two words that only markup or a line break parts."""
    return Piece(" ", at, at)


def code(content: str, start: int, end: int) -> Piece:
    """Inline code holds its place in the sentence as one word, in backticks, so that no rule takes it for English."""
    content = " ".join(content.split())
    shown = content if len(content) <= _LONGEST_CODE else content[:_LONGEST_CODE] + "…"
    return Piece(f"`{shown}`", start, end, is_code=True, is_fixed=True) if content else space(start)


def with_references(source: str, start: int, end: int) -> Iterator[Piece]:
    """Text in which "&amp;" reads as "&"."""
    for reference in _REFERENCE.finditer(source, start, end):
        if (character := unescape(reference[0])) != reference[0]:
            yield verbatim(source, start, reference.start())
            yield Piece(character, *reference.span())
            start = reference.end()
    yield verbatim(source, start, end)


def line_bounds(source: str) -> list[tuple[int, int]]:
    """The (start, end) of each line, without its ending."""
    lines = (_LINE if "\r" in source else _UNIX_LINE).finditer(source)
    return [line.span(1) for line in lines if line[0]]


def pieces_within(pieces: list[Piece], start: int, end: int) -> Iterator[Piece]:
    """The pieces of the characters from `start` up to `end` of their text."""
    at = 0
    for piece in pieces:
        left, right = max(start - at, 0), min(end - at, len(piece.text))
        at += len(piece.text)
        if left < right and not piece.is_code and piece.is_verbatim:
            yield piece._replace(text=piece.text[left:right], start=piece.start + left, end=piece.start + right)
        elif left == 0 < right:
            yield piece

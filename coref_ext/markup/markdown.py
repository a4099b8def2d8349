"""Markdown, as CommonMark with GitHub's tables. The parser gives only lines, so its text is found again in them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from coref_ext.markup import html, mdx
from coref_ext.markup.headings import is_heading
from coref_ext.markup.markdown_inline import PARSER, inline_pieces
from coref_ext.markup.runs import Piece, Run, line_bounds

_KINDS = {"heading": "heading", "th": "heading", "td": "cell", "list_item": "item", "blockquote": "quote"}
_FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?!\n)(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$", re.MULTILINE
)
# Jekyll's and Hugo's code blocks.
_HIGHLIGHT = re.compile(r"^ *\{(?:%|\{<) *highlight\b.*?(?:(?:end|/ ?)highlight[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_ALL_BOLD = re.compile(r"\*\*([^*]+)\*\*")


def read(source: str) -> Iterator[Run]:
    bounds = line_bounds(source)
    text = "\n".join(source[start:end] for start, end in bounds)
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    text = _HIGHLIGHT.sub(lambda block: "\n" * block[0].count("\n"), text)
    lines, parsed = mdx.masked_lines(text.replace("\0", "\ufffd"))
    starts = pairwise([*(start for start, _ in bounds), len(source)])
    masked = "".join(line.ljust(end - start) for line, (start, end) in zip(lines, starts, strict=False))
    for run in _runs("\n".join(parsed), _Finder(masked, bounds)):
        yield run._replace(pieces=[part for piece in run.pieces for part in mdx.unmasked(piece, masked)])


def _runs(text: str, finder: "_Finder") -> Iterator[Run]:
    env: dict[str, Any] = {}
    kinds = ["paragraph"]
    for before, token in pairwise([Token("start", "", 0), *PARSER.parse(text, env)]):
        if token.nesting > 0:
            kinds.append(_KINDS.get(token.type.removesuffix("_open"), kinds[-1]))
        elif token.nesting < 0:
            kinds.pop()
        elif token.type == "html_block":
            places = finder.places(token)
            for run in html.read(mdx.without_code_spans(token.content)):
                yield run._replace(pieces=_in_source(run.pieces, places), in_html=True)
        elif token.type == "inline" and token.content.strip():
            places = finder.cell_places(token) if before.tag in ("td", "th") else finder.places(token)
            bold = _ALL_BOLD.fullmatch(token.content)
            kind = "heading" if bold and kinds[-1] == "paragraph" and is_heading(bold[1], "") else kinds[-1]
            yield Run(_in_source(inline_pieces(token.content, env), places), kind)


class _Finder:
    """Finds a token's content in the source, as (place in the content, place in the source) for each stretch of it."""

    def __init__(self, source: str, bounds: list[tuple[int, int]]) -> None:
        self.source = source
        self.bounds = bounds
        self.done = 0

    def places(self, token: Token) -> list[tuple[int, int]]:
        """Each line of the content is the end of a line of the source, past any indent, bullet or ">"."""
        assert token.map is not None
        lines = iter(self.bounds[slice(*token.map)])
        places, at = [], 0
        for line in token.content.split("\n"):
            if text := line.strip():
                found = next(found for bounds in lines if (found := self.source.rfind(text, *bounds)) >= 0)
                places.append((at + len(line) - len(line.lstrip()), found))
            at += len(line) + 1
        return places

    def cell_places(self, token: Token) -> list[tuple[int, int]]:
        """Cells come in order, and have lost the backslash of each "\\|"."""
        assert token.map is not None
        start, end = self.bounds[token.map[0]]
        places, at = [], 0
        for part in re.split(r"(?=\|)", token.content):
            found = self.source.index(part, max(start, self.done), end)
            places.append((at, found))
            at, self.done = at + len(part), found + len(part)
        return places


def _in_source(pieces: Iterable[Piece], places: list[tuple[int, int]]) -> list[Piece]:
    def up_to(at: int) -> int:
        return bisect_right(places, at, key=lambda place: place[0])

    def place(at: int) -> int:
        start, found = places[max(0, up_to(at) - 1)]
        return found + max(0, at - start)

    moved = []
    for piece in pieces:
        text, start, end, *_ = piece
        if piece.is_code or len(text) != end - start or not text:
            moved.append(piece._replace(start=place(start), end=place(end - 1) + 1 if start < end else place(start)))
            continue
        for left, right in pairwise([start, *(at for at, _ in places[up_to(start) : up_to(end - 1)]), end]):
            own = text[left - start : right - start]
            moved.append(piece._replace(text=own, start=place(left), end=place(left) + len(own)))
    return moved

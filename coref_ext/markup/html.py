"""HTML, by the standard library's parser, which says where each of its events starts."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import accumulate

from coref_ext.markup.runs import Piece, Run, code, space, with_references
from coref_ext.text.word_classes import word_set

_CODE = word_set("code kbd samp var tt math")
_NOT_PROSE = word_set(
    "script style pre xmp listing textarea title template noscript iframe svg select nav button sup rt"
)
# How documentation generators and wikis mark the same, on a span or a div.
_CODE_CLASSES = word_set("pre code math literal")
_NOT_PROSE_CLASSES = word_set("sig highlight sourceCode programlisting headerlink mw-editsection")
_VOID = word_set("area base br col embed hr img input link meta source track wbr")
_INLINE = word_set(
    """a abbr acronym b bdi bdo big cite data del dfn em font i ins label mark nobr q rp ruby s small span strike strong
    sub time u wbr"""
)
_KINDS = {
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "dt", "th", "summary", "legend"], "heading"),
    **dict.fromkeys(["caption", "figcaption"], "caption"),
    "li": "item",
    "td": "cell",
    "blockquote": "quote",
    "address": "signature",
}
# These end what is open inside them, whose own end tags may be left out.
_CONTAINERS = word_set("ul ol dl table")
_DEEPEST = 100
_SPACES = re.compile(r"\s")


def read(source: str) -> Iterator[Run]:
    parser = _ProseParser(source)
    # Never closed: a tag or a comment that is still open at the end holds no prose.
    parser.feed(source + "\n")
    parser.end_text(min(parser.place(), len(source)))
    parser.end_run()
    return iter(parser.runs)


class _ProseParser(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = source
        self.runs: list[Run] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._pieces: list[Piece] = []
        self._text_start: int | None = None
        self._open: list[str] = []  # of the elements that give a block its kind, and their containers
        self._skipped, self._depth = "", 0  # the element that is being passed over
        self._code: tuple[int, list[str]] | None = None  # its start and text, where it is inline code
        self._after_break = False

    def place(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def end_text(self, end: int) -> None:
        if self._text_start is not None:
            for piece in with_references(self.source, self._text_start, max(self._text_start, end)):
                self._pieces.append(piece._replace(text=_SPACES.sub(" ", piece.text)))
        self._text_start = None

    def end_run(self) -> None:
        if self._pieces:
            self.runs.append(Run(self._pieces, _KINDS.get(self._open[-1] if self._open else "", "paragraph")))
        self._pieces = []

    def handle_data(self, data: str) -> None:
        if self._code is not None:
            self._code[1].append(data)
        elif not self._depth and self._text_start is None:
            self._text_start = self.place()
        self._after_break = self._after_break and data.isspace()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.end_text(start := self.place())
        if self._depth:
            self._depth += tag == self._skipped
            return
        given = dict(attrs)
        classes = (given.get("class") or "").split()
        is_marked = tag in ("span", "div", "dt", "a") and (
            given.get("role") == "navigation" or not _NOT_PROSE_CLASSES.isdisjoint(classes)
        )
        is_code = tag in _CODE or (tag in ("span", "div") and not _CODE_CLASSES.isdisjoint(classes))
        if is_code or is_marked or tag in _NOT_PROSE:
            self._skipped, self._depth = tag, 1
            self._code = (start, []) if is_code and tag != "div" else None
            if tag in ("pre", "div", "dt", "nav"):
                self.end_run()
        elif tag in ("img", "input") or (tag == "br" and not self._after_break):
            self._pieces.append(Piece("\n", start, start) if tag == "br" else space(start))
            self._after_break = tag == "br"
        elif tag not in _INLINE:
            self.end_run()
            if self._open and {self._open[-1], tag} <= {"li", "dt", "dd", "td", "th"}:
                self._open.pop()
            if (tag in _KINDS or tag in _CONTAINERS or tag == "dd") and len(self._open) < _DEEPEST:
                self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self.end_text(start := self.place())
        if self._depth:
            self._depth -= tag == self._skipped
            if not self._depth and self._code is not None:
                end = self.source.find(">", start) + 1
                self._pieces.append(code("".join(self._code[1]), self._code[0], end))
                self._code = None
        elif tag not in _INLINE and tag not in _VOID:
            self.end_run()
            if tag in self._open:
                while self._open.pop() != tag:
                    pass

    def _pass_over(self, _: str) -> None:
        self.end_text(self.place())

    handle_comment = handle_decl = handle_pi = unknown_decl = _pass_over  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers read "<![…>". The base class raises on a keyword that it does not know."""
        return self.parse_bogus_comment(i)

"""HTML, by turbohtml. Its tokens say where text stands, and its tree says where the standard closes each element."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Comment, Element, Node, Token, TokenType, parse, tokenize

from coref_ext.markup.runs import Piece, Run, code, space, with_references
from coref_ext.markup.transcript import without_mail_headers
from coref_ext.text.lang.word_lists import word_set

_CODE = word_set("code kbd samp var tt math mml:math m:math m:omath")
_NOT_PROSE = word_set("pre listing template svg select nav button sup rt rp xml")
# How documentation generators and wikis mark the same, on a span, a div or a link.
_CODE_CLASSES = word_set("pre code math literal")
_NOT_PROSE_CLASSES = word_set("sourceCode programlisting headerlink mw-editsection")
_INLINE = _CODE | word_set(
    """a abbr acronym b bdi bdo big br button cite data del dfn em font i iframe img input ins label mark nobr noscript
    q rb rp rt ruby s script select small span strike strong style sub sup svg template textarea time u wbr"""
)
_KINDS = {
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "dt", "th", "summary", "legend"], "heading"),
    **dict.fromkeys(["caption", "figcaption"], "caption"),
    **dict.fromkeys(["ul", "ol", "dl", "dd", "table"], "paragraph"),
    "li": "item",
    "td": "cell",
    "blockquote": "quote",
    "address": "signature",
}
# Read as spaces: XHTML's <script/>, which would take in the rest of the page, Word's bullets and marks of footnotes,
# and white space itself, so that the page is one line and a token's column is its offset.
_BLANK = re.compile(
    r"<(?:script|style|title|textarea|iframe)\b[^<>]*/>|</>|[^\S ]|\ufeff"
    r"|<!(?:--)?\[if !support\w+\](?:(?!\[if ).){0,2000}?\[endif\](?:--)?>",
    re.IGNORECASE | re.DOTALL,
)


class _Place(NamedTuple):
    """What is in force after a token."""

    element: Element | None = None
    kind: str = "paragraph"
    language: str | None = None
    depth: int = 0


def read(source: str) -> Iterator[Run]:
    """The blocks of prose, without scripts, navigation, blocks of code and the headers of mail."""
    return without_mail_headers(source, blocks(source))


def blocks(source: str) -> Iterator[Run]:
    """The same, with the headers of mail."""
    page = _Page(source)
    texts: list[tuple[Piece, _Place]] = []
    after_break, index = False, 0
    while index < len(page.tokens):
        token, place = page.tokens[index], page.places.get(index)
        start, last = token.col, index
        is_opening = token.type is TokenType.START_TAG
        if _is_block(token) or (token.tag == "br" and after_break):
            yield from _run(texts)
            texts = []
        if place is None:  # in a script, a style or a title
            pass
        elif token.type is TokenType.TEXT:
            texts += [(piece, place) for piece in page.text(token)]
            after_break = after_break and (token.data or "").isspace()
        elif is_opening and (role := _role(token)):
            last = page.last_of(index)
            if role == "code" and not _is_block(token):
                texts.append((page.code(index, last), place))
        elif token.tag in ("br", "img", "input"):
            after_break = token.tag == "br"
            texts.append((Piece("\n", start, start) if after_break else space(start), place))
        index = last + 1
    yield from _run(texts)


def escape(source: str, start: int, end: int, replacement: str) -> str:
    """`replacement` with character references. A page that is all ASCII may be served in any encoding, and stays so."""
    escaped = html.escape(replacement, quote=False)
    return escaped.encode("ascii", "xmlcharrefreplace").decode() if source.isascii() else escaped


class _Page:
    def __init__(self, source: str) -> None:
        self.source = _BLANK.sub(lambda blank: " " * len(blank[0]), source)
        as_written = self.source.replace("&", "_").replace("<![", "<!_")  # no reference or CDATA shortens a text
        self.tokens = list(tokenize(as_written, capture_source=True))
        self.places = dict(_places(self.tokens))
        self.end_tags = dict(_pairs(self.tokens))

    def text(self, token: Token) -> Iterator[Piece]:
        for piece in with_references(self.source, token.col, _end(token)):
            yield piece._replace(text=" " * len(piece.text)) if piece.text.isspace() else piece

    def code(self, first: int, last: int) -> Piece:
        texts = (token for token in self.tokens[first : last + 1] if token.type is TokenType.TEXT)
        content = "".join(piece.text for token in texts for piece in self.text(token))
        closing = last + (self.end_tags.get(first) == last + 1)
        return code(content, self.tokens[first].col, _end(self.tokens[closing]))

    def last_of(self, first: int) -> int:
        """The last token inside the element that the token `first` opens."""
        token, element = self.tokens[first], self.places[first].element
        # The tree lacks an element that is nested too deep, and has one for each block that <code> or <tt> covers.
        if token.self_closing or element is None or element.tag != token.tag:
            return self.end_tags.get(first, first + 1) - 1
        if token.tag in ("code", "tt") and first in self.end_tags:
            return self.end_tags[first] - 1
        inside: Iterator[int] = (int(node.data) for node in element.descendants if isinstance(node, Comment))
        if not _is_block(token) and first not in self.end_tags:  # left open, it ends with its block
            inside = takewhile(lambda index: not _is_block(self.tokens[index]), inside)
        return max(inside, default=first)


def _places(tokens: list[Token]) -> Iterator[tuple[int, _Place]]:
    """The tree's texts have no offsets. So the tags alone are parsed, with a numbered comment for each token."""
    tags = "".join(f"{_markup(token)}<!--{index}-->" for index, token in enumerate(tokens))
    waiting: list[tuple[Node, _Place]] = [(parse(tags, scripting=True, allow_declarative_shadow_roots=False), _Place())]
    while waiting:
        node, place = waiting.pop()
        if isinstance(node, Comment):
            yield int(node.data), place
        elif isinstance(node, Element):
            language = node.attr("lang", node.attr("xml:lang", place.language))
            depth = place.depth + (node.tag == "blockquote")
            place = _Place(node, _KINDS.get(node.tag, place.kind), language or None, depth)
        waiting += [(child, place) for child in node.children]


def _markup(token: Token) -> str:
    if not token.tag:
        return ""
    return (token.source or "") + f"</{token.tag}>" * token.self_closing


def _pairs(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The index of each start tag that has an end tag, and that of the end tag."""
    opened = defaultdict(list)
    for index, token in enumerate(tokens):
        if token.type is TokenType.START_TAG and not token.self_closing:
            opened[token.tag].append(index)
        elif token.type is TokenType.END_TAG and opened[token.tag]:
            yield opened[token.tag].pop(), index


def _end(token: Token) -> int:
    return token.col + len(token.source or token.data or "")


def _is_block(token: Token) -> bool:
    """Word's own tags, such as <o:p> and <st1:place>, stand inside sentences."""
    return token.tag is not None and token.tag not in _INLINE and ":" not in token.tag


def _role(token: Token) -> str | None:
    """Whether a start tag opens "code", or something else that is "hidden" from the prose."""
    given = dict(token.attrs or [])
    classes = given.get("class", "").split()
    if token.tag in _CODE or (token.tag in ("span", "div") and not _CODE_CLASSES.isdisjoint(classes)):
        return "code"
    is_marked = given.get("role") == "navigation" or not _NOT_PROSE_CLASSES.isdisjoint(classes)
    is_signature = token.tag == "dt" and "sig" in classes  # of a function, by Sphinx
    is_hidden = token.tag in _NOT_PROSE or is_signature or (is_marked and token.tag in ("span", "div", "a"))
    return "hidden" if is_hidden else None


def _run(texts: list[tuple[Piece, _Place]]) -> Iterator[Run]:
    """A block has the language of most of its text. A phrase that is marked as another is not edited."""
    sizes: Counter[str | None] = Counter()
    for piece, place in texts:
        sizes[place.language] += len(piece.text.strip())
    if sizes.total():
        language = max(sizes, key=sizes.__getitem__)
        pieces = [
            piece._replace(is_fixed=True) if _primary(place.language) != _primary(language) else piece
            for piece, place in texts
        ]
        yield Run(pieces, texts[0][1].kind, language=language, depth=texts[0][1].depth)


def _primary(language: str | None) -> str:
    """The language without its region. What is not marked counts as English."""
    return re.split("[-_]", language or "en")[0].lower()

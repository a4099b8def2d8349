"""Markdown, as CommonMark with GitHub's tables.

The parser gives no offsets. A block comes with its lines, so its text is found again in them. Inside a block, each of
the parser's rules is wrapped to record what it has consumed.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from coref_ext.markup import html, mdx
from coref_ext.markup.headings import is_heading
from coref_ext.markup.runs import Piece, Run, code, line_bounds, space, verbatim
from coref_ext.markup.transcript import with_turns, without_mail_headers

# An underscore inside a word, and an ampersand that opens no character reference, are text as they stand.
_MARKDOWN_INLINE = re.compile(r"[\\`*\[\]{}<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;|#?\w*$)|\$(?=.*\$)")
_MARKDOWN_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|\d+$|(?=[#>+=-]))")
_LINE_OPENING = re.compile(r"(?:^|[\r\n])(?:[ \t>*+-]|\d+[.)])*\Z")
_LOOK_BACK = 80  # characters, for the start of the line
_KINDS = {"heading": "heading", "th": "heading", "td": "cell", "list_item": "item", "blockquote": "quote"}
_FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?!\n)(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$", re.MULTILINE
)
# Jekyll's and Hugo's code blocks.
_HIGHLIGHT = re.compile(r"^ *\{(?:%|\{<) *highlight\b.*?(?:(?:end|/ ?)highlight[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_ALL_BOLD = re.compile(r"\*\*([^*]+)\*\*")
Rule = Callable[[StateInline, bool], bool]
# A piece, and the token of a delimiter such as "*", which is text only if it turns out to pair with no other.
Recorded = tuple[Piece, Token | None]

# What common extensions add, and CommonMark would take for prose.
_EXTENSION = re.compile(
    r"<(?P<tag>code|kbd|samp|var|tt)\b[^<>]*>(?P<code>.{0,2000}?)</(?P=tag)>"
    r"|(?P<formula>\$\$[^$]+\$\$|\$(?=[^\s\d])[^$\n]{0,200}[^\s$]\$(?!\w))"
    # A wiki link reads as its label, or else as its page's name: [[Folder/Page#Heading|label]].
    r"|!\[\[[^\[\]]+\]\]|\[\[(?:[^\[\]|]*+\|(?P<label>[^\[\]]+)|(?:[^\[\]|#]*/)?+#?(?P<page>[^\[\]|#]++)[^\[\]]*+)\]\](?!\()"
    r"|<(?P<hidden>script|style|pre|sup)\b.{0,2000}?</(?P=hidden)>"
    r"|\{%[^{}]*%\}|\{[#:.][^{}]*\}|\{[\w:]+\}(?=`)"
    r"|\[\^[^\s\[\]]+\]:?|\[![A-Z]+\]|^\[[ xX]\](?= )|(?<![^\n]):{3,}.*?(?=\n|$)",
    re.DOTALL,
)
_PARTS_WORDS = re.compile(r"</?(?:br|img|hr|p|div|li|td)\b", re.IGNORECASE)


def read(source: str) -> Iterator[Run]:
    """The blocks of prose, with speakers where a section is a transcript."""
    return with_turns(source, without_mail_headers(source, _blocks(source)))


def escape(source: str, start: int, end: int, replacement: str) -> str:
    """`replacement` with a backslash before whatever would be markup at this place."""
    escaped = _MARKDOWN_INLINE.sub(r"\\\g<0>", replacement)
    if escaped.endswith("!") and source.startswith("[", end):  # it would make the link an image
        escaped = escaped[:-1] + "\\!"
    opening = _MARKDOWN_BLOCK.match(escaped)
    if opening and _LINE_OPENING.search(source[max(0, start - _LOOK_BACK) : start]):
        if opening.end() < len(escaped):
            return f"{opening[0]}\\{escaped[opening.end() :]}"
        if source.startswith((".", ")"), end):  # "1984." would open a list
            return f"{escaped[:-1]}&#{ord(escaped[-1])};"
    return escaped


def _blocks(source: str) -> Iterator[Run]:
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
    for before, token in pairwise([Token("start", "", 0), *_PARSER.parse(text, env)]):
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
            yield Run(_in_source(_inline_pieces(token.content, env), places), kind)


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
        if piece.is_code or not piece.is_verbatim or not text:
            moved.append(piece._replace(start=place(start), end=place(end - 1) + 1 if start < end else place(start)))
            continue
        for left, right in pairwise([start, *(at for at, _ in places[up_to(start) : up_to(end - 1)]), end]):
            own = text[left - start : right - start]
            moved.append(piece._replace(text=own, start=place(left), end=place(left) + len(own)))
    return moved


def _inline_pieces(content: str, env: dict[str, Any]) -> list[Piece]:
    """The pieces of a block's content, with offsets into that."""
    tokens: list[Token] = []
    recorded: list[Recorded] = []
    _PARSER.inline.parse(content, _PARSER, {**env, "recording": (tokens, recorded)}, tokens)
    return [piece for piece, token in recorded if token is None or (token.type == "text" and token.content)]


def _extension(state: StateInline, silent: bool) -> bool:
    found = _EXTENSION.match(state.src, state.pos, state.posMax)
    if found and not (silent and found[0][0] == "["):
        state.pos = found.end()
        return True
    return False


def _any_character(state: StateInline, silent: bool) -> bool:
    state.pos += not silent
    return not silent


def _recording(name: str, rule: Rule) -> Rule:
    def recording_rule(state: StateInline, silent: bool) -> bool:
        tokens, recorded = state.env["recording"]
        start, count = state.pos, len(recorded)
        if not rule(state, silent):
            return False
        if not silent and state.tokens is tokens:  # an image's description is parsed apart, and is no prose
            recorded += _taken(name, state, start)
            if name == "link" and state.src[state.pos - 1] == "]":  # its text may be the key to its address
                recorded[count:] = [(piece._replace(is_fixed=True), token) for piece, token in recorded[count:]]
        return True

    return recording_rule


def _taken(name: str, state: StateInline, start: int) -> Iterator[Recorded]:
    """How the text reads that the rule `name` has just passed."""
    source, end = state.src, state.pos
    if name in ("emphasis", "strikethrough"):
        delimiters: list[Recorded] = []
        for token in reversed(state.tokens):
            delimiters.append((verbatim(source, end - len(token.content), end), token))
            if (end := end - len(token.content)) <= start:
                break
        yield from reversed(delimiters)
    elif (piece := _piece(name, state, start)) is not None:
        yield piece, None


def _piece(name: str, state: StateInline, start: int) -> Piece | None:
    source, end = state.src, state.pos
    taken = source[start:end]
    match name:
        case "newline" | "image":
            return space(start)
        case "escape" | "entity":
            return Piece(state.tokens[-1].content, start, end) if "\n" not in taken else space(start)
        case "backticks" if taken.strip("`"):
            return code(state.tokens[-1].content, start, end)
        case "autolink":
            return code(taken[1:-1], start, end)
        case "extension":
            found = _EXTENSION.match(source, start, end)
            if found and found.lastgroup in ("label", "page"):
                return verbatim(source, *found.span(found.lastgroup))._replace(is_fixed=True)
            return code(found["code"] or found["formula"] or "", start, end) if found else None
        case "html_inline":
            return space(start) if _PARTS_WORDS.match(taken) else None
        case "link":  # its text has been recorded by the other rules
            return None
    return verbatim(source, start, end)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).enable(["table", "strikethrough"])
    parser.disable(["inline", "text_join", "fragments_join"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    rules: dict[str, Rule] = {
        "text": rules_inline.text,
        "newline": rules_inline.newline,
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "html_inline": rules_inline.html_inline,
        "entity": rules_inline.entity,
    }
    for name, rule in rules.items():
        parser.inline.ruler.at(name, _recording(name, rule))
    parser.inline.ruler.before("link", "extension", _recording("extension", _extension))
    parser.inline.ruler.push("character", _recording("character", _any_character))
    return parser


_PARSER = _parser()

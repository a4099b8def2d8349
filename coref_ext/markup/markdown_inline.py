"""The prose inside a Markdown block. Tokens have no positions, so each of the parser's rules notes what it took."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from coref_ext.markup.runs import Piece, code, space, verbatim

Rule = Callable[[StateInline, bool], bool]
# A piece, and the token of a delimiter such as "*", which is text only if it turns out to pair with no other.
Noted = tuple[Piece, Token | None]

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


def inline_pieces(content: str, env: dict[str, Any]) -> list[Piece]:
    """The pieces of a block's content, with offsets into that."""
    tokens: list[Token] = []
    noted: list[Noted] = []
    PARSER.inline.parse(content, PARSER, {**env, "noting": (tokens, noted)}, tokens)
    return [piece for piece, token in noted if token is None or (token.type == "text" and token.content)]


def _extension(state: StateInline, silent: bool) -> bool:
    found = _EXTENSION.match(state.src, state.pos, state.posMax)
    if found and not (silent and found[0][0] == "["):
        state.pos = found.end()
        return True
    return False


def _any_character(state: StateInline, silent: bool) -> bool:
    state.pos += not silent
    return not silent


def _noting(name: str, rule: Rule) -> Rule:
    def noting_rule(state: StateInline, silent: bool) -> bool:
        tokens, noted = state.env["noting"]
        start, count = state.pos, len(noted)
        if not rule(state, silent):
            return False
        if not silent and state.tokens is tokens:  # an image's description is parsed apart, and is no prose
            noted += _taken(name, state, start)
            if name == "link" and state.src[state.pos - 1] == "]":  # its text may be the key to its address
                noted[count:] = [(piece._replace(is_fixed=True), token) for piece, token in noted[count:]]
        return True

    return noting_rule


def _taken(name: str, state: StateInline, start: int) -> Iterator[Noted]:
    """How the text reads that the rule `name` has just passed."""
    source, end = state.src, state.pos
    if name in ("emphasis", "strikethrough"):
        delimiters: list[Noted] = []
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
        case "link":  # its text has been noted by the other rules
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
        parser.inline.ruler.at(name, _noting(name, rule))
    parser.inline.ruler.before("link", "extension", _noting("extension", _extension))
    parser.inline.ruler.push("character", _noting("character", _any_character))
    return parser


PARSER = _parser()

"""Finds pronouns and quoted names in a document. It uses nothing of coref_ext, whose reading is under test."""

import re
from functools import cache

from markdown_it import MarkdownIt

Span = tuple[int, int]  # character offsets, as in a slice

PRONOUNS = "he him his himself she her hers herself it its itself they them their theirs themselves themself"
_PRONOUN = re.compile(rf"(?<![^\W_])(?<!\w[-_.])(?:{PRONOUNS.replace(' ', '|')})(?![^\W_]|[-_]\w)", re.IGNORECASE)
_FRONT_MATTER = r"\A---\r?\n(?s:.*?)\n---"
_CODE_SPAN = r"(?P<ticks>`+)(?:(?!\n\s*\n)(?s:.))+?(?P=ticks)"
# Comments, HTML tags, Liquid tags, and the targets of links.
_TAG = r"<!--(?s:.*?)-->|</?(?:[a-z]+\d?|Listing)(?:\s[^<>]*)?/?>|\{%\s*\w+|%\}|\{\{.*?\}\}|(?<=\])\([^()\s]*\)"
_NOT_PROSE = {"fence", "code_block", "html_block", "table_open"}
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def pronouns(text: str, format: str) -> list[Span]:
    """The third-person pronouns of the prose: not those of code, tables, tags or front matter."""
    if format == "markdown":
        text = re.sub(_FRONT_MATTER, _blank, text)
        lines = text.split("\n")
        for token in MarkdownIt().enable("table").parse(text):
            if token.type in _NOT_PROSE and token.map:
                lines[slice(*token.map)] = [" " * len(line) for line in lines[slice(*token.map)]]
        text = re.sub(rf"{_CODE_SPAN}|\{{%.*?%\}}|{_TAG}|https?://\S+|(?m:^\[.*\]:.*)", _blank, "\n".join(lines))
    return [
        word.span()
        for word in _PRONOUN.finditer(text)
        if not word[0].isupper() or re.match(r"\s[A-Z]{2}", text[word.end() :])  # "IT IS AGREED", not "IT staff"
    ]


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


@cache
def without_tags(text: str) -> str:
    """The text with a NUL for each character of a tag, so that offsets hold. Code is kept."""
    return re.sub(f"{_CODE_SPAN}|{_TAG}", lambda match: match[0] if match["ticks"] else "\0" * len(match[0]), text)


def plain(text: str) -> str:
    """Lower case, with straight quotes and no inline markup: "**Ann’s** `Vec`" gives "ann's vec"."""
    return re.sub(r"[\0*_`\[\]\\]", "", without_tags(text)).translate(_TYPOGRAPHY).lower()


@cache
def _letters(text: str) -> tuple[str, list[int]]:
    """What a quote must match, which leaves out spaces and markup, and each character's offset in `text`."""
    shown = without_tags(text).translate(_TYPOGRAPHY)
    offsets = [match.start() for match in re.finditer(r"[^\s\0*_`\[\]\\>]", shown)]
    return "".join(shown[offset] for offset in offsets), offsets


def find_quote(text: str, quote: str, pronoun: Span) -> Span | None:
    """The quote's nearest occurrence before the pronoun, or else after it. Case, spaces and markup may differ."""
    (letters, offsets), wanted = _letters(text), _letters(quote)[0]
    if not wanted:
        return None
    starts = (match.start() for match in re.finditer(f"(?={re.escape(wanted)})", letters, re.IGNORECASE))
    spans = [(offsets[start], offsets[start + len(wanted) - 1] + 1) for start in starts]
    spans = [(a, b) for a, b in spans if not text[a - 1 : a].isalnum() and not text[b : b + 1].isalnum()]
    before = [span for span in spans if span[1] <= pronoun[0]]
    return before[-1] if before else next(iter(spans), None)

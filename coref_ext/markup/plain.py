"""Plain text: its blocks, told from how the lines lie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, pairwise

from more_itertools import split_before

from coref_ext.markup.headings import is_heading, is_open, is_title
from coref_ext.markup.runs import Run, line_bounds
from coref_ext.markup.typed import TypedText
from coref_ext.text.lang.en.abbreviations import LEADING
from coref_ext.text.sentences import ends_with_stop

_MARGIN = re.compile(r"((?:\s*>)*)(\s*)")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`~]*)$")
_NO_BLANK_LINE = re.compile(r"\r?\n[ \t]*\S")
_CODE = re.compile(r"\w[(\[][^\ds]|\s[-+:=!]?=\s|[{}]|^\$ ")
# What reStructuredText indents under one of these is code.
_LITERAL = re.compile(r"^\.\. (?:code(?:-block)?|sourcecode|doctest|math|raw)::|^(?!\.\. ).*::$")
_RULE = re.compile(r"(?:[-=*_~#] *+){3,}+$")
_MARKED_HEADING = re.compile(r"#{1,6} ++(\S.*)|={2,6}+ *+([^=]+)={2,6}$")
_BULLET = re.compile(r"[-*•◦▪‣]\s")
_ITEM_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[IVX]{1,4})[.)]\s")
_LABEL = re.compile(r"[A-Z][\w.'’-]*(?: [\w.'’-]+){0,2}:\s|\[?\d\d?:\d\d")
_BYLINE = re.compile(r"(?i:(?:written |posted |reported |story )?by):? [A-Z]")
_GREETING = re.compile(r"(?i:dear|hi|hello|hey|good \w+)\b[^,.!?]*(?:\. [^,.!?]+)?[,:!]$")
_FAREWELL = re.compile(
    r"(?i:(?:(?:with )?(?:best|kind|warm|warmest|many|all the) )?(?:regards|wishes|thanks|best|love)|thank you|cheers"
    r"|(?:yours )?(?:sincerely|faithfully|truly|respectfully)(?: yours)?|yours)[,!]?$|--$"
)
_SHORT_LINE = 60  # characters, of a greeting, a byline or a line of a signature
_WIDEST_WRAP = 130  # a longer line was not wrapped
_NARROWEST_WRAP = 30


@dataclass
class _Line:
    text: str  # without its margin, or space at its end
    start: int
    indent: int
    depth: int  # of "> " quoting
    blanks: int  # the blank lines before it
    is_marked_heading: bool = False


def read(source: str) -> Iterator[Run]:
    lines = list(_lines(source))
    _close_up(lines)
    typed = TypedText(source)
    paragraphs = list(filterfalse(_is_indented_code, split_before(lines, lambda line: line.blanks > 0)))
    previous = "paragraph"
    for paragraph, following in pairwise([*paragraphs, []]):
        for kind, own in _blocks(paragraph, following[0].text if following else "", previous):
            yield Run(typed.pieces([(line.start, line.start + len(line.text)) for line in own]), kind)
            previous = kind if kind != "signature" or _FAREWELL.match(own[0].text) else "paragraph"


def _lines(source: str) -> Iterator[_Line]:
    """The lines of prose: no fenced code, and no rules."""
    last: _Line | None = None
    blanks, fence = 0, ""
    literal: int | None = None  # the indent of the line that opens a literal block
    bounds = line_bounds(source)
    for start, end in bounds:
        margin = _MARGIN.match(source, start, end)
        assert margin is not None
        start, depth = margin.end(), margin[1].count(">")
        text = source[start:end].rstrip()
        indent = len(margin[2].expandtabs(4))
        if text and literal is not None and indent > literal:
            continue
        if text and not fence:
            literal = indent if _LITERAL.search(text) else None
        if fence:
            fence = "" if text.startswith(fence) and not text.strip(fence[0]) else fence
        elif opening := _opening_fence(source, text, end):
            fence, blanks = opening, 2
        elif literal is not None and text.startswith(".. "):
            blanks = 2
        elif _RULE.match(text):
            if last and not blanks and abs(len(text) - len(last.text)) <= 3 + len(text) // 2:
                last.is_marked_heading = not last.text.endswith(".")
            blanks = 2
        elif not text:
            blanks += 1
        else:
            if marked := _MARKED_HEADING.match(text):
                part = marked.lastindex or 0
                text, start = marked[part].rstrip(" #") or marked[part], start + marked.start(part)
            blanks = 2 if last and last.depth != depth else blanks
            yield (last := _Line(text, start, indent, depth, blanks, bool(marked)))
            blanks = 0


def _opening_fence(source: str, line: str, end: int) -> str:
    """The marks of a line that opens fenced code. Bare tildes are more often a rule, or the break between scenes."""
    if not (found := _FENCE.match(line)):
        return ""
    marks, language = found.groups()
    if marks[0] == "~" and (len(marks) > 3 or " " in language.strip() or not _NO_BLANK_LINE.match(source, end)):
        return ""
    return marks if language or source.find(marks, end) >= 0 else ""


def _is_indented_code(lines: list[_Line]) -> bool:
    return all(line.indent >= 4 for line in lines) and 2 * sum(bool(_CODE.search(line.text)) for line in lines) >= len(
        lines
    )


def _close_up(lines: list[_Line]) -> None:
    """Takes out blank lines that part no paragraphs: those of double spacing, and one in the middle of a sentence."""
    spaced = [(before, line) for before, line in pairwise(lines) if line.blanks == 1]
    cut = [
        (before, line)
        for before, line in spaced
        if line.text[0].islower() and not ends_with_stop(before.text) and not before.text.endswith(":")
    ]
    if all(line.blanks for line in lines[1:]) and cut and 4 * len(cut) >= len(spaced):
        for line in lines:
            line.blanks = max(0, line.blanks - 1)
    for before, line in cut:
        if len(before.text) >= _NARROWEST_WRAP and is_open(before.text):
            line.blanks = 0


def _blocks(lines: list[_Line], after: str, previous: str) -> Iterator[tuple[str, list[_Line]]]:
    """(kind, lines) for the blocks among lines that no blank line parts."""
    width = max(len(line.text) for line in lines)
    is_wrapped = width <= _WIDEST_WRAP and not all(ends_with_stop(line.text) for line in lines)
    block: list[_Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        block.append(line)
        stops_short = following is None or _stops_short(line, following, width)
        kind = _kind_alone(line, following.text if following else after, previous) if len(block) == 1 else None
        if not (kind and (stops_short or line.is_marked_heading)):
            if following and not _opens_block(following, block, stops_short or not is_wrapped, width):
                continue
            kind = "item" if _is_item(block[0]) else "paragraph"
        yield kind, block
        block, previous = [], kind


def _stops_short(line: _Line, following: _Line, width: int) -> bool:
    """Whether the writer ended the line, where a wrap would have found room for the next word."""
    with_next = len(line.text) + 1 + len(following.text.split(maxsplit=1)[0])
    opens_small = following.text[0].islower() and not _GREETING.match(line.text[:_SHORT_LINE])
    return not opens_small and with_next < max(0.75 * width, _NARROWEST_WRAP)


def _kind_alone(line: _Line, following: str, previous: str) -> str | None:
    """What the line is, if it can be a block by itself."""
    text = line.text
    if line.is_marked_heading:
        return "heading"
    if len(text) <= _SHORT_LINE:
        if _FAREWELL.match(text) or (previous == "signature" and (is_title(text) or not ends_with_stop(text))):
            return "signature"
        if _is_byline(text):
            return "byline"
        if _GREETING.match(text):
            return "paragraph"
    in_list = _BULLET.match(text) or (_is_item(line) and (previous == "item" or _ITEM_NUMBER.match(following)))
    return (
        "heading"
        if following and not in_list and not _LABEL.match(text, 0, 12) and is_heading(text, following)
        else None
    )


def _is_byline(text: str) -> bool:
    return bool(_BYLINE.match(text)) and is_title(text[0].upper() + text[1:]) and not is_open(text)


def _is_item(line: _Line) -> bool:
    return bool(_BULLET.match(line.text) or _ITEM_NUMBER.match(line.text))


def _opens_block(line: _Line, block: list[_Line], after_break: bool, width: int) -> bool:
    """`after_break` says that the line before was ended on purpose."""
    before = block[-1].text
    if line.is_marked_heading or _BULLET.match(line.text):
        return True
    if _ITEM_NUMBER.match(line.text) and (_is_item(block[0]) or before.endswith(":")):
        return True
    if _LABEL.match(line.text) and _LABEL.match(block[0].text):
        return True
    if line.text[0].isupper() and not is_open(before) and before.split()[-1][:-1] not in LEADING:
        is_formula = len(line.text) <= _SHORT_LINE and (_is_byline(line.text) or _GREETING.match(line.text))
        if is_formula or (after_break and width > _SHORT_LINE):
            return True
    is_indented = line.indent > block[-1].indent + 1 and not _is_item(block[0])
    is_farewell = _FAREWELL.match(line.text) is not None
    return ends_with_stop(before) and not line.text[0].islower() and (after_break or is_indented or is_farewell)

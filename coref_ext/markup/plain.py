"""Plain text: its blocks, told from how the lines lie, and the markup that people type inside them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, pairwise

from more_itertools import split_before

from coref_ext.markup.headings import is_heading, is_title, is_unfinished
from coref_ext.markup.hyphens import Hyphens
from coref_ext.markup.runs import Piece, Run, code, line_bounds, space, verbatim
from coref_ext.text.lang.en import layout as english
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
_SHORT_LINE = 60  # characters, of a greeting, a byline or a line of a signature
_WIDEST_WRAP = 130  # a longer line was not wrapped
_NARROWEST_WRAP = 30
_IN_EVERY_MARK = re.compile(r"[`<*_\[]")  # far quicker to look for than the marks themselves
_MARKED = re.compile(
    r"(?<![\w`])`(?P<code>[^`\s](?:(?:(?!' )[^`\r\n]){0,200}[^`\s])?)`(?!`)"  # not `an old quotation' and `another'
    r"|(?<![\w`])``(?P<literal>[^`\s'][^`'\r\n]{0,200})``"
    r"|<(?:code|pre)>(?P<element>[^<]*)</(?:code|pre)>"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_)(?P<stressed>[^\s*_](?:[^*_]{0,300}[^\s*_])?)(?P=mark)(?![\w*])"
    r"|!?\[(?P<label>[^\[\]]{1,300})\]\([^\s()]*[/.#][^\s()]*\)"
    r"""|(?P<tag>\[\d\d?:\d\d(?::\d\d)?\]|</?(?:a|b|i|p|br|em|strong|div|span) ?/?>"""
    r"""|<[a-z]\w*(?:\s+[\w-]+=(?:"[^"<]*"|'[^'<]*'))+\s*/?>)"""
)


@dataclass
class _Line:
    text: str  # without its margin, or space at its end
    start: int
    indent: int
    depth: int  # of "> " quoting
    blanks: int  # the blank lines before it
    is_marked_heading: bool = False


def read(source: str) -> Iterator[Run]:
    """The paragraphs, headings, list items, bylines and signatures, without code and rules."""
    lines = list(_lines(source))
    _remove_stray_blank_lines(lines)
    inline = _InlineReader(source)
    paragraphs = list(filterfalse(_is_indented_code, split_before(lines, lambda line: line.blanks > 0)))
    previous = "paragraph"
    for paragraph, following in pairwise([*paragraphs, []]):
        for kind, own in _blocks(paragraph, following[0].text if following else "", previous):
            yield Run(inline.pieces([(line.start, line.start + len(line.text)) for line in own]), kind)
            previous = kind if kind != "signature" or english.FAREWELL.match(own[0].text) else "paragraph"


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
    is_indented = all(line.indent >= 4 for line in lines)
    return is_indented and 2 * sum(bool(_CODE.search(line.text)) for line in lines) >= len(lines)


def _remove_stray_blank_lines(lines: list[_Line]) -> None:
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
        if len(before.text) >= _NARROWEST_WRAP and is_unfinished(before.text):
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
    opens_small = following.text[0].islower() and not english.GREETING.match(line.text[:_SHORT_LINE])
    return not opens_small and with_next < max(0.75 * width, _NARROWEST_WRAP)


def _kind_alone(line: _Line, following: str, previous: str) -> str | None:
    """What the line is, if it can be a block by itself."""
    text = line.text
    if line.is_marked_heading:
        return "heading"
    if len(text) <= _SHORT_LINE:
        if english.FAREWELL.match(text) or (previous == "signature" and (is_title(text) or not ends_with_stop(text))):
            return "signature"
        if _is_byline(text):
            return "byline"
        if english.GREETING.match(text):
            return "paragraph"
    in_list = _BULLET.match(text) or (_is_item(line) and (previous == "item" or _ITEM_NUMBER.match(following)))
    may_be_heading = following and not in_list and not _LABEL.match(text, 0, 12)
    return "heading" if may_be_heading and is_heading(text, following) else None


def _is_byline(text: str) -> bool:
    return bool(english.BYLINE.match(text)) and is_title(text[0].upper() + text[1:]) and not is_unfinished(text)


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
    if line.text[0].isupper() and not is_unfinished(before) and before.split()[-1][:-1] not in LEADING:
        is_formula = len(line.text) <= _SHORT_LINE and (_is_byline(line.text) or english.GREETING.match(line.text))
        if is_formula or (after_break and width > _SHORT_LINE):
            return True
    is_indented = line.indent > block[-1].indent + 1 and not _is_item(block[0])
    is_farewell = english.FAREWELL.match(line.text) is not None
    return ends_with_stop(before) and not line.text[0].islower() and (after_break or is_indented or is_farewell)


class _InlineReader:
    """Reads inside a block: *stress*, `code` and links, and words that are hyphenated at the end of a line."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._hyphens = Hyphens(source)

    def pieces(self, lines: Sequence[tuple[int, int]]) -> list[Piece]:
        """The pieces of the lines (start, end) of one block."""
        marks = list(self._marks(lines[0][0], lines[-1][1]))[::-1]
        pieces: list[Piece] = []
        done = 0
        for (start, end), following in pairwise([*lines, (0, 0)]):
            length, joint = self._hyphens.ending(self.source[start:end], self.source[slice(*following)])
            end = start + length
            done = max(done, start)
            while marks and marks[-1].start < end:
                mark = marks.pop()
                pieces += [verbatim(self.source, done, max(done, mark.start)), mark]
                done = max(done, mark.end)
            pieces += [verbatim(self.source, done, max(done, end)), Piece(joint, end, end)]
        return pieces[:-1]

    def _marks(self, start: int, end: int) -> Iterator[Piece]:
        """What does not read as it is written, in order."""
        if not _IN_EVERY_MARK.search(self.source, start, end):
            return
        for found in _MARKED.finditer(self.source, start, end):
            if content := found["code"] or found["literal"] or found["element"]:
                yield code(content, *found.span())
            elif not (found["mark"] or found["label"]):
                yield space(found.start())._replace(end=found.end())
            else:
                left, right = found.span("stressed" if found["mark"] else "label")
                yield Piece("", found.start(), left)
                yield from self._marks(left, right)
                yield Piece("", right, found.end())

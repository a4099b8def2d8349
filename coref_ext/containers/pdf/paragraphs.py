"""Lines to paragraphs, which run on from one column or page to the next."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coref_ext.containers.pdf.characters import RAISED, Line, Page
from coref_ext.containers.pdf.layout import columns_of, rows_of, without_margins
from coref_ext.markup.headings import is_heading, is_unfinished
from coref_ext.text.sentences import ends_with_stop

_BULLET = re.compile(r"[•◦▪‣●■\uf0a7\uf0b7]")  # the last two are Word's, in its symbol fonts
_ITEM = re.compile(rf"{_BULLET.pattern}|(?:[-–*]|\(?(?:\d{{1,2}}|[a-z])[.)]|\[\d+\])\s")
_NOTE = re.compile(rf"[{RAISED}*†‡]|\d{{1,3}}[\s.A-Z]")
_NUMBER_OF_NOTE = re.compile(r"^\d{1,3}(?=[A-Z])")  # LibreOffice sets it with no space after it


class Placed(NamedTuple):
    """A line, with the edges of the text in its column."""

    line: Line
    page: int  # from 1
    left: float
    right: float
    is_first: bool  # in its column


class Paragraph(NamedTuple):
    """`kind` is a kind of block, or "code"."""

    lines: list[Placed]
    kind: str


def paragraphs_of(pages: list[Page]) -> Iterator[Paragraph]:
    """In reading order. A footnote waits for the end of the paragraph that it interrupts."""
    styles: Counter[Line] = Counter()
    for line in (line for page in pages for line in page.lines):
        styles[line._replace(text="", left=0, right=0, y=0)] += len(line.text)
    usual = styles.most_common(1)[0][0]
    rows = without_margins([rows_of(page.lines) for page in pages], usual.size)
    columns = [list(columns_of(own)) for own in rows]
    joiner = _Joiner([column for own in columns for column in own])
    blocks: list[list[Placed]] = []
    current: list[Placed] = []
    for number, (page, own) in enumerate(zip(pages, columns, strict=True), 1):
        for column in own:
            placed = joiner.placed(column, number)
            body = _body_length(column, usual.size)
            for one in placed[:body]:
                if not (current and joiner.goes_on(current, one)):
                    blocks.append(current := [])
                current.append(one)
            for at, one in enumerate(placed[body:]):
                if not at or _NOTE.match(one.line.text) or not joiner.goes_on(blocks[-1], one):
                    blocks.append([])
                    one = one._replace(line=one.line._replace(text=_NUMBER_OF_NOTE.sub(r"\g<0> ", one.line.text)))
                blocks[-1].append(one)
        blocks += [[Placed(line, number, line.left, line.right, True)] for line in page.turned]
    for block, following in pairwise([*blocks, []]):
        yield Paragraph(block, _kind(block, following[0].line.text if following else "", usual))


def _body_length(column: list[Line], body_size: float) -> int:
    """How many lines come before the small print at the column's foot."""
    length = len(column)
    while length and column[length - 1].size < 0.94 * body_size:
        length -= 1
    return length if length or _NOTE.match(column[0].text) else len(column)


def _kind(block: list[Placed], following: str, usual: Line) -> str:
    first, text = block[0].line, " ".join(one.line.text for one in block)
    if not usual.is_typewritten and all(one.line.is_typewritten for one in block):
        return "code"
    is_marked = first.size > 1.1 * usual.size or (first.is_bold and not usual.is_bold)
    if len(block) <= 3 and is_marked and not ends_with_stop(text.rstrip(RAISED)):
        return "heading"
    if _ITEM.match(text):
        return "item"
    if "\t" in text:
        return "cell"
    return "heading" if len(block) == 1 and following and is_heading(text.rstrip(RAISED), following) else "paragraph"


class _Joiner:
    """Knows the document's usual spacing of lines, for each size of font."""

    def __init__(self, columns: list[list[Line]]) -> None:
        steps: dict[float, Counter[int]] = defaultdict(Counter)
        for above, below in (pair for column in columns for pair in pairwise(column)):
            if above.size == below.size and not ends_with_stop(above.text):
                steps[above.size][round(below.y - above.y)] += 1 + 9 * below.text[:1].islower()
        self._steps = {size: min(counts.most_common(1)[0][0], 2.5 * size) for size, counts in steps.items()}

    def placed(self, column: list[Line], page: int) -> list[Placed]:
        rights = sorted(line.right for line in column)
        left, right = min(line.left for line in column), rights[len(rights) * 9 // 10]  # a few lines may overhang
        return [Placed(line, page, left, right, not number) for number, line in enumerate(column)]

    def goes_on(self, block: list[Placed], following: Placed) -> bool:
        last = block[-1]
        above, line, size = last.line, following.line, last.line.size
        if abs(line.size - size) > 0.07 * size or _BULLET.match(line.text):
            return False
        if not following.is_first and line.y - above.y > max(self._steps.get(size, 0), 1.2 * size) + 0.22 * size:
            return False
        if above.is_typewritten and line.is_typewritten and _stops_short(last, line):
            return False
        if is_unfinished(above.text) or (line.text[0].islower() and not _ITEM.match(line.text)):
            return not (ends_with_stop(above.text) and _stops_short(last, line))
        if _stops_short(last, line) or line.is_bold != above.is_bold or "\t" in _ITEM.sub("", line.text, count=1):
            return False
        if not ends_with_stop(above.text.rstrip(RAISED)) and not above.text.endswith(":"):
            return True
        # A paragraph's first line may be indented itself, so only a later one shows where its lines start.
        indent = line.left - following.left - (above.left - last.left if len(block) > 1 else 0)
        is_hanging = len(block) == 1 and _ITEM.match(above.text)
        return not _ITEM.match(line.text) and (indent < 0.5 * size or bool(is_hanging))


def _stops_short(last: Placed, following: Line) -> bool:
    """Whether the next word would have fitted on the line, with room to spare."""
    word = (following.right - following.left) * (len(following.text.split()[0]) + 1) / len(following.text)
    return last.line.right + word + 2 * following.size < last.right

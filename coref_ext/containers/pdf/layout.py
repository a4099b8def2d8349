"""The order in which a page is read: column by column, without its running headers and page number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from coref_ext.containers.pdf.characters import Line

Row = list[Line]  # what lies on one baseline, from left to right

_PAGE_NUMBER = re.compile(r"[-–—|\[( ]*(?:(?i:page|p\.) ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?[-–—|\]) ]*")
_LEADER = re.compile(r"(?<=[^\s.])(?: ?\.){5,}+\s?(?=\S)")  # the dots before a page's number, in a table of contents
_MARGIN_ROWS = 3  # of a header or a footer
# These are in ems, that is, in sizes of the font.
_APART = 1.6  # from a header's baseline to the text's
_NARROWEST_COLUMN = 8  # anything narrower is a table's, or a list's bullets
_MOST_GUTTERS = 12  # places that are tried for one
_MOST_NESTING = 8


def rows_of(lines: list[Line]) -> list[Row]:
    """From top to bottom."""
    rows: list[Row] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < 0.5 * min(max(line.size, rows[-1][0].size), 2 * line.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def without_margins(pages: list[list[Row]], body_size: float) -> list[list[Row]]:
    """Takes out the first and last rows of each page, where those at that height mostly recur or are page numbers."""
    headless = _without_margin(pages, body_size)
    return [rows[::-1] for rows in _without_margin([rows[::-1] for rows in headless], body_size)]


def _without_margin(pages: list[list[Row]], body_size: float) -> list[list[Row]]:
    """The same for the margin that each page's rows start from."""
    cuts = [0] * len(pages)
    candidates = dict(enumerate(pages))
    for depth in range(_MARGIN_ROWS):
        heights: dict[int, dict[int, Row]] = defaultdict(dict)
        for page, rows in candidates.items():
            if depth < len(rows) and max(line.size for line in rows[depth]) < 1.25 * body_size:
                height = round(rows[depth][0].y)
                height = next((near for near in range(height - 2, height + 3) if near in heights), height)
                heights[height][page] = rows[depth]
        candidates = {}
        for level in heights.values():
            keys = {page: _keys(row, page) for page, row in level.items()}
            counts = Counter(key for own in keys.values() for key in own)
            running = sum("number" in own or any(counts[key] > 1 for key in own) for own in keys.values())
            if 2 * running > len(level):
                candidates |= {page: pages[page] for page in level}
        for page, rows in candidates.items():
            is_number = "number" in _keys(rows[depth], page)
            if depth + 1 == len(rows):
                cuts[page] = depth + 1 if is_number else cuts[page]
            elif abs(rows[depth + 1][0].y - rows[depth][0].y) > _APART * body_size or is_number:
                cuts[page] = depth + 1
    return [rows[cut:] for rows, cut in zip(pages, cuts, strict=True)]


def _keys(row: Row, page: int) -> set[object]:
    """What a running header shares with others: its words, or a number at one end that counts the pages."""
    text = " ".join(line.text for line in row)
    keys: set[object] = {(re.sub(r"\d+", "", text),)}
    keys |= {int(number) - page for number in re.findall(r"^\d{1,4}(?= )|(?<= )\d{1,4}$", text)}
    return keys | {"number"} if _PAGE_NUMBER.fullmatch(text) else keys


def columns_of(rows: list[Row], depth: int = 0) -> Iterator[list[Line]]:
    """The page's columns in reading order. What spans them, such as a title, is a column too."""
    if not rows:
        return
    if depth == _MOST_NESTING or not (gutter := _gutter(rows)):
        yield [_joined(row) for row in rows]
        return
    x, start, stop = gutter
    lines = [line for row in rows[start:stop] for line in row]
    yield from columns_of(rows[:start], depth + 1)
    yield from columns_of(rows_of([line for line in lines if line.right <= x]), depth + 1)
    yield from columns_of(rows_of([line for line in lines if line.right > x]), depth + 1)
    yield from columns_of(rows[stop:], depth + 1)


def _gutter(rows: list[Row]) -> tuple[float, int, int] | None:
    """(x, start, stop): the rows that a white strip at x parts into two columns, with the most on its thin side."""
    edges = Counter(round(line.left) for row in rows for line in row)
    best, most = None, 0.0
    for edge, _ in edges.most_common(_MOST_GUTTERS):
        x = edge - 2.0
        is_clear = [all(line.right <= x or line.left >= x for line in row) for row in rows]
        for clear, group in groupby(range(len(rows)), key=is_clear.__getitem__):
            numbers = list(group)
            if not clear:
                continue
            start, stop = _side_by_side(rows, x, numbers[0], numbers[-1] + 1)
            left = _column_text([[line for line in row if line.right <= x] for row in rows[start:stop]], 2)
            right = _column_text([[line for line in row if line.right > x] for row in rows[start:stop]], 1)
            if min(left, right) > most:
                best, most = (x, start, stop), min(left, right)
    return best


def _side_by_side(rows: list[Row], x: float, start: int, stop: int) -> tuple[int, int]:
    """Leaves out the short rows that belong to what is above or below the columns, such as a heading."""
    right = [number for number in range(start, stop) if rows[number][-1].right > x]
    if not right:
        return start, start

    def is_apart(number: int) -> bool:
        return rows[number][0].y - rows[number - 1][0].y > _APART * rows[number][0].size

    if start > 0:
        start = next((number for number in range(right[0], start, -1) if is_apart(number)), start)
    if stop < len(rows) and not is_apart(stop):
        stop = next((number for number in range(stop - 1, right[-1], -1) if is_apart(number)), stop)
    elif stop < len(rows) and stop - 1 > right[-1] and is_apart(stop - 1):
        stop -= 1
    return start, stop


def _column_text(rows: list[Row], least: int) -> float:
    """How much text these rows hold, or 0 unless they are a column of prose with so many full lines."""
    widths = [sum(line.right - line.left for line in row) / row[0].size for row in rows if row]
    wide = [width for width in widths if width >= _NARROWEST_COLUMN]
    return sum(wide) if len(wide) >= max(least, len(widths) / 3) else 0


def _joined(row: Row) -> Line:
    """A row as one line. A tab stands for a gap too wide to be a space, as between the cells of a table."""
    longest = max(row, key=lambda line: len(line.text))
    text = row[0].text
    for before, line in pairwise(row):
        gap = (line.left - before.right) / longest.size
        if line.text != before.text or gap > -0.2:  # some programs make bold by printing twice
            text += ("\t" if gap > 2.5 else " " if gap > 0.15 or gap < -1 else "") + line.text
    return longest._replace(
        text=_LEADER.sub("\t", text),
        left=row[0].left,
        right=max(line.right for line in row),
        is_typewritten=all(line.is_typewritten for line in row),
        is_bold=all(line.is_bold for line in row),
    )

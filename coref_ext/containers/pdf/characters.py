"""Each page's characters, by PDFium, gathered into stretches of a line."""

import ctypes
import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from coref_ext.errors import InputError, needs_extra

with needs_extra("pdf"):
    import pypdfium2 as pdfium
    import pypdfium2.raw as raw

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789", RAISED)
_WIDEST_SPACE = 0.9  # of the font's size. A wider gap may part two columns.
_TYPEWRITERS = ("mono", "courier", "consol", "cmtt", "menlo", "nimbusmon", "sftt")


class Line(NamedTuple):
    """Text on one baseline, in points. Its page is turned so that the text is upright, and `y` grows downwards."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    is_typewritten: bool = False
    is_bold: bool = False


class Page(NamedTuple):
    """`lines` lie as most of the page's text does. `turned` has the rest, such as a stamp in the margin."""

    lines: list[Line]
    turned: list[Line]
    is_picture: bool  # it shows an image, and has no text


class _Character(NamedTuple):
    text: str  # with any space before it
    left: float
    right: float
    y: float
    size: float
    angle: int
    number: int


def read_pages(content: bytes, max_pages: int, max_characters: int) -> list[Page]:
    """Refuses a file that is locked, damaged or past a limit. Run it `confined`: PDFium has no limits of its own."""
    try:
        with closing(pdfium.PdfDocument(content)) as document:
            if len(document) > max_pages:
                raise InputError(f"it has {len(document):,} pages, and the limit is {max_pages:,}")
            # Counting is far quicker than reading, so it comes first.
            if any(total > max_characters for total in accumulate(text.count_chars() for _, text in _opened(document))):
                raise InputError(f"it has more than the limit of {max_characters:,} characters")
            return [_page(page, text) for page, text in _opened(document)]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("it is locked with a password: save a copy without one") from None
        raise InputError("this is not a PDF file, or it is damaged") from None


def _opened(document: Any) -> Iterator[tuple[Any, Any]]:
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            yield page, text


def _page(page: Any, text: Any) -> Page:
    characters = list(_characters(text.raw, text.count_chars()))
    usual = max(angles := Counter(one.angle for one in characters), key=angles.__getitem__, default=0)
    lines: dict[bool, list[Line]] = {True: [], False: []}
    for stretch in _stretches(characters):
        lines[stretch[0].angle == usual].append(_line(text.raw, stretch))
    is_picture = not characters and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return Page(lines[True], lines[False], is_picture)


def _characters(page: Any, count: int) -> Iterator[_Character]:
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    space = ""
    for number in range(count):
        point = raw.FPDFText_GetUnicode(page, number)
        text = "-" if point == 2 else chr(min(point, 0x10FFFF))  # 2 is PDFium's for a hyphen that ends a line
        if text.isspace():
            space = space if text in "\r\n" else " "
            continue
        if point < 32 and point != 2:
            continue
        raw.FPDFText_GetMatrix(page, number, matrix)
        raw.FPDFText_GetLooseCharBox(page, number, box)
        raw.FPDFText_GetCharOrigin(page, number, x, y)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        ends = box.left * cos + box.bottom * sin, box.right * cos + box.top * sin
        size = abs(raw.FPDFText_GetFontSize(page, number) * (matrix.d * cos - matrix.c * sin))
        if "ﬀ" <= text <= "ﬆ":
            text = unicodedata.normalize("NFKC", text)
        down = x.value * sin - y.value * cos
        if math.isfinite(sum(ends) + down + size):
            # Type 3 fonts state no usable size. The angle is rough, since OCR tilts each line of a scan a little.
            size = size if size > 2 else max(box.top - box.bottom, 1)
            turn = round(math.degrees(angle) / 15) % 24
            yield _Character(space + text, min(ends), max(ends), down, size, turn, number)
        space = ""


def _stretches(characters: list[_Character]) -> Iterator[list[_Character]]:
    stretch: list[_Character] = []
    for one in characters:
        if stretch:
            last = stretch[-1]
            size = max(one.size, last.size)
            is_level = one.angle == last.angle and abs(one.y - last.y) < 0.6 * size
            if not (is_level and -2 * size < one.left - last.right < _WIDEST_SPACE * size):
                yield stretch
                stretch = []
            elif one.left - last.right > 0.25 * size and not one.text.startswith(" "):
                one = one._replace(text=" " + one.text)
        stretch.append(one)
    if stretch:
        yield stretch


def _line(page: Any, stretch: list[_Character]) -> Line:
    """A raised number, such as a footnote's, is spelt "¹"."""
    middle = sorted(stretch, key=lambda one: one.size)[len(stretch) // 2]
    groups = groupby(stretch, key=lambda one: one.size < 0.9 * middle.size and one.y < middle.y - 0.15 * middle.size)
    text = "".join("".join(one.text for one in own).translate(_RAISE if is_raised else {}) for is_raised, own in groups)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium gives an emoji in two halves
    fonts = [_font(page, one.number) for one in (stretch[0], stretch[len(stretch) // 2], stretch[-1])]
    return Line(
        text.strip(),
        min(one.left for one in stretch),
        max(one.right for one in stretch),
        middle.y,
        round(middle.size, 1),
        all(any(name in font for name in _TYPEWRITERS) for font in fonts),
        all("bold" in font or "cmbx" in font for font in fonts),
    )


def _font(page: Any, number: int) -> str:
    name = ctypes.create_string_buffer(200)
    raw.FPDFText_GetFontInfo(page, number, name, len(name), None)
    return name.value.decode("latin-1").lower()

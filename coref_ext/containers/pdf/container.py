"""A PDF as one document, which comes back as text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

from coref_ext.common import limits
from coref_ext.common.confined import confined
from coref_ext.containers.base import Container, Edits, Part
from coref_ext.containers.blocks import Blocks
from coref_ext.containers.pdf.characters import RAISED, Page, read_pages
from coref_ext.containers.pdf.paragraphs import paragraphs_of
from coref_ext.errors import InputError
from coref_ext.markup.hyphens import Hyphens
from coref_ext.markup.runs import Piece
from coref_ext.rewriting.edits import Rewritten

_PROSE = re.compile(f"[^{RAISED}]+")  # all but the numbers of footnotes
_CLOSED_DASH = re.compile(r"[^\s-](?:[—–]|--)$")  # with no space before it, and so none after
_MOST_LISTED = 10


class _Text(NamedTuple):
    part: Part
    starts: list[int]  # of each line of the PDF
    pages: list[int]  # and its page


class Pdf(Container):
    """Each paragraph becomes one line, with its split words joined."""

    has_places = True

    def load(self) -> None:
        """The pages are read only when they are asked for, since that takes long."""
        if b"%PDF-" not in self.read()[:1024]:
            raise InputError("this is not a PDF file, or it is damaged")

    def parts(self) -> Iterator[Part]:
        """Its text."""
        yield self._text.part

    def write(self, edits: Edits) -> Iterator[bytes]:
        """As UTF-8."""
        (own,) = edits
        yield Rewritten(self._text.part.text, list(own)).text.encode()

    def with_places(self, line: dict[str, Any]) -> dict[str, Any]:
        """Each edit gets its `page`, counted from 1."""
        if "edits" not in line:
            return line
        _, starts, pages = self._text
        edits = [edit | {"page": pages[bisect_right(starts, edit["start"]) - 1]} for edit in line["edits"]]
        return line | {"edits": edits}

    @cached_property
    def _text(self) -> _Text:
        paragraphs = list(paragraphs_of(self._pages()))
        hyphens = Hyphens("\n".join(one.line.text for paragraph in paragraphs for one in paragraph.lines))
        blocks, starts, pages = Blocks(), [], []
        for lines, kind in paragraphs:
            text, offsets = "", []
            for line, following in pairwise([*(one.line.text for one in lines), ""]):
                offsets.append(len(text))
                length, joint = hyphens.ending(line, following) if following else (len(line), "")
                if kind != "code" and joint:
                    joint = "" if _CLOSED_DASH.search(line) else " "
                text += line[:length] + joint
            pieces = [Piece(found[0], *found.span()) for found in _PROSE.finditer(text) if kind != "code"]
            start = blocks.add(text, pieces, kind)
            starts += [start + offset for offset in offsets]
            pages += [one.page for one in lines]
        return _Text(blocks.part("\n"), starts, pages)

    def _pages(self) -> list[Page]:
        content, most = self.read(), min(self.max_characters or limits.MAX_PDF_CHARACTERS, limits.MAX_PDF_CHARACTERS)
        pages = confined(partial(read_pages, content, limits.MAX_PAGES, most), len(content))
        if not any(page.lines for page in pages):
            raise InputError("it has no text, so it may be a scan: run OCR on it first")
        if pictures := [str(number) for number, page in enumerate(pages, 1) if page.is_picture]:
            listed = ", ".join(pictures[:_MOST_LISTED]) + ", …" * (len(pictures) > _MOST_LISTED)
            self.warn(f"there is no text on page {listed}. If that is a scan, run OCR on it first")
        return pages

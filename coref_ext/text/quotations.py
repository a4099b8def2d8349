"""Finds paragraphs, and the quotations in them."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.text.lang.en.lexicon import ELIDED
from coref_ext.text.sentences import LINE_BREAK
from coref_ext.text.words import word_at

# Each family's marks: those that open, those that close, and those that may do either.
_FAMILIES = {"double": ("“ „ ``", "” ''", '"'), "single": ("‘ `", "’", "'"), "angle": ("«", "»", "")}
_MARKS = {
    mark: (family, opens)
    for family, kinds in _FAMILIES.items()
    for opens, marks in zip((True, False, None), kinds, strict=True)
    for mark in marks.split()
}
_PAUSES = (".", ",", "!", "?", ";", ":", "…", "—", "–", "-")
_LONGEST_LINE = 120  # characters: a longer line was not hard-wrapped
_LONGEST_RUN_ON = 300  # words that a quotation may go on for in paragraphs that do not open it again


class Quoted(NamedTuple):
    """The words inside a pair of marks, or from an opening mark to the end of its paragraph."""

    span: Span
    depth: int  # 1, or more inside another quotation
    resumes: bool  # it carries on a quotation that the paragraph before left open


def find_quotations(document: Document) -> list[Span]:
    """The outermost quotations, in order and without their marks."""
    return [quoted.span for quoted in nested_quotations(document, paragraph_starts(document)) if quoted.depth == 1]


def paragraph_starts(document: Document) -> list[int]:
    """The first word of each paragraph or turn, by the blocks, or else by the line breaks and the speakers."""
    bounds = document.sentence_bounds[:-1]
    starts = {0, *(block.start for block in document.source.blocks or [])}
    if speakers := document.speakers:
        starts.update(start for start in bounds[1:] if speakers[start] != speakers[start - 1])
    if document.source.raw is not None:
        text, offsets, *_ = document.as_prose
        for start in bounds[1:]:
            end = offsets[start - 1][1]
            if (gap := text[end : offsets[start][0]]) != " " and (breaks := len(LINE_BREAK.findall(gap))):
                is_long = end > _LONGEST_LINE and not LINE_BREAK.search(text, end - _LONGEST_LINE, end)
                opens = document.words[start] in _MARKS and text[offsets[start][1] : offsets[start][1] + 1].strip()
                if breaks > 1 or is_long or opens:
                    starts.add(start)
    return sorted(starts)


def nested_quotations(document: Document, paragraphs: list[int]) -> list[Quoted]:
    """Quotations at every depth, by their first word."""
    found: list[Quoted] = []
    around: list[Span] = []
    for span, resumes in sorted(_Pairing(document, paragraphs).run()):
        around = [*(outer for outer in around if outer.contains(span)), span]
        found.append(Quoted(span, len(around), resumes))
    return found


class _Open(NamedTuple):
    family: str
    word: int
    resumes: bool


class _Pairing:
    def __init__(self, document: Document, paragraphs: list[int]) -> None:
        self.document, self.words = document, document.words
        self.bounds = [*paragraphs, len(self.words)]
        self.sentence_starts = set(document.sentence_bounds)
        self.marks = [index for index, word in enumerate(self.words) if word in _MARKS]
        self.open: list[_Open] = []
        self.found: list[tuple[Span, bool]] = []
        self.resumed_at = -1

    def run(self) -> list[tuple[Span, bool]]:
        for place, (index, following) in enumerate(pairwise([*self.marks, len(self.words)])):
            family = _MARKS[self.words[index]][0]
            level = next((level for level, one in enumerate(self.open) if one.family == family), None)
            opens = self._opens(index, level is not None)
            if opens and self._is_elision(index, following):
                opens = None
            if opens:
                if level is not None:  # the mark is repeated where a paragraph starts, or was never closed
                    is_repeated = index in self.sentence_starts and self.words[index - 1].endswith(_PAUSES)
                    self.resumed_at = index if is_repeated else -1
                    self._close(level, index, is_marked=is_repeated)
                self.open.append(_Open(family, index, index == self.resumed_at))
            elif opens is not None and level is not None and not self._is_apostrophe(place):
                self._close(level, index, is_marked=True)
            end = self.bounds[bisect_right(self.bounds, index)]
            if self.open and following >= end and not self._runs_on(end, following):
                self.resumed_at = end
                self._close(0, end, is_marked=following == end < len(self.words))
        return self.found

    def _close(self, level: int, stop: int, *, is_marked: bool) -> None:
        """Ends the quotations from `level` inwards. Where no mark confirms it, a single one was an apostrophe."""
        closing = self.open[level:]
        del self.open[level:]
        for place, (family, index, resumes) in enumerate(closing):
            is_first = index in self.sentence_starts or self.words[index - 1] in (",", ":", *_MARKS)
            is_speech = self._is_upper(index) and is_first
            if family == "single" and not (is_marked and place == 0) and not is_speech:
                continue
            if index + 1 < stop:
                self.found.append((Span(index + 1, stop - 1), resumes))

    def _runs_on(self, end: int, following: int) -> bool:
        """Whether the next mark closes the open quotation, as after verse or a list inside it."""
        if following == len(self.words) or following - end > _LONGEST_RUN_ON or following == end:
            return False
        family = _MARKS[self.words[following]][0]
        is_own = family == self.open[0].family != "single"
        return is_own and self._opens(following, True) is False

    def _opens(self, index: int, is_open: bool) -> bool | None:
        """Whether the mark opens or closes. None: it does neither."""
        word, before = self.words[index], self.words[index - 1] if index else ""
        family, opens = _MARKS[word]
        if opens is not None:
            return opens
        if self.document.source.raw is not None:
            text, (start, end) = self.document.as_prose.text, self.document.as_prose.offsets[index]
            left, right = text[max(start - 1, 0) : start].strip(), text[end : end + 1].strip()
            if left.isalnum() != right.isalnum() and (left.isalnum() or not is_open or not left):
                return right.isalnum()
            if bool(left) != bool(right):
                return bool(right)
            if left.isalnum() and family == "single":
                return None
        if family == "single" and not is_open:
            return None if before.endswith("s") or before[-1:].isdigit() else True
        if is_open:
            return index in self.sentence_starts and self._is_upper(index)
        return None if before[-1:].isdigit() else True  # 12" is a length

    def _is_elision(self, index: int, following: int) -> bool:
        """As in "'Tis late", unless the next mark closes a speech."""
        if _MARKS[self.words[index]][0] != "single" or word_at(self.words, index + 1) not in ELIDED:
            return False
        return not (following < len(self.words) and self._ends_speech(following) and self._is_upper(index))

    def _ends_speech(self, index: int) -> bool:
        return self.words[index - 1].endswith(_PAUSES) and self._opens(index, True) is False

    def _is_upper(self, index: int) -> bool:
        return "".join(self.words[index + 1 : index + 2])[:1].isupper()

    def _is_apostrophe(self, place: int) -> bool:
        """Whether a single mark after a word, as in "the girls' room", leaves the closing to a later one."""
        index = self.marks[place]
        if _MARKS[self.words[index]][0] != "single" or not self.words[index - 1][-1:].isalpha():
            return False
        end = self.bounds[bisect_right(self.bounds, index)]
        for later in self.marks[place + 1 : place + 4]:
            if later < end and _MARKS[self.words[later]][0] == "single":
                if self._ends_speech(later):
                    return True
                if self._opens(later, True):
                    return False
        # A paragraph of speech may be left open. A quoted phrase starts in lower case, or is short.
        opened = self.open[-1].word
        return index + 1 < end and self.words[index + 1].isalpha() and index - opened > 8 and self._is_upper(opened)

"""Inside a block of plain text: the marks that people type, and words that a line's end has split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from coref_ext.markup.runs import Piece, code, space, verbatim
from coref_ext.text.lang.word_lists import word_set

_MARKED = re.compile(
    r"(?<![\w`])`(?P<code>[^`\s](?:(?:(?!' )[^`\r\n]){0,200}[^`\s])?)`(?!`)"  # not `an old quotation' and `another'
    r"|(?<![\w`])``(?P<literal>[^`\s'][^`'\r\n]{0,200})``"
    r"|<(?:code|pre)>(?P<element>[^<]*)</(?:code|pre)>"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_)(?P<stressed>[^\s*_](?:[^*_]{0,300}[^\s*_])?)(?P=mark)(?![\w*])"
    r"|!?\[(?P<label>[^\[\]]{1,300})\]\([^\s()]*[/.#][^\s()]*\)"
    r"""|(?P<tag>\[\d\d?:\d\d(?::\d\d)?\]|</?(?:a|b|i|p|br|em|strong|div|span) ?/?>"""
    r"""|<[a-z]\w*(?:\s+[\w-]+=(?:"[^"<]*"|'[^'<]*'))+\s*/?>)"""
)
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_SPLIT = re.compile(r"([^\W\d_]{2,30})([-‐\xad])$")
# A hyphen after one of these is far more often the word's own than the typesetter's.
_COMPOUNDING = word_set(
    "well self half ill long high low full non ex twenty thirty forty fifty sixty seventy eighty ninety"
)


class TypedText:
    def __init__(self, source: str) -> None:
        self.source = source

    def pieces(self, lines: Sequence[tuple[int, int]]) -> list[Piece]:
        """The pieces of the lines (start, end) of one block."""
        marks = list(self._marks(lines[0][0], lines[-1][1]))[::-1]
        pieces: list[Piece] = []
        done = 0
        for (start, end), following in pairwise([*lines, (0, 0)]):
            end, joint = self._ending(start, end, *following)
            done = max(done, start)
            while marks and marks[-1].start < end:
                mark = marks.pop()
                pieces += [verbatim(self.source, done, max(done, mark.start)), mark]
                done = max(done, mark.end)
            pieces += [verbatim(self.source, done, max(done, end)), Piece(joint, end, end)]
        return pieces[:-1]

    def _marks(self, start: int, end: int) -> Iterator[Piece]:
        """What does not read as it is written, in order."""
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

    def _ending(self, start: int, end: int, next_start: int, next_end: int) -> tuple[int, str]:
        """Where the line's text ends, and what joins it to the next."""
        if self.source[end - 1] not in "-‐\xad":
            return end, "\n"
        head = _SPLIT.search(self.source, max(start, end - 31), end)
        tail = _LETTERS.match(self.source, next_start, next_end)
        if not head or not tail or tail[0] in ("and", "or"):  # "pre- and post-war"
            return end, "\n"
        return (end - 1 if head[2] == "\xad" or self._is_one_word(head, tail[0]) else end), ""

    def _is_one_word(self, head: re.Match[str], tail: str) -> bool:
        """Whether the hyphen is only the typesetter's. The rest of the text is the dictionary."""
        first, second = head[1].lower(), tail.lower()
        if first + second in self._words:
            return True
        if f"{first}-{second}" in self._words or self.source[head.start() - 1 : head.start()] == "-":
            return False
        if (tail[0].isupper() and not head[1].isupper()) or first in _COMPOUNDING:
            return False
        return not all(len(part) > 3 and self._words.get(part, 0) > 1 for part in (first, second))

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(_WORD.findall(self.source.lower()))

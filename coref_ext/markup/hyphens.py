"""Words that are split at the end of a line."""

import re
from functools import cached_property

from coref_ext.text.lang.en import layout as english

_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_SPLIT = re.compile(r"([^\W\d_]{2,30})([-‐\xad])$")
_HALVES = re.compile(r"(?<![^\W\d_])[^\W\d_]++[-‐\xad][ \t]*+[\r\n][\s>]*+[^\W\d_]+")  # these are no words


class Hyphens:
    """Tells the typesetter's hyphens from a word's own. The whole `text` is the dictionary."""

    def __init__(self, text: str) -> None:
        self._text = text

    def ending(self, line: str, following: str) -> tuple[int, str]:
        """How much of the line is text, and what joins it to the next: a line break, or nothing inside a word."""
        head = _SPLIT.search(line, max(0, len(line) - 31)) if line.endswith(("-", "‐", "\xad")) else None
        tail = _LETTERS.match(following)
        if not head or not tail or tail[0] in ("and", "or"):  # "pre- and post-war"
            return len(line), "\n"
        return len(line) - (head[2] == "\xad" or self._is_one_word(head, tail[0])), ""

    def _is_one_word(self, head: re.Match[str], tail: str) -> bool:
        first, second = head[1].lower(), tail.lower()
        if first + second in self._words:
            return True
        if f"{first}-{second}" in self._words or head.string.endswith("-", 0, head.start()):
            return False
        if (tail[0].isupper() and not head[1].isupper()) or first in english.HYPHENATED_PREFIXES:
            return False
        return not all(len(part) > 3 and part in self._words for part in (first, second))

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(_HALVES.sub(" ", self._text.lower())))

"""Builds one text out of the paragraphs of a file that is not text."""

from collections.abc import Iterable

from coref_ext.containers.base import Part
from coref_ext.markup.runs import Piece, Run
from coref_ext.markup.transcript import with_turns, without_mail_headers


class Blocks:
    """The text has a blank line after each block but the last."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._runs: list[Run] = []
        self._length = 0

    def add(self, text: str, pieces: Iterable[Piece], kind: str) -> int:
        """Add a block, whose `pieces` count from the start of its `text`. Gives where it starts in the whole."""
        start = self._length
        self._texts.append(text)
        self._runs.append(Run(list(pieces), kind).moved(start))
        self._length += len(text) + 2
        return start

    def part(self, ending: str = "") -> Part:
        """As in Markdown, a transcript gets its speakers, and the headers of pasted mail are not prose."""
        text = "\n\n".join(self._texts) + ending
        return Part(text, runs=list(with_turns(text, without_mail_headers(text, self._runs))))

"""Edits to a text, the text that they give, and the way back from its offsets to the input's."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from coref_ext.document import Span


class Edit(NamedTuple):
    """`text` takes the place of `start` up to `end`: the name of the entity of this index, or a verb made to agree."""

    start: int
    end: int
    text: str
    entity: int | None  # None for a "they" that stands for several people, and is in no entity
    confidence: float


@dataclass(frozen=True)
class Rewritten:
    """An input and its edits, which are in order and do not overlap."""

    source: str
    edits: list[Edit]
    # The mention that each edit is made for. A name and the verbs that agree with it share one, so go together.
    mention_of: dict[Edit, Span] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def text(self) -> str:
        """The input with its edits made."""
        parts, done = [], 0
        for edit in self.edits:
            parts += [self.source[done : edit.start], edit.text]
            done = edit.end
        return "".join([*parts, self.source[done:]])

    def source_offset(self, offset: int) -> int:
        """Where the character at `offset` of `text` came from. All of a name comes from the start of its pronoun."""
        self._check(offset)
        return self._from_edit(bisect_right(self._starts, offset) - 1, offset, is_end=False)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The (start, end) in the input of `text[start:end]`. Part of a name stands for the whole of its pronoun."""
        self._check(end)
        if end < start:
            raise ValueError(f"the span ends at {end}, before its start at {start}")
        left = self.source_offset(start)
        return left, left if start == end else self._from_edit(bisect_left(self._starts, end) - 1, end, is_end=True)

    def _check(self, offset: int) -> None:
        if not 0 <= offset <= len(self.text):
            raise IndexError(f"offset {offset} is outside the rewritten text, which has {len(self.text)} characters")

    def _from_edit(self, number: int, offset: int, is_end: bool) -> int:
        if number < 0:
            return offset
        edit = self.edits[number]
        past = offset - self._starts[number] - len(edit.text)
        return edit.end + past if past >= 0 else edit.end if is_end else edit.start

    @cached_property
    def _starts(self) -> list[int]:
        """Where each edit's text starts in `text`."""
        starts, shift = [], 0
        for edit in self.edits:
            starts.append(edit.start + shift)
            shift += len(edit.text) - (edit.end - edit.start)
        return starts

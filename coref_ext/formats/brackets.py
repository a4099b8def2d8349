"""Mentions as brackets on words, `(1`, `(2)` and `1)`, which both CoNLL formats use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from coref_ext.common import limits
from coref_ext.document import Cluster, Span
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_count, shown
from coref_ext.formats.data_loss import Losses

Start = TypeVar("Start")

_BRACKET = re.compile(r"(\(?)([^()|]++)(\)?)")
_BRACKETS = re.compile(r"(?:\|?(?:\([^()|]++\)?|[^()|]++\)))++\|?")


class Bracket(NamedTuple):
    """`(1` opens a mention of entity 1, `1)` closes it, and `(1)` does both."""

    label: str
    opens: bool
    closes: bool


def are_brackets(text: str) -> bool:
    """Whether the text is only brackets, with or without pipes between them."""
    return _BRACKETS.fullmatch(text) is not None


def parse_brackets(text: str) -> Iterator[Bracket]:
    """The brackets of a cell such as `(1|(2)`, in order."""
    if not are_brackets(text):
        raise InputError(f"{shown(text)} is not a run of mention brackets such as (1, (2) or 1)")
    return (Bracket(match[2], bool(match[1]), bool(match[3])) for match in _BRACKET.finditer(text))


class OpenMentions(Generic[Start]):
    """Pairs the brackets of one document. A closing bracket ends its entity's latest open mention."""

    def __init__(self) -> None:
        self._open: dict[str, list[tuple[Start, int]]] = defaultdict(list)
        self._count = 0

    def open(self, entity: str, start: Start, line: int) -> None:
        """Opens a mention on this line of the file. `start` is what to remember of it, such as its first word."""
        self._count += 1
        check_count(self._count, limits.MAX_DOCUMENT_MENTIONS, "mentions")
        self._open[entity].append((start, line))

    def close(self, entity: str) -> Start:
        """Closes a mention, and returns its `start`."""
        if not self._open[entity]:
            raise InputError(f"a mention of entity {shown(entity)} closes here, but none is open")
        return self._open[entity].pop()[0]

    def check_closed(self) -> None:
        """Refuses a document that ends with a mention open."""
        if unclosed := [(line, entity) for entity, opened in self._open.items() for _, line in opened]:
            line, entity = min(unclosed)
            raise InputError(f"a mention of entity {shown(entity)} opens here and never closes", line=line)


def brackets_in_order(mentions: Sequence[tuple[Span, int]]) -> dict[int, list[tuple[int, bool, bool]]]:
    """From (span, number) pairs, each word's (number, opens, closes), in an order that reads back the same."""
    opening, single, closing = (defaultdict[int, list[int]](list) for _ in range(3))
    for (first, last), number in sorted(mentions, key=lambda mention: _outer_first(mention[0])):
        if first == last:
            single[first].append(number)
        else:
            opening[first].append(number)
            closing[last].append(number)
    result = {}
    for word in {*opening, *single, *closing}:
        opens = [(number, True, False) for number in opening[word]]
        singles = [(number, True, True) for number in single[word]]
        closes = [(number, False, True) for number in reversed(closing[word])]
        # Without pipes between them, an opening bracket must never come just before a closing one.
        result[word] = closes + opens + singles if opens else singles + closes
    return result


def _outer_first(span: Span) -> tuple[int, int]:
    return span.first, -span.last


def without_crossing(cluster: Cluster, losses: Losses) -> Iterator[Span]:
    """Leaves out a mention that crosses another of its entity: the two would read back as nested ones."""
    ends: list[int] = []
    for span in sorted(cluster, key=_outer_first):
        while ends and ends[-1] <= span.first:
            ends.pop()
        if ends and ends[-1] < span.last:
            losses.add("mentions that cross another of their entity, which brackets cannot show, left out")
        else:
            ends.append(span.last)
            yield span

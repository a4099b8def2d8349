"""Mentions as brackets on words, `(1`, `(2)` and `1)`, which both CoNLL formats use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coref_ext.common import limits
from coref_ext.document import Cluster, Span
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_count, shown, without_repeats
from coref_ext.formats.data_loss import Losses

_BRACKET = re.compile(r"(\(?)([^()|]++)(\)?)")
_BRACKETS = re.compile(r"(?:\|?(?:\([^()|]++\)?|[^()|]++\)))++\|?")


class Bracket(NamedTuple):
    label: str
    opens: bool
    closes: bool


def are_brackets(text: str) -> bool:
    return _BRACKETS.fullmatch(text) is not None


def parse_brackets(text: str) -> Iterator[Bracket]:
    if not are_brackets(text):
        raise InputError(f"{shown(text)} is not a run of mention brackets such as (1, (2) or 1)")
    return (Bracket(match[2], bool(match[1]), bool(match[3])) for match in _BRACKET.finditer(text))


class MentionCollector:
    """Pairs the brackets of one document. A closing bracket ends its entity's latest open mention."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._entities: dict[str, Cluster] = {}
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)  # (first word, line)
        self._count = 0

    def add(self, entity: str, bracket: Bracket, words: Span, line: int) -> None:
        """Take a bracket that stands on `words`: one word, or none (last < first) for an empty node."""
        if bracket.opens:
            self._count += 1
            check_count(self._count, limits.MAX_DOCUMENT_MENTIONS, "mentions")
            self._entities.setdefault(entity, [])
            self._open[entity].append((words.first, line))
        if bracket.closes:
            if not self._open[entity]:
                raise InputError(f"a mention of entity {shown(entity)} closes here, but none is open")
            first, _ = self._open[entity].pop()
            if first <= words.last:
                self._entities[entity].append(Span(first, words.last))
            else:
                self._losses.add("mentions on empty nodes, left out")

    def clusters(self) -> list[Cluster]:
        unclosed = [(line, entity) for entity, opened in self._open.items() for _, line in opened]
        if unclosed:
            line, entity = min(unclosed)
            raise InputError(f"a mention of entity {shown(entity)} opens here and never closes", line=line)
        return sorted(map(sorted, without_repeats(self._entities.values(), self._losses)))


def brackets_by_word(clusters: Sequence[Cluster], losses: Losses) -> dict[int, list[tuple[int, bool, bool]]]:
    """For each word that has any, its (cluster number, opens, closes), in an order that reads back the same."""
    return brackets_in_order(
        [
            (span, number)
            for number, cluster in enumerate(without_repeats(clusters, losses))
            for span in without_crossing(cluster, losses)
        ]
    )


def brackets_in_order(mentions: Sequence[tuple[Span, int]]) -> dict[int, list[tuple[int, bool, bool]]]:
    """The same for (span, number) pairs."""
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
    """Two crossing mentions of one entity would read back as two other, nested ones."""
    ends: list[int] = []
    for span in sorted(cluster, key=_outer_first):
        while ends and ends[-1] <= span.first:
            ends.pop()
        if ends and ends[-1] < span.last:
            losses.add("mentions that cross another of their entity, which brackets cannot show, left out")
        else:
            ends.append(span.last)
            yield span

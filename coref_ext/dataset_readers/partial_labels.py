"""Training on corpora of other schemes, from the one thing that all schemes agree on: whom a pronoun refers to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from coref_ext.document import Document, Span
from coref_ext.text.lang import word_lists

NEAREST_MENTIONS = 4


class KnownPair(NamedTuple):
    """A partial label: whether a pronoun and another span corefer."""

    pronoun: Span
    other: Span
    corefer: bool
    weight: float = 1.0


@dataclass(frozen=True)
class PartialCorpus(FromParams):
    """How much of a partly labelled corpus joins each batch."""

    per_batch: int = 1
    window_words: int = 300
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.per_batch < 1 or self.window_words < 1:
            raise ConfigurationError("per_batch and window_words must be at least 1")


def known_pairs(document: Document) -> Iterator[KnownPair]:
    """A GAP row's two answers. Or each pronoun against the mentions just before it, and its nearest antecedent."""
    if (choice := document.labels.pronoun_choice) is not None:
        yield from (KnownPair(choice.pronoun, *answer) for answer in zip(choice.names, choice.refers, strict=True))
        return
    mentions = sorted((span, entity) for entity, cluster in enumerate(document.clusters or []) for span in cluster)
    latest: dict[int, Span] = {}
    is_pronoun = word_lists(document.language).is_pronoun
    for place, (span, entity) in enumerate(mentions):
        if span.first == span.last and is_pronoun(document.words[span.first]):
            others = {other: owner == entity for other, owner in mentions[max(0, place - NEAREST_MENTIONS) : place]}
            if entity in latest:
                others[latest[entity]] = True
            yield from (KnownPair(span, other, corefer) for other, corefer in others.items())
        latest[entity] = span


def pairs_within(pairs: list[KnownPair], start: int, stop: int, weight: float) -> list[KnownPair]:
    """The pairs that lie in words `start` up to `stop`, counted from `start`."""
    window = Span(start, stop - 1)

    def moved(span: Span) -> Span:
        return Span(span.first - start, span.last - start)

    return [
        KnownPair(moved(pair.pronoun), moved(pair.other), pair.corefer, weight)
        for pair in pairs
        if window.contains(pair.pronoun) and window.contains(pair.other)
    ]

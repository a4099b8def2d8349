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
    """A partial label: whether a pronoun and another span corefer.

    The pairs that are `exhaustive` give all that their pronoun may stand for. One that stands for nothing, such as a
    dummy "it", is paired with itself.
    """

    pronoun: Span
    other: Span
    corefer: bool
    weight: float = 1.0
    exhaustive: bool = False


@dataclass(frozen=True)
class PartialCorpus(FromParams):
    """How much of a partly labelled corpus joins each batch.

    In an `exhaustive` one, a pronoun's cluster has every phrase that it may stand for, and it may have none.
    """

    per_batch: int = 1
    window_words: int = 300
    weight: float = 1.0
    exhaustive: bool = False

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


def exhaustive_pairs(document: Document) -> Iterator[KnownPair]:
    """Each pronoun with each phrase of its cluster, unless those all follow it. A pronoun with none stands alone."""
    is_pronoun = word_lists(document.language).is_pronoun
    for cluster in document.clusters or []:
        pronouns = [span for span in cluster if span.first == span.last and is_pronoun(document.words[span.first])]
        names = [span for span in cluster if span not in pronouns]
        for pronoun in pronouns:
            others = [name for name in names if name < pronoun] if names else [pronoun]
            yield from (KnownPair(pronoun, other, bool(names), exhaustive=True) for other in others)


def pairs_within(pairs: list[KnownPair], start: int, stop: int, weight: float) -> list[KnownPair]:
    """The pairs that lie in words `start` up to `stop`, counted from `start`."""
    window = Span(start, stop - 1)

    def moved(span: Span) -> Span:
        return Span(span.first - start, span.last - start)

    return [
        pair._replace(pronoun=moved(pair.pronoun), other=moved(pair.other), weight=weight)
        for pair in pairs
        if window.contains(pair.pronoun) and window.contains(pair.other)
    ]

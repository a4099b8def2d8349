"""The seven error types of Kummerfeld and Klein (2013), which GNNCR's Table 5 counts.

Once spans are corrected, the other side cuts each cluster into pieces. One piece stands for the cluster and each other
piece is an error. The response's clusters give extra and conflated things; the key's give missing and divided ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from more_itertools import map_reduce

from coref_ext.document import Cluster, Document, Span
from coref_ext.errors import InputError
from coref_ext.evaluation.metrics import entity_numbers
from coref_ext.evaluation.pairing import Pair
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.word_lists import word_set

_OTHER_PRONOUNS = word_set("this that these those who whom whose which what where when")
_POSSESSIVE = {"'s", "’s"}
# What follows one of these words modifies a head that has already come.
_AFTER_HEAD = word_set(
    """, ; : ( [ -lrb- -- – — about across after against among around as at before behind between by during for from
    in including inside into like near of on over that through to towards under when where which who whom whose with
    within without"""
)


class ErrorType(StrEnum):
    """The kinds of error. `_DESCRIPTIONS` says what each means."""

    SPAN_ERROR = "span_error"
    CONFLATED_ENTITIES = "conflated_entities"
    EXTRA_MENTION = "extra_mention"
    EXTRA_ENTITY = "extra_entity"
    DIVIDED_ENTITY = "divided_entity"
    MISSING_MENTION = "missing_mention"
    MISSING_ENTITY = "missing_entity"

    @property
    def label(self) -> str:
        """The name for people: "Span error"."""
        return self.replace("_", " ").capitalize()


_DESCRIPTIONS = {
    ErrorType.SPAN_ERROR: "{spans} should be {other}",
    ErrorType.CONFLATED_ENTITIES: "{spans} should be apart from {other}",
    ErrorType.EXTRA_MENTION: "{spans}, linked to {other}, is not in the key",
    ErrorType.EXTRA_ENTITY: "the key has no entity {spans}",
    ErrorType.DIVIDED_ENTITY: "{spans} should be joined to {other}",
    ErrorType.MISSING_MENTION: "{spans}, a mention of {other}, was not found",
    ErrorType.MISSING_ENTITY: "the entity {spans} was not found",
}


class Mistake(NamedTuple):
    """One error. A mention that the response has, even with the wrong edges, is given by the response's span."""

    type: ErrorType
    spans: list[Span]
    # The key's span for a span error, nothing for a whole entity, and else the mention that stands for the cluster.
    other: Span | None

    def describe(self, document: Document, most: int = 3) -> str:
        """The error in a phrase, which quotes up to `most` of its mentions."""

        def quoted(span: Span) -> str:
            return f"“{' '.join(document.text_of(span).split())}”"

        rest = f" and {len(self.spans) - most} more" if len(self.spans) > most else ""
        spans = ", ".join(map(quoted, self.spans[:most])) + rest
        return _DESCRIPTIONS[self.type].format(spans=spans, other=self.other and quoted(self.other))


def find_mistakes(pair: Pair) -> list[Mistake]:
    """The errors of one document, in the order of the text."""
    if pair.document.labels.pronoun_choice:
        raise InputError(f"{pair.name} is a GAP row, which labels one pronoun; error types need whole entities")
    words = pair.document.words
    in_key, in_response = entity_numbers(pair.key).keys(), entity_numbers(pair.response).keys()
    matches = _match_spans(words, in_key - in_response, in_response - in_key)
    mistakes = [Mistake(ErrorType.SPAN_ERROR, [given], wanted) for given, wanted in matches.items()]

    as_given = {wanted: given for given, wanted in matches.items()}
    key = [[as_given.get(span, span) for span in cluster] for cluster in pair.key]
    pronouns = {span for span in in_key | in_response if span.first == span.last and _is_pronoun(words[span.first])}
    pronouns = (pronouns - matches.keys()) | {given for given, wanted in matches.items() if wanted in pronouns}
    extra = ErrorType.EXTRA_ENTITY, ErrorType.EXTRA_MENTION, ErrorType.CONFLATED_ENTITIES
    missing = ErrorType.MISSING_ENTITY, ErrorType.MISSING_MENTION, ErrorType.DIVIDED_ENTITY
    mistakes += _cut(pair.response, key, pronouns, *extra)
    mistakes += _cut(key, pair.response, pronouns, *missing)
    return sorted(mistakes, key=lambda mistake: (mistake.spans, mistake.type))


def _cut(
    clusters: Sequence[Cluster],
    others: Sequence[Cluster],
    pronouns: set[Span],
    entity_error: ErrorType,
    mention_error: ErrorType,
    link_error: ErrorType,
) -> Iterator[Mistake]:
    entity_of = entity_numbers(others)
    for cluster in map(sorted, filter(None, clusters)):
        shared = {span for span in cluster if span in entity_of}
        # The original rule asks for two unshared mentions, which would let an unshared singleton pass unseen.
        if not shared or (len(cluster) - len(shared) >= 2 and shared <= pronouns):
            yield Mistake(entity_error, cluster, None)
            continue
        pieces: dict[int | Span, list[Span]] = defaultdict(list)
        for span in cluster:
            pieces[entity_of.get(span, span)].append(span)
        anchor = next((span for span in cluster if span not in pronouns), cluster[0])
        for piece in pieces.values():
            if anchor not in piece:
                yield Mistake(link_error if piece[0] in shared else mention_error, piece, anchor)


def _is_pronoun(word: str) -> bool:
    return is_pronoun(word) or word.lower() in _OTHER_PRONOUNS


def _match_spans(words: Sequence[str], missing: Iterable[Span], spurious: Iterable[Span]) -> dict[Span, Span]:
    """Map spurious mentions to the missing ones that they stand for: the same but for edges, or else by head."""
    unmatched_key, unmatched_response = set(missing), set(spurious)
    matches: dict[Span, Span] = {}
    for feature in _trimmed, head:
        unmatched = unmatched_key, unmatched_response
        keys, responses = (map_reduce(sorted(spans), partial(feature, words)) for spans in unmatched)
        for value, group in responses.items():
            if feature is _trimmed or len(group) == len(keys.get(value, [])) == 1:
                matches.update(zip(group, keys.get(value, []), strict=False))
        unmatched_key -= set(matches.values())
        unmatched_response -= set(matches)
    return matches


def _trimmed(words: Sequence[str], span: Span) -> Span:
    """`span` without a leading "the", a trailing "'s", or punctuation at either end."""
    first, last = span
    while first < last and (words[first].lower() == "the" or _is_punctuation(words[first])):
        first += 1
    while first < last and (words[last].lower() in _POSSESSIVE or _is_punctuation(words[last])):
        last -= 1
    return Span(first, last)


def head(words: Sequence[str], span: Span) -> Span:
    """The last word before any preposition, relative clause or apposition."""
    first, last = _trimmed(words, span)
    # A word after a hyphen, as in "mother - in - law", starts no modifier.
    modifiers = (at for at in range(first + 1, last + 1) if words[at].lower() in _AFTER_HEAD and words[at - 1] != "-")
    position = _trimmed(words, Span(first, next(modifiers, last + 1) - 1)).last
    return Span(position, position)


def _is_punctuation(word: str) -> bool:
    return len(word) == 1 and not word.isalpha()

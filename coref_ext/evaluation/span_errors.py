"""Which response mentions are key mentions with the wrong edges, judged without a parse."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from coref_ext.document import Span

_POSSESSIVE = {"'s", "’s"}
# What follows one of these words modifies a head that has already come.
_AFTER_HEAD_WORDS = """
    , ; : ( [ -lrb- -- – — about across after against among around as at before behind between by during for from
    in including inside into like near of on over that through to towards under when where which who whom whose with
    within without
"""
_AFTER_HEAD = frozenset(_AFTER_HEAD_WORDS.split())


def match_spans(words: Sequence[str], missing: Iterable[Span], spurious: Iterable[Span]) -> dict[Span, Span]:
    """Map spurious response mentions to the missing key mentions that they stand for."""
    unmatched_key, unmatched_response = set(missing), set(spurious)
    matches: dict[Span, Span] = {}
    for feature in trimmed, head:
        keys, responses = (_grouped(words, spans, feature) for spans in (unmatched_key, unmatched_response))
        for value, group in responses.items():
            if feature is trimmed or len(group) == len(keys[value]) == 1:
                matches.update(zip(group, keys[value], strict=False))
        unmatched_key -= set(matches.values())
        unmatched_response -= set(matches)
    return matches


def trimmed(words: Sequence[str], span: Span) -> Span:
    """`span` without a leading "the", a trailing "'s", or punctuation at either end."""
    first, last = span
    while first < last and (words[first].lower() == "the" or _is_mark(words[first])):
        first += 1
    while first < last and (words[last].lower() in _POSSESSIVE or _is_mark(words[last])):
        last -= 1
    return Span(first, last)


def head(words: Sequence[str], span: Span) -> Span:
    """The last word before any preposition, relative clause or apposition."""
    first, last = trimmed(words, span)
    # A word after a hyphen, as in "mother - in - law", starts no modifier.
    modifiers = (at for at in range(first + 1, last + 1) if words[at].lower() in _AFTER_HEAD and words[at - 1] != "-")
    position = trimmed(words, Span(first, next(modifiers, last + 1) - 1)).last
    return Span(position, position)


def _is_mark(word: str) -> bool:
    return len(word) == 1 and not word.isalpha()


def _grouped(
    words: Sequence[str], spans: Iterable[Span], feature: Callable[[Sequence[str], Span], Span]
) -> dict[Span, list[Span]]:
    groups = defaultdict(list)
    for span in sorted(spans):
        groups[feature(words, span)].append(span)
    return groups

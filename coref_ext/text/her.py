"""Tells possessive "her" (her car) from object "her" (saw her) by the classes of the words around it."""

from collections.abc import Sequence

from coref_ext.text.pronouns import is_pronoun
from coref_ext.text.word_classes import (
    AUXILIARIES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_manner_adverb,
    is_past,
    is_punctuation,
    word_set,
)

# Verbs that take an object and then a second object, a bare verb, or an adjective.
_GIVING = word_set(
    """give gives gave given giving offer offers offered offering hand hands handed lend lends lent teach teaches taught
    wish wishes wished owe owes owed grant granted deny denied cost costs"""
)
_TELLING = word_set("tell tells told telling ask asks asked asking")
_CAUSING = word_set("let lets letting make makes made making help helps helped helping bid bade")
_PERCEIVING = word_set("see sees saw seen seeing hear hears heard hearing watch watches watched watching")
_LEAVING = word_set(
    "make makes made making keep keeps kept keeping leave leaves left find finds found drive drives drove set thought"
)
_MOVING = word_set(
    """take takes took taken taking bring brings brought bringing send sends sent drive drives drove driven walk walked
    carry carried follow followed get gets got want wants wanted call called welcome welcomed pull pulled push pushed
    hold held win won pay paid kiss kissed give gave text texted"""
)
_VERBS = word_set(
    """go come get see know think feel say tell speak take give make find keep leave stay sit stand eat drink sing
    read write learn understand believe remember forget become seem look put bring carry choose decide try enter
    finish grow live die lose pay meet win wait want wonder realize realise hear ask buy open"""
)
# After a verb of perceiving these are as often nouns: "saw her work".
_VERBS_OR_NOUNS = word_set("sleep work walk run talk laugh cry smile play move dance fall stop start use question help")
_STATES = word_set(
    """happy sad angry glad safe warm sick ill mad crazy free busy awake asleep alive dead afraid proud nervous famous
    uncomfortable unhappy ready aware able unable quiet calm beautiful attractive guilty responsible"""
)
# Function words that are also nouns or adjectives, and so may follow a possessive.
_ALSO_NOMINAL = word_set("will might can past being many few several other only every later earlier then once still")
_PLACES = word_set("back home right")
_DEGREES = word_set("more most less least very")
_TIMES = word_set("night week month year time summer winter")
_OPENING_MARKS = word_set("“ ‘ `` $ £ € #")


def is_possessive_her(words: Sequence[str], index: int) -> bool:
    """Whether the "her" at `index` of `words` owns what follows it."""
    before = words[index - 1].lower() if index else ""
    first, second, third = [*(word.lower() for word in words[index + 1 : index + 4]), "", "", ""][:3]
    if is_punctuation(first):
        # Straight quotes open where they enclose a word or two: her "best" friend.
        quotes = first in ('"', "'") and _is_content(second) and first in words[index + 3 : index + 5]
        return first in _OPENING_MARKS or quotes
    if before in ("or", "/") and index > 1 and words[index - 2].lower() in ("him", "his"):
        return words[index - 2].lower() == "his"
    if first == "own" or (second == "-" and not is_punctuation(third) and not is_pronoun(third)):
        return True
    if first in _ALSO_NOMINAL:
        return _is_nominal(before, first, second)
    if (first in FUNCTION_WORDS and first not in _DEGREES) or is_pronoun(first):
        return False
    if is_punctuation(before) or before in ("is", "was", "are", "were"):
        return True  # no verb or preposition has it as its object
    return not _is_complement(before, first, second, third)


def _is_content(word: str) -> bool:
    return not (is_punctuation(word) or word in FUNCTION_WORDS or is_pronoun(word))


def _is_nominal(before: str, word: str, following: str) -> bool:
    if word in ("will", "might", "can", "past", "being"):
        return before in PREPOSITIONS or following in AUXILIARIES or following == "to" or is_punctuation(following)
    takes_two = before in _GIVING or before in _TELLING
    if word == "every":
        return not takes_two and following not in _TIMES and following not in ("day", "morning", "evening")
    return word not in ("then", "once") and not takes_two and _is_content(following)


def _is_complement(before: str, first: str, second: str, third: str) -> bool:
    """Whether `first` is something that follows an object, rather than the start of what is owned."""
    alone = not _is_content(second)
    if first in _PLACES:
        return before in _MOVING if alone else (first, second) == ("right", "now")
    if first in _DEGREES:
        return alone or before in _GIVING or (not _is_content(third) and (second in _STATES or before in _LEAVING))
    if first in ("last", "next"):
        return second in _TIMES and before not in PREPOSITIONS and third not in PREPOSITIONS
    if is_manner_adverb(first) or (is_past(first) and first not in ("beloved", "thought", "left", "shot")):
        return alone
    if before in _CAUSING and (
        first in _VERBS or first in _VERBS_OR_NOUNS or (before.startswith("let") and is_pronoun(second))
    ):
        return True
    if before in ("have", "has", "had", "having") and first in _VERBS:
        return True
    if before in _PERCEIVING and (first in _VERBS or (first.endswith("ing") and alone)):
        return True
    if before in _LEAVING and first in _STATES:
        return alone
    if before in _GIVING:
        # "gave her flowers", but "gave her flowers to Tom" and "gave her sister a hand".
        return not any(word in ("to", "a", "an", "the", "some", "away", "up") for word in (second, third))
    return before in _TELLING and first in ("questions", "stories", "things", "lies")

"""Tells possessive "her" (her car) from object "her" (saw her) by the classes of the words around it."""

from collections.abc import Sequence

from coref_ext.text.lang.en.pronouns import SUBJECTS, is_pronoun
from coref_ext.text.lang.en.word_classes import (
    ARTICLES,
    AUXILIARIES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_manner_adverb,
    is_past,
    is_plural,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set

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
    finish grow live die lose pay meet win wait want wonder realize realise hear ask buy open follow
    spend send sell explain describe accept guess remind observe"""
)
# After a verb of perceiving these are as often nouns: "saw her work".
_VERBS_OR_NOUNS = word_set("""sleep work walk run talk laugh cry smile play move dance fall stop start use question help
    jump shiver scream search""")
_STATES = word_set(
    """happy sad angry glad safe warm sick ill mad crazy free busy awake asleep alive dead afraid proud nervous famous
    uncomfortable unhappy ready aware able unable quiet calm beautiful attractive guilty responsible"""
)
# Function words that are also nouns or adjectives, and so may follow a possessive.
_ALSO_NOMINAL = word_set("will might can past being many few several other only every later earlier then once still")
_HAVING = word_set("have has had having")
_DAYS = word_set("day morning afternoon evening")
_DEGREES = word_set("more most less least very")
_TIMES = word_set("night week month year time summer winter")
_COMPARATIVES = word_set("better further longer closer harder faster sooner")
_NAMING = word_set("call calls called calling name names named nicknamed dubbed appointed elected crowned")
# Nouns that nearly always have an owner: kin, the body, and a person's own doings.
_OWNED = word_set(
    """mother father mom mum dad parents sister brother son daughter child children kids baby husband wife partner
    boyfriend girlfriend friend family aunt uncle cousin grandmother grandfather boss team hair head face eyes hand
    hands arm arms feet body heart mind voice guard life name word consent opinion support career"""
)
_ADJECTIVE_ENDINGS = ("able", "ible", "ous", "ful", "less", "ish")
_OPENING_MARKS = word_set("“ ‘ `` $ £ € #")
_HESITATIONS = word_set("uh um er")


def is_possessive_her(words: Sequence[str], index: int, is_the_subject: bool = False) -> bool:
    """Whether the "her" at `index` of `words` owns what follows it.

    Where it `is_the_subject` of its own clause, as in "Ann gave her verdict", an object would have been "herself".
    """
    before = words[index - 1].lower() if index else ""
    following = [word for word in words[index + 1 : index + 7] if word not in _HESITATIONS]
    first, second, third = [*(word.lower() for word in following), "", "", ""][:3]
    if is_punctuation(first):
        # A straight quote that closed here would mostly follow a comma or a stop.
        opens = first in _OPENING_MARKS or (first in ('"', "'") and _is_content(second) and not is_past(second))
        return opens and before not in _NAMING and before not in _GIVING
    if first == "own" or (second == "-" and not is_punctuation(third) and not is_pronoun(third)):
        return True
    if before in ("or", "/") and index > 1 and words[index - 2].lower() in ("him", "his"):
        return words[index - 2].lower() == "his"
    if first in _ALSO_NOMINAL:
        return _is_nominal(before, first, second)
    if (first in FUNCTION_WORDS and first not in _DEGREES) or is_pronoun(first):
        return False
    if is_the_subject and before in _GIVING:
        return True
    if first in _OWNED or is_punctuation(before) or before in ("is", "was", "are", "were"):
        return True
    if before in _NAMING and following[0].istitle():
        return False
    return not (_is_adverbial(before, first, second, third) or _is_complement(before, first, second, third))


def _is_content(word: str) -> bool:
    return not (is_punctuation(word) or word in FUNCTION_WORDS or is_pronoun(word))


def _is_state(word: str) -> bool:
    return word in _STATES or word.endswith(_ADJECTIVE_ENDINGS)


def _is_nominal(before: str, word: str, following: str) -> bool:
    if word in ("will", "might", "can", "past", "being"):
        if word == "past" and _is_content(following):
            return True
        ends_phrase = before in PREPOSITIONS or following in AUXILIARIES or following in ("to", ".")
        return ends_phrase and not _is_content(following)
    takes_two = before in _GIVING or before in _TELLING
    if word == "every":
        return not takes_two and following not in _TIMES and following not in _DAYS
    is_counted_time = following.removesuffix("s") in _TIMES | _DAYS
    return word not in ("then", "once") and not takes_two and not is_counted_time and _is_content(following)


def _is_adverbial(before: str, first: str, second: str, third: str) -> bool:
    """Whether `first` starts a phrase of place, time or manner: "drove her home", "saw her last night"."""
    alone = not _is_content(second)
    if first == "right":
        return second in ("now", "away", "here", "there", "back", "after", "before")
    if first in ("back", "home"):
        return alone and before in _MOVING
    if first in ("last", "next", "one"):
        is_time = second in _TIMES or (first == "one" and second in _DAYS)
        return is_time and (first == "one" or (before not in PREPOSITIONS and third not in PREPOSITIONS))
    if first in _DEGREES or is_manner_adverb(first):
        is_graded = _is_state(second) or is_manner_adverb(second) or before in _LEAVING
        return alone or (is_graded and not _is_content(third)) or (first in _DEGREES and before in _GIVING)
    return alone and (first in _COMPARATIVES or first in ("straight", "round", "close", "little"))


def _is_complement(before: str, first: str, second: str, third: str) -> bool:
    """Whether `first` starts a verb, an adjective or a second object that follows an object."""
    alone = not _is_content(second)
    has_object = second in ARTICLES or second in ("these", "those") or (is_pronoun(second) and second not in SUBJECTS)
    if is_past(first) and first not in ("beloved", "thought", "left", "shot"):
        return alone and not (second in (",", "and") and before in PREPOSITIONS and _is_content(third))
    if first.endswith("ing") and len(first) > 5 and (has_object or (alone and before in _PERCEIVING)):
        return True
    if before in _CAUSING and (first in _VERBS or first in _VERBS_OR_NOUNS):
        return True
    if before in _CAUSING | _PERCEIVING | _HAVING and (first in _VERBS or (has_object and not is_plural(first))):
        return True
    if before in ("let", "lets", "letting", "bid", "bade") and not is_plural(first) and alone:
        return True
    if before in _LEAVING and _is_state(first):
        return alone
    if before in _GIVING:
        # "gave her flowers", but "gave her flowers to Tom" and "gave her dog a bone".
        return not (has_object or second in ("to", "some", "away", "up") or third == "to")
    return before in _TELLING and first in ("questions", "stories", "things", "lies")

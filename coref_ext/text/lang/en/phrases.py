"""Finds the core of a mention: its words without a possessive marker, an appositive or a relative clause."""

from collections.abc import Sequence

import regex

from coref_ext.document import Span
from coref_ext.text.lang.en.pronouns import POSSESSIVES, SUBJECTS, is_pronoun, is_reflexive
from coref_ext.text.lang.en.word_classes import (
    ARTICLES,
    AUXILIARIES,
    CONJUNCTIONS,
    FUNCTION_WORDS,
    INTERJECTIONS,
    MEDIAL_ADVERBS,
    PREPOSITIONS,
    RELATIVES,
    VERBS,
    is_participle,
    is_past,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set

POSSESSIVE_MARKERS = word_set("'s ’s ' ’")
COORDINATORS = word_set("and or &")

_PAIRS = {"(": ")", "[": "]", "“": "”", "‘": "’", '"': '"', "'": "'", "``": "''", "-LRB-": "-RRB-"}
_ASIDES = word_set("( [ -LRB- -LSB- — – -- ; :")
_COMMENTS = word_set("such whether although though if all both each especially mostly")
_STRAY = word_set(", . ; : - — – -- ... …")
_NAME_PARTICLES = word_set("of the and for de del della di da du van von der den la le al el bin ibn upon")
_GREETINGS = word_set("hey hi hiya hello howdy yo dear thanks cheers greetings bye goodbye sorry oh ok okay yes yeah")
_GREETINGS |= {"good morning", "good afternoon", "good evening", "good night", "thank you", "my dear", "hi there"}
# A description longer than this loses its prepositional phrases too.
_LONG = 7
_EMOJI = regex.compile(r"(?![©®™])\p{Extended_Pictographic}|\p{Regional_Indicator}")


def core_of(words: Sequence[str], span: Span, *, is_singular: bool) -> Span:
    """The part of `span` that names its entity. A singular entity is no list, so its commas start appositives."""
    first, last = span
    while first < last and words[first] in _STRAY:
        first += 1
    first += _greeting_length(words[first : last + 1])
    phrase = list(words[first : last + 1])
    phrase = phrase[: _end_of_head(phrase, is_singular)]
    if len(phrase) > 1 and phrase[-1].lower() in POSSESSIVE_MARKERS and not _closes_quote(phrase):
        phrase.pop()
    while len(phrase) > 1 and (phrase[-1] in _STRAY or is_reflexive(phrase[-1]) or _EMOJI.match(phrase[-1])):
        phrase.pop()
    if len(phrase) > 1 and phrase[0] in _PAIRS and _PAIRS[phrase[0]] not in phrase[1:]:
        return Span(first + 1, first + len(phrase) - 1)
    return Span(first, first + len(phrase) - 1)


def with_restriction(words: Sequence[str], span: Span, core: Span) -> Span | None:
    """`core` with the clause or phrase that says which one is meant: "methods that change the list".

    None where such a clause runs on past the mention, so that its end is not known.
    """
    tail = list(words[core.last + 1 : span.last + 1])
    while tail and (tail[-1] in _STRAY or tail[-1].lower() in POSSESSIVE_MARKERS or is_reflexive(tail[-1])):
        tail.pop()
    if not tail:
        opener, following = [*words[span.last + 1 : span.last + 3], "", ""][:2]
        has_no_subject = following in AUXILIARIES or following in MEDIAL_ADVERBS or _may_be_verb(following)
        runs_on = opener in ("who", "whom", "whose", "which") or (opener == "that" and has_no_subject)
        return None if runs_on and span.last == core.last else core
    if is_punctuation(tail[0]):
        return core
    length = next((index for index, word in enumerate(tail) if word == "," or word in _ASIDES), len(tail))
    is_list = tail[length : length + 1] == [","] and not COORDINATORS.isdisjoint(tail[length:])
    return Span(core.first, core.last + (len(tail) if is_list else length))


def _may_be_verb(word: str) -> bool:
    return word in VERBS or word.removesuffix("s") in VERBS or is_past(word)


def _greeting_length(phrase: Sequence[str]) -> int:
    """The words before the name in "Hey Marta" and "Good morning, Tom"."""
    for length in (2, 1):
        if " ".join(phrase[:length]).lower() in _GREETINGS:
            length += phrase[length : length + 1] == [","]
            is_named = length < len(phrase) and (phrase[length].istitle() or phrase[0].lower() in INTERJECTIONS)
            return length if is_named else 0
    return 0


def is_greeting(phrase: Sequence[str]) -> bool:
    """Whether the words are like "Hello" or "Good morning", and no more."""
    return " ".join(word for word in phrase if not is_punctuation(word)).lower() in _GREETINGS


def is_unfinished(phrase: Sequence[str]) -> bool:
    """Whether the words break off, like "the students who"."""
    return phrase[-1] in RELATIVES | ARTICLES or phrase[-1] in ("that", "and", "or", "but", "of")


def is_capitalised(word: str) -> bool:
    """Whether `word` starts with a capital, or has one second, like "iPhone"."""
    return word[:1].isupper() or word[1:2].isupper()


def looks_proper(phrase: Sequence[str]) -> bool:
    """Whether every word that counts has a capital. The first word of a sentence passes whatever it is."""
    words = [word for word in phrase if any(map(str.isalpha, word)) and word.lower() not in POSSESSIVE_MARKERS]
    if not words or is_pronoun(words[0]) or (len(words) > 1 and words[0].lower() in ("a", "an", "this", "that")):
        return False
    return is_capitalised(words[-1]) and all(is_capitalised(word) or word in _NAME_PARTICLES for word in words)


def up_to_head(phrase: Sequence[str]) -> list[str]:
    """The words before any prepositional phrase, in lower case. In English the last is mostly the head."""
    words = [word for word in phrase if not is_punctuation(word)] or list(phrase)
    stops = (index for index in range(1, len(words)) if words[index] in PREPOSITIONS or words[index] in RELATIVES)
    return [word.lower() for word in words[: next(stops, len(words))] if word not in POSSESSIVE_MARKERS] or words


def _closes_quote(phrase: list[str]) -> bool:
    return len(phrase[-1]) == 1 and any(word in ("'", "‘") for word in phrase[:-1])


def _end_of_head(phrase: list[str], is_singular: bool) -> int:
    lowered = [word.lower() for word in phrase]
    last_coordinator = max((index for index, word in enumerate(lowered) if word in COORDINATORS), default=0)
    has_noun = quoted = False
    for index, word in enumerate(phrase):
        if word == "”" and has_noun and not quoted:
            return index  # its quote opened before the mention
        if word in ('"', "“", "”"):
            quoted = not quoted
        if has_noun and not quoted and _starts_tail(phrase, index, index < last_coordinator and not is_singular):
            while phrase[index - 1] in PREPOSITIONS:  # "the house in which"
                index -= 1
            return index
        is_name = is_capitalised(word) and lowered[index] in ("will", "may")
        has_noun = has_noun or is_name or not (lowered[index] in FUNCTION_WORDS or is_punctuation(word))
    return len(phrase)


def _starts_tail(phrase: list[str], index: int, may_be_list: bool) -> bool:
    before, word = phrase[index - 1 : index + 1]
    following = phrase[index + 1] if index + 1 < len(phrase) else ""
    if word in _ASIDES:
        # Brackets may stand before the head, and a dash inside a range: "the (new) law", "the 1914–18 war".
        if word in _PAIRS:
            return phrase[-1] == _PAIRS[word] or (is_capitalised(before) and not phrase[-1].isalpha()) or "," in phrase
        return not (may_be_list or before[:1].isdigit() or (is_capitalised(before) and is_capitalised(following)))
    if word == ",":
        return _starts_appositive(phrase, index, following, may_be_list)
    if word in RELATIVES:
        return True
    if before in PREPOSITIONS or before in CONJUNCTIONS or before == "-" or following in ("-", ""):
        return False
    if word == "that" or (word in SUBJECTS and word != "it") or (word == "I" and before.islower()):
        return True
    if len(phrase) <= _LONG or before in FUNCTION_WORDS or may_be_list:
        return False
    reduced = word.islower() and (is_participle(word) or word.endswith("ing")) and following in FUNCTION_WORDS
    return index > 1 and (reduced or (word in PREPOSITIONS and word != "of" and not looks_proper(phrase)))


def _starts_appositive(phrase: list[str], index: int, following: str, may_be_list: bool) -> bool:
    before = phrase[index - 1]
    if following in RELATIVES or following in PREPOSITIONS or following in AUXILIARIES or following in _COMMENTS:
        return True
    if may_be_list:
        return is_capitalised(before) and following in ("a", "an")
    if following[:1].isdigit():
        return not before[:1].isdigit() and len(following) < 4  # an age, not a date
    if following in ("Inc.", "Ltd.", "Jr.", "Sr.") or following in COORDINATORS:
        return False
    if following in ARTICLES or following in POSSESSIVES or following in FUNCTION_WORDS or is_pronoun(following):
        return True
    # Commas also part adjectives: "a big, red door".
    rest = phrase[index + 2 : index + 3]
    reduced = (is_participle(following) or following.endswith("ing")) and bool(rest) and rest[0] in FUNCTION_WORDS
    return (is_capitalised(before) and (index > 1 or not phrase[-1].islower())) or is_capitalised(following) or reduced

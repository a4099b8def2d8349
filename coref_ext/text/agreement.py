"""Keeps a verb grammatical when a name takes the place of its subject pronoun."""

from collections.abc import Iterator, Sequence

from coref_ext.text.pronouns import is_pronoun
from coref_ext.text.word_classes import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    MEDIAL_ADVERBS,
    QUESTION_WORDS,
    is_manner_adverb,
    is_participle,
    is_past,
    is_punctuation,
    word_set,
)

_IN_FULL = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
_SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
# Their past is spelt as their present, so their tense cannot be told.
_UNCHANGING = word_set("put set cut let hit hurt quit read shut cost spread split bet")
_BEFORE_CLAUSE = CONJUNCTIONS | QUESTION_WORDS | word_set("that then now think guess know hope")


def spelt_out(words: Sequence[str], index: int) -> str | None:
    """The full form of the contracted verb at `index`; None for another word, or where it cannot be told."""
    clitic = words[index].lower().lstrip("'’")
    if clitic not in ("s", "d"):
        return _IN_FULL.get(clitic)
    position = _after_adverbs(words, index + 1)
    verb, following = _word(words, position), _word(words, position + 1)
    if clitic == "d":
        return "had" if is_participle(verb) or verb == "better" else "would"
    if verb in ("been", "got", "had", "become", "come"):
        return "has"
    if not is_participle(verb):
        return "is"
    # With an object it is "has" ("she's sold the car"), but for "it's called the Loop". "She's gone" may be either.
    has_object = following in DETERMINERS or is_pronoun(following)
    return "is" if verb in ("called", "named", "considered") else "has" if has_object else None


def singular_verbs(words: Sequence[str], subject: int) -> Iterator[tuple[int, str]]:
    """The verb to change, with its new form, once "I", "you", "we" or "they" at `subject` is a singular name."""
    before = _word(words, subject - 1)
    inverted = subject - (2 if before in ("n't", "n’t") else 1)
    auxiliary, opener = _word(words, inverted), _word(words, inverted - 1)
    if auxiliary in AUXILIARIES and (words[subject].lower() != "you" or _opens_clause(opener)):
        if auxiliary in _SINGULAR and _opens_clause(opener):
            yield inverted, _SINGULAR[auxiliary]
        if _opens_clause(opener):
            return
    position = _after_adverbs(words, subject + 1)
    verb = _word(words, position)
    if words[subject].lower() == "you" and verb not in _SINGULAR and not _opens_clause(before):
        return  # an object
    if verb in _SINGULAR:
        yield position, _SINGULAR[verb]
    elif verb.isalpha() and words[position].islower() and _is_present(verb):
        yield position, _third_person(verb)


def singular_of(auxiliary: str) -> str:
    """The form of an auxiliary that follows a singular name."""
    return _SINGULAR.get(auxiliary, auxiliary)


def _is_present(verb: str) -> bool:
    if verb == "like":
        return True
    is_other = (
        verb in FUNCTION_WORDS or verb in _UNCHANGING or verb in ("gon", "wan", "ai", "better") or is_pronoun(verb)
    )
    is_inflected = (
        is_past(verb) or (verb.endswith("s") and not verb.endswith("ss")) or (len(verb) > 5 and verb.endswith("ing"))
    )
    return not (is_other or is_inflected)


def _third_person(verb: str) -> str:
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


def _opens_clause(word: str) -> bool:
    return is_punctuation(word) or word in _BEFORE_CLAUSE


def _word(words: Sequence[str], index: int) -> str:
    return words[index].lower() if 0 <= index < len(words) else ""


def _after_adverbs(words: Sequence[str], start: int) -> int:
    for index in range(start, start + 3):
        word = _word(words, index)
        if not (
            word in MEDIAL_ADVERBS
            or is_manner_adverb(word)
            or word in ("all", "both", "first")
            or word.endswith("self")
        ):
            return index
    return start + 3

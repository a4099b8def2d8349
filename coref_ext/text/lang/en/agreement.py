"""Keeps a verb grammatical when a name takes the place of its subject pronoun."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from coref_ext.text.lang.en.pronouns import POSSESSIVES, SUBJECTS, is_pronoun
from coref_ext.text.lang.en.word_classes import (
    ARTICLES,
    AUXILIARIES,
    CONJUNCTIONS,
    DEMONSTRATIVES,
    DETERMINERS,
    FUNCTION_WORDS,
    INTERJECTIONS,
    MEDIAL_ADVERBS,
    MODALS,
    ONLY_VERBS,
    PREPOSITIONS,
    QUESTION_WORDS,
    RELATIVES,
    SUBORDINATORS,
    VERBS,
    is_manner_adverb,
    is_participle,
    is_past,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.words import word_at

_IN_FULL = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
_SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
# Their past is spelt as their present, so their tense cannot be told.
_UNCHANGING = word_set("put set cut let hit hurt quit read shut cost spread split bet")
_BEFORE_CLAUSE = CONJUNCTIONS | QUESTION_WORDS | word_set("that then now think guess know hope") | INTERJECTIONS
_SUBORDINATORS = SUBORDINATORS | {"once"}
# Participles that mostly follow "is".
_STATES = word_set(
    """allowed based bored built closed complicated concerned confused designed disabled enabled engaged excited
    expected included installed intended interested known licensed limited located made married meant needed pleased
    recommended related required scared supported supposed surprised tired used worried written"""
)
_GERUND = re.compile(r"[aeiouy].*ing$")
_OPENS_CONDITION = word_set("if when whenever as once unless before after while")
_BETWEEN = word_set("all both first next either therefore thus too sure kinda um uh")
_FILLERS = (("kind", "of"), ("sort", "of"), ("in", "turn"), ("at", "least"), (",", "like", ","), (",", "however", ","))
_NOT = word_set("not n't n’t")
_ENDS_CLAUSE = word_set('. ; : ? ! " “ ” because although though while if unless whether')
# Verbs whose object a bare verb may follow.
_BEFORE_OBJECT = word_set("let lets make makes made help helps helped see saw hear heard watch watched have had thank")
_OBJECT_OPENERS = ARTICLES | DEMONSTRATIVES | POSSESSIVES | word_set("me him her it us them")
_REFLEXIVES = {"i": ("myself",), "you": ("yourself", "yourselves"), "we": ("ourselves",)}
_MOSTLY_NOUNS = word_set("book control design email end face order report rest shop store support test train")


def spelt_out(words: Sequence[str], index: int) -> str | None:
    """The full form of the contracted verb at `index`; None for another word, or where it cannot be told."""
    clitic = words[index].lower().lstrip("'’")
    if clitic not in ("s", "d"):
        return _IN_FULL.get(clitic)
    position = _after_adverbs(words, index + 1)
    verb, following = word_at(words, position), word_at(words, position + 1)
    if clitic == "d":
        return "had" if is_participle(verb) or verb == "better" else "would"
    if verb in ("been", "got", "had", "become", "come"):
        return "has"
    if not is_participle(verb):
        return "is"
    # With an object it is "has" ("she's sold the car"), but for "it's called the Loop". "She's gone" may be either.
    has_object = following in DETERMINERS or is_pronoun(following)
    is_passive = verb in ("called", "named", "considered") or following == "by" or (verb in _STATES and not has_object)
    return "is" if is_passive else "has" if has_object else None


def singular_verbs(words: Sequence[str], subject: int) -> Iterator[tuple[int, str]]:
    """The verbs to change, with their new forms, once "I", "you", "we" or "they" at `subject` is a singular name.

    A contracted verb is left to `spelt_out`.
    """
    before = word_at(words, subject - 1)
    inverted = subject - (2 if before in _NOT else 1)
    auxiliary = word_at(words, inverted)
    if (auxiliary in AUXILIARIES or auxiliary in ("'d", "’d")) and _is_inverted(words, inverted, subject):
        if auxiliary in _SINGULAR:
            yield inverted, _SINGULAR[auxiliary]
        return
    position = _after_adverbs(words, subject + 1)
    verb = word_at(words, position)
    is_contracted = verb.lstrip("'’") in (*_IN_FULL, "d")
    if not (is_contracted or _is_subject(words, subject, verb)) or _is_conjunct(words, subject, verb):
        return
    if verb in _SINGULAR:
        yield position, _SINGULAR[verb]
    elif (verb, word_at(words, position + 1)) == ("wan", "na"):
        yield from ((position, "wants"), (position + 1, "to"))
    elif verb.isalpha() and not words[position].istitle() and not is_contracted and _is_present(verb):
        yield position, _third_person(verb)
    elif not (is_contracted or verb in AUXILIARIES or is_past(verb) or verb in _UNCHANGING):
        return
    if word_at(words, subject) == "you" and before in _OPENS_CONDITION and "," in words[position:]:
        comma = words.index(",", position)
        if word_at(words, comma + 1) not in ("and", "or", "but"):
            words = words[:comma]  # an order follows: "if you need shoes, get these"
    yield from _coordinated_verbs(words, position)


def _is_inverted(words: Sequence[str], auxiliary: int, subject: int) -> bool:
    """Whether this is a question: "do you know", "which one do you want", but not "the point is you know"."""
    verb = word_at(words, _after_adverbs(words, subject + 1))
    if verb in MODALS or verb in ("am", "are", "were") or verb[:1] in ("'", "’"):
        return False
    if word_at(words, auxiliary) in MODALS or (word_at(words, subject) != "you" and verb in VERBS - _SINGULAR.keys()):
        can_invert = word_at(words, auxiliary) in MODALS | {"do", "did", "'d", "’d"}
        return can_invert or _opens_clause(word_at(words, auxiliary - 1))
    opens_question = any(word_at(words, index) in QUESTION_WORDS for index in range(auxiliary - 4, auxiliary))
    is_other = word_at(words, auxiliary) in ("is", "was", "be", "been")
    return _opens_clause(word_at(words, auxiliary - 1)) or (opens_question and not is_other)


def _is_subject(words: Sequence[str], index: int, verb: str) -> bool:
    """Only "you" can be an object too: "I told you things", "it lets you know"."""
    before = word_at(words, index - 1)
    if word_at(words, index) != "you" or _opens_clause(before) or verb in ("am", "are", "were") or verb in MODALS:
        return True
    if before in _BEFORE_OBJECT or (before in PREPOSITIONS and before not in _SUBORDINATORS):
        return False
    follows_verb = before in VERBS or before.removesuffix("s") in VERBS or is_past(before) or before.endswith("ing")
    is_verb = verb in ONLY_VERBS or verb in ("like", "love", "use", "wan") or (verb in VERBS and not follows_verb)
    return is_verb or before in _SUBORDINATORS - {"like", "than"}


def _is_conjunct(words: Sequence[str], index: int, verb: str) -> bool:
    """Whether the pronoun is the second half of its subject: "Tom and I agree", but not "I met Tom and I agree"."""
    if word_at(words, index - 1) != "and" or verb.lstrip("'’") in ("am", "m"):
        return False
    if word_at(words, index) == "i" and verb in ("are", "were"):
        return True
    start = index - 2
    if start < 0 or is_punctuation(words[start]) or word_at(words, start) in FUNCTION_WORDS:
        return False
    while start > 0 and words[start].istitle() and words[start - 1].removesuffix(".").istitle():
        start -= 1
    if word_at(words, start - 1) in DETERMINERS | POSSESSIVES | {"her"}:
        start -= 1
    elif not (words[start].istitle() or is_pronoun(words[start])):
        return False
    return _opens_clause(word_at(words, start - 1))


def _coordinated_verbs(words: Sequence[str], first: int) -> Iterator[tuple[int, str]]:
    """The later verbs that share the subject of the verb at `first`, up to where another subject may begin."""
    # After "to", a modal or "do", a bare verb is an infinitive: "I want to eat and sleep".
    takes_bare = _takes_infinitive(words, first)
    is_present = not is_past(word_at(words, first)) and word_at(words, first) not in ("was", "were", "did")
    latest = first
    listed: list[tuple[int, str]] = []  # verbs after commas, which count once a conjunction closes the list
    for index in range(first + 1, len(words)):
        word = word_at(words, index)
        if index <= latest:
            continue
        if word in _ENDS_CLAUSE or word in RELATIVES or _starts_clause(words, index):
            return
        if word not in ("and", "or", "but", "yet", ","):
            is_infinitive = word == "to" and word_at(words, _after_adverbs(words, index + 1)) in VERBS
            takes_bare = takes_bare or is_infinitive or word in ("na", "ta")
            continue
        position = _after_adverbs(words, index + 1)
        verb, following = word_at(words, position), word_at(words, position + 1)
        is_finite = verb in ("am", "are", "were") or (
            verb in _SINGULAR and (following in _NOT or following == "been" or is_participle(following))
        )
        if verb in MODALS or verb == "did":
            takes_bare, latest = True, position
        elif _opens_question(words, position):
            return
        elif is_finite or (
            (word == "but" or not takes_bare)
            and (is_present or verb in ONLY_VERBS or position > index + 1)
            and _is_coordinated_verb(words, latest, index, position)
        ):
            listed.append((position, _SINGULAR.get(verb) or _third_person(verb)))
            if word != "," or is_finite or word_at(words, index + 1) == "then":
                yield from listed
                listed = []
            takes_bare, is_present, latest = _takes_infinitive(words, position), True, position


def _opens_question(words: Sequence[str], index: int) -> bool:
    """As in "I mean, are we done?"."""
    verb, subject = word_at(words, index), word_at(words, index + 1 + (word_at(words, index + 1) in _NOT))
    return verb in _SINGULAR and subject in SUBJECTS and (subject not in ("it", "you") or verb in ("are", "were"))


def _takes_infinitive(words: Sequence[str], index: int) -> bool:
    verb = word_at(words, index).lstrip("'’")
    is_auxiliary = verb in ("do", "did") and word_at(words, index + 1) in _NOT | VERBS
    return is_auxiliary or verb in MODALS or verb in ("ll", "d", "let", "help")


def _starts_clause(words: Sequence[str], index: int) -> bool:
    """Whether a subject stands at `index`, or the finite verb of one that was passed."""
    word, before = word_at(words, index), word_at(words, index - 1)
    if word in ("you", "it"):
        after = word_at(words, index + 1)
        return before in _BEFORE_CLAUSE or after in AUXILIARIES or after[:1] in ("'", "’")
    if word == "that":
        return word_at(words, index + 1) not in ("and", "or", "but", ",")
    return word in SUBJECTS or words[index] in MODALS or word in ("is", "are", "was", "were", "has")


def _is_coordinated_verb(words: Sequence[str], latest: int, link: int, position: int) -> bool:
    verb, following = word_at(words, position), word_at(words, position + 1)
    if not verb.isalpha() or words[position].istitle() or not _is_present(verb):
        return verb in _SINGULAR
    if following in ("is", "are", "was", "were", "has") or following in MODALS:
        return False  # a subject: "and work is slow"
    if word_at(words, link) == "," and verb in ("like", "say", "see", "mean"):
        return False  # a filler
    has_object = following in _OBJECT_OPENERS
    if verb in ONLY_VERBS:
        return True
    if verb in VERBS:
        is_bare = link == latest + 1 and word_at(words, latest) not in AUXILIARIES  # "I sing and dance"
        is_listed = following in ("", ".", ",", "and", "or", "of", "!", "?")
        return has_object or is_bare or position > link + 1 or (not is_listed and verb not in _MOSTLY_NOUNS)
    return word_at(words, link) != "," and has_object and following not in DEMONSTRATIVES


def singular_of(auxiliary: str) -> str:
    """The form of an auxiliary that follows a singular name."""
    return _SINGULAR.get(auxiliary, auxiliary)


def own_reflexives(words: Sequence[str], subject: int) -> list[int]:
    """Where "myself" and the like follow an "I", "you" or "we" at `subject`, before the next one."""
    pronoun = words[subject].lower()
    later = takewhile(lambda place: words[place].lower() != pronoun, range(subject + 1, len(words)))
    return [place for place in later if words[place].lower() in _REFLEXIVES.get(pronoun, ())]


def reflexive_for(gender: str | None, is_one_thing: bool) -> str:
    """The reflexive that goes with a name. `gender` is "male", "female" or None."""
    if gender is not None:
        return "himself" if gender == "male" else "herself"
    return "itself" if is_one_thing else "themselves"


def _is_present(verb: str) -> bool:
    if verb in VERBS:
        return True
    is_other = verb in FUNCTION_WORDS or verb in _UNCHANGING or verb in ("gon", "wan", "ai", "better")
    is_inflected = is_past(verb) or (verb.endswith("s") and not verb.endswith("ss")) or _GERUND.search(verb)
    return not (is_other or is_pronoun(verb) or is_inflected)


def _third_person(verb: str) -> str:
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


def _opens_clause(word: str) -> bool:
    return is_punctuation(word) or word in _BEFORE_CLAUSE


def _after_adverbs(words: Sequence[str], index: int) -> int:
    for _ in range(3):
        word, following = word_at(words, index), tuple(word.lower() for word in words[index : index + 3])
        if filler := next((filler for filler in _FILLERS if following[: len(filler)] == filler), None):
            index += len(filler)
        elif word in MEDIAL_ADVERBS or word in _BETWEEN or is_manner_adverb(word) or word.endswith("self"):
            index += 1
    return index

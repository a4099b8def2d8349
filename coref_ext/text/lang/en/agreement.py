"""Keeps a sentence grammatical when a name takes the place of a pronoun: its case, its verbs and its reflexives."""

from collections.abc import Sequence
from itertools import takewhile

from coref_ext.text.lang.en.pronouns import POSSESSIVES
from coref_ext.text.lang.en.word_classes import AUXILIARIES, NEGATIONS
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.syntax import SUBJECTS, Syntax
from coref_ext.text.words import word_at

_IN_FULL = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does", "wan": "wants"}
_UNINFLECTED = ("ai", "be", "better", "gon", "got", "d", *_IN_FULL)  # "ain't", "you better go", "I got to"
_REFLEXIVES = {"i": ("myself",), "you": ("yourself", "yourselves"), "we": ("ourselves",)}
_FINITE = ("VBP", "VBZ", "VBD", "MD")
_OBJECTS = ("obj", "iobj", "obl", "nmod")
_BARE_PARTICIPLES = word_set("become come run bet cast cost cut hit hurt let put quit read set shut split spread")
_STATES = word_set("tired married worried scared bored excited interested pleased supposed gone")
_NAMING = word_set("called named considered deemed dubbed termed elected appointed given offered allowed paid")


def is_possessive(syntax: Syntax, pronoun: int) -> bool | None:
    """Whether a pronoun is an owner. None for a "her" whose tag and relation leave that in doubt."""
    word, relation = syntax.words[pronoun].lower(), syntax.relations[pronoun]
    if word != "her":
        return word in POSSESSIVES
    if syntax.is_guessed:
        return False if syntax.tags[pronoun] == "PRP" else relation == "nmod:poss" or None
    if syntax.tags[pronoun] == "PRP$":
        return None if relation in _OBJECTS else True
    return None if relation in ("nmod:poss", "dep") else False


def spelt_out(syntax: Syntax, verb: int) -> str | None:
    """The full form of a contracted verb. None for another word, or where it cannot be told."""
    clitic = syntax.words[verb].lower().lstrip("'’")
    if clitic not in ("s", "d"):
        return _IN_FULL.get(clitic)
    later = next((word for word in range(verb + 1, len(syntax.words)) if syntax.tags[word] != "RB"), verb)
    is_participle = syntax.tags[later] in ("VBN", "VBD")
    if syntax.is_guessed and word_at(syntax.words, later) in _BARE_PARTICIPLES:
        return None
    if clitic == "d":
        return "had" if is_participle or word_at(syntax.words, verb + 1) == "better" else "would"
    if syntax.words[later].lower() in ("been", "got") or (is_participle and syntax.relations[verb] == "aux"):
        return "has"
    has_object = syntax.tags[later + 1 : later + 2] in (["DT"], ["PRP"], ["PRP$"])
    if syntax.is_guessed and is_participle and has_object and word_at(syntax.words, later) not in _NAMING:
        return "has"
    if syntax.is_guessed and word_at(syntax.words, later) in _STATES and syntax.tags[later + 1 : later + 2] != ["NNP"]:
        return "is"
    # "She's given a talk" may be active or passive.
    is_in_doubt = syntax.is_guessed or syntax.dependents(later, "obj", "ccomp")
    return None if is_participle and is_in_doubt else "is"


def singular_verbs(syntax: Syntax, pronoun: int) -> dict[int, str] | None:
    """The verbs to change, with their new forms, once "I", "you", "we" or "they" is a singular name.

    None where the parse does not show the pronoun's verb. A contracted verb is left to `spelt_out`.
    """
    relation, predicate = syntax.relations[pronoun], syntax.heads[pronoun]
    if relation == "conj" or syntax.dependents(pronoun, "conj"):  # "Tom and I agree"
        return {}
    if relation not in SUBJECTS:
        is_object = syntax.words[pronoun].lower() == "you" and relation not in ("dep", "reparandum")
        return {} if is_object else None
    verbs = [_first_verb(syntax, one, pronoun) for one in _sharing_subject(syntax, predicate)]
    before = pronoun - 1 - (word_at(syntax.words, pronoun - 1) in NEGATIONS)
    may_be_inverted = word_at(syntax.words, before) in AUXILIARIES and syntax.relations[before] == "dep"
    if not syntax.tags[verbs[0]].startswith(("VB", "MD")) or (may_be_inverted and before != predicate):
        return None
    if syntax.is_guessed and _may_have_other_verbs(syntax, pronoun, verbs):
        return None

    changed: dict[int, str] = {}
    # A present tense is spelt as the bare verb, and often has its tag. It is bare only after "to", "do" or a modal.
    is_bare = any(syntax.tags[mark] == "TO" for mark in syntax.dependents(predicate, "mark"))
    for verb in verbs:
        word, tag = syntax.words[verb].lower(), syntax.tags[verb]
        if (tag == "VBP" or word == "were" or (tag == "VB" and not is_bare)) and word.isalpha():
            changed |= {} if word in _UNINFLECTED else {verb: _third_person(word)}
            changed |= {verb + 1: "to"} if (word, word_at(syntax.words, verb + 1)) == ("wan", "na") else {}
        if tag in _FINITE:
            is_bare = tag in ("MD", "VBD") or (word == "do" and syntax.relations[verb] == "aux")
    return changed


def _may_have_other_verbs(syntax: Syntax, pronoun: int, verbs: list[int]) -> bool:
    """Whether a later "and" or comma stands before what may be a present tense, and a guess cannot tell whose."""
    is_joined = is_nested = False
    for word in takewhile(lambda one: syntax.tags[one] != ".", range(pronoun + 1, len(syntax.words))):
        tag, relation, text = syntax.tags[word], syntax.relations[word], word_at(syntax.words, word)
        if is_joined and (tag in ("NN", "VB", "VBP") or text in ("like", "were")) and (is_nested or word not in verbs):
            return True
        is_joined = tag in ("CC", ",") or (is_joined and tag == "RB")
        is_nested = is_nested or tag in ("MD", "VBD") or text in ("to", "na") or relation in ("aux", *SUBJECTS)
    return False


def _sharing_subject(syntax: Syntax, predicate: int) -> list[int]:
    """The predicate, and in order those that are coordinated with it and have no subject of their own."""
    found = [predicate]
    for one in found:
        later = [word for word in syntax.dependents(one) if word > one and syntax.relations[word] != "parataxis"]
        joined = [word for word in later if syntax.relations[word] == "conj" or syntax.dependents(word, "cc")]
        found += takewhile(lambda word: not syntax.dependents(word, *SUBJECTS, "csubj", "expl"), joined)
    return sorted(found)


def _first_verb(syntax: Syntax, predicate: int, subject: int) -> int:
    """The verb that shows agreement: a predicate's first auxiliary or copula, or else the predicate."""
    verbs = syntax.dependents(predicate, "aux", "aux:pass", "cop")
    if syntax.relations[subject] != "nsubj:outer" and syntax.dependents(predicate, "nsubj:outer", "csubj:outer"):
        verbs = [verb for verb in verbs if verb > subject]  # not the "is" of "the point is that they agree"
    return min([*verbs, predicate])


def _third_person(verb: str) -> str:
    if verb in SINGULAR:
        return SINGULAR[verb]
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


def own_reflexives(words: Sequence[str], subject: int, stop: int) -> list[int]:
    """Where "myself" and the like follow an "I", "you" or "we" at `subject`, before the next one or `stop`."""
    pronoun = words[subject].lower()
    if pronoun not in _REFLEXIVES:
        return []
    later = takewhile(lambda place: words[place].lower() != pronoun, range(subject + 1, stop))
    return [place for place in later if words[place].lower() in _REFLEXIVES[pronoun]]


def reflexive_for(gender: str | None, is_one_thing: bool) -> str:
    """The reflexive that goes with a name. `gender` is "male", "female" or None."""
    if gender is not None:
        return "himself" if gender == "male" else "herself"
    return "itself" if is_one_thing else "themselves"

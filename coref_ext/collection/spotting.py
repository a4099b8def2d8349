"""The proper names that a line's entities go by. A line has no parse, so names are told by their capitals."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from coref_ext.collection.frequencies import is_ordinary, rank
from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.names import Relation, are_siblings, is_proper, parse, relation, without_article
from coref_ext.entities.types import REFERRING
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import PRONOUN_GENDERS, Gender
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S, FUNCTION_WORDS
from coref_ext.text.lang.word_lists import word_set

_DEFINITE = word_set("the our this that these all some")  # "my Toyota" is only a car
_POSTS = lexicon.TITLES - lexicon.PERSONAL_TITLES
_REGION = re.compile(r" ?, (?:in )?([A-Z][\w.]*(?: [A-Z][\w.]*){0,2})")
# Words in lower case before a name, or after it: "southern Spain", "the Leeds area of England".
_QUALIFIED = re.compile(
    r"""(?:[Tt]he\ )? (?P<before> (?:[a-z]+\ ){0,2} ) (?P<name> [A-Z0-9]\S* (?:\ (?:of\ )?[A-Z0-9]\S*)* )
    (?P<after> (?:\ [a-z]+){0,3}? ) (?:\ of\ [A-Z]\w+)?""",
    re.VERBOSE,
)
_QUALIFIED_TYPES = "place", "organization", "event"
# An apposition: "her father" or "Acme's founder", perhaps a comma, the name, and the end of the phrase.
_DESCRIPTION = re.compile(r"(?:(?i:the|my|y?our|his|her|its|their)|[A-Z].{0,60}['’]s?) .{0,80}\b[a-z]+")
_GAP = re.compile(r" ?(,?)\s?")
_CLOSED = re.compile(r" ?(?:[.;:(]|,(?!\s*(?:and|or)\b)|$)")
_FIRST_MENTIONS = 4


@lru_cache(maxsize=50_000)
def name_in(phrase: str, type: str | None) -> str | None:
    """The name of what the phrase refers to: "Halston" for "fashion designer Halston", and none for "Acme's boss"."""
    words = phrase.split()
    if not is_proper(" ".join(words)):
        start = next((index for index, word in enumerate(words) if index and not word.islower()), 1)
        before, words = words[:start], words[start:]
        if not (is_proper(" ".join(words)) and _only_introduce(before, words, type)):
            return None
    if type == "person":
        if "and" in parse(" ".join(words)).words:  # two people together are not a third
            return None
        words = _without_post(words)
    return without_article(" ".join(words[:-1] if words[-1] in APOSTROPHE_S else words))


def _only_introduce(before: list[str], name: list[str], type: str | None) -> bool:
    """Whether the phrase still means the name's bearer with these words `before` the name."""
    first, *rest = before
    # "A Nobel Prize" is one of a kind, and the kind has the name. "A Texas Ranger" is someone else.
    if first.lower() in ("a", "an"):
        return not rest and len(name) > 1 and type not in ("person", "object")
    modifiers = rest if first.lower() in _DEFINITE or first in APOSTROPHE_S else before
    may_have_role = type in ("person", "organization")  # "southern Spain" is not Spain
    return not modifiers or (may_have_role and all(word.islower() and _may_modify(word) for word in modifiers))


@lru_cache(maxsize=50_000)
def qualified_name(phrase: str) -> str | None:
    """The phrase, where a name and a few common words pick out one thing: "Hubei province", but not "US cities"."""
    phrase = " ".join(phrase.split())
    if not (found := _QUALIFIED.fullmatch(phrase)) or not is_proper(found["name"]):
        return None
    words = found["before"].split() + found["after"].split()
    return without_article(phrase) if words and all(map(_may_modify, words)) else None


def _may_modify(word: str) -> bool:
    """Whether it may be an adjective or a singular noun. Others make more of a phrase: "people visiting Spain"."""
    is_inflected = word.endswith(("ing", "ed", "s")) and not word.endswith(("ss", "us"))
    return word.replace("-", "a").isalpha() and not (is_inflected or word in FUNCTION_WORDS or is_pronoun(word))


def _without_post(words: list[str]) -> list[str]:
    """ "Vice President Harris" gives "Harris". A title of one word stays, since `NameForm` knows it for one."""
    for index in range(len(words) - 2, 0, -1):
        following = words[index + 1]
        if words[index].lower() in _POSTS and following.istitle() and not parse(following).form.is_title:
            is_suffix = following.lower().rstrip(".") in lexicon.GENERATIONS
            return words if is_suffix else words[index + 1 :]
    return words


def names_of(line: PredictedLine, entity: dict[str, Any]) -> list[str]:
    """The entity's proper names, without articles. The first is its chief name."""
    if not entity["mentions"] or (entity["name"].islower() and not entity.get("aliases")):
        return []
    phrases = entity["name"], *(entity.get("aliases") or ())
    names = dict.fromkeys(name_in(phrase, entity.get("type")) for phrase in phrases)
    if not any(names) and entity.get("type") in _QUALIFIED_TYPES:
        names = {qualified_name(entity["name"]): None}
    found = [name for name in names if name and not _only_opens_sentences(line, entity, name)]
    if len(entity["mentions"]) == 1 and (entity["mentions"][0].get("confidence") or 1) < REFERRING:
        # The model doubts it, and it has only common words: a piece of a longer name, as in "the Legal Aid Society".
        found = [name for name in found if not all(map(is_ordinary, name.split()))]
    return found if len(found) < 2 or entity.get("type") == "person" else _of_one_thing(line, entity, found)


def _of_one_thing(line: PredictedLine, entity: dict[str, Any], names: list[str]) -> list[str]:
    """Without the names of another thing that a wrong link has brought in. They would join the two for good."""
    chief, *others = names
    if entity.get("type") == "place":  # of "South Texas" and "Texas", the one that more mentions have
        wholes = [name for name in others if chief.endswith(f" {name}")]
        texts = [line.text_of(mention) for mention in entity["mentions"]]
        if wholes and sum(wholes[0] in text for text in texts) >= 2 * sum(chief in text for text in texts):
            chief = wholes[0]
        others = [name for name in others if relation(chief, name, False) is not Relation.END and name != chief]
    return [chief, *(name for name in others if not are_siblings(chief, name))]


def _only_opens_sentences(line: PredictedLine, entity: dict[str, Any], name: str) -> bool:
    """Whether its capital says nothing, as in "Doctors agree" and "Parts of Spain"."""
    first, *rest = name.split()
    may_be_common = is_ordinary(first) or (entity.get("type") == "abstract" and rank(first.lower()) < rank(first))
    if (rest and not rest[0].islower()) or not first.istitle() or not may_be_common:
        return False
    for mention in entity["mentions"]:
        text = line.text_of(mention)
        if PRONOUN_GENDERS.get(text.lower()) in (Gender.MALE, Gender.FEMALE):
            return False
        if (offset := text.find(first)) >= 0:
            index = line.word_at(mention["start"] + offset)
            if not line.opens_sentence(index) and line.words[index - 1] not in ('"', "“", ":"):
                return False
    return True


def appositives(line: PredictedLine, named: Mapping[int, list[str]]) -> dict[int, int]:
    """By place, the named entity that each lone description stands before, as "her father" in "her father, Tom,"."""
    starting = {one["start"]: (place, one) for place in named for one in line.entities[place]["mentions"]}
    found = defaultdict(list)
    for place, entity in enumerate(line.entities):
        if len(entity["mentions"]) != 1 or place in named:
            continue
        gap = _GAP.match(line.text, entity["mentions"][0]["end"])
        if gap and gap.end() in starting:
            owner, mention = starting[gap.end()]
            is_alike = entity.get("type") == line.entities[owner].get("type") is not None
            is_name = without_article(line.text_of(mention)).startswith(tuple(named[owner]))
            # An open comma may end a clause: "Without her father, Tom left".
            is_closed = _CLOSED.match(line.text, mention["end"]) or not gap[1]
            if is_alike and is_name and is_closed and _DESCRIPTION.fullmatch(line.text_of(entity["mentions"][0])):
                found[gap.end()].append((place, owner))
    return dict(pairs[0] for pairs in found.values() if len(pairs) == 1)  # not "the son of the mayor, Tom,"


def regions_of(line: PredictedLine, entity: dict[str, Any], names: list[str]) -> list[str]:
    """Where a place's mentions say that it is: "Texas", in "Paris, Texas"."""
    texts = (" ".join(line.text_of(mention).split()) for mention in entity["mentions"][:_FIRST_MENTIONS])
    found = (_REGION.match(text, len(name)) for text in texts for name in names if text.startswith(name))
    return [parse(region[1]).key for region in found if region]

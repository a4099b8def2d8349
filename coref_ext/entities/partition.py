"""Entities as they grow: disjoint sets of mentions, each with its names, its genders and its cannot-link set."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from itertools import compress
from operator import add
from typing import NamedTuple

import numpy as np

from coref_ext.entities.mentions import PERSONAL, MentionTable, Role
from coref_ext.entities.names.characters import HABIT, Character
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.proper_names import are_alike, is_pet_form

_IMPERSONAL = frozenset({Gender.NEUTER, Gender.PLURAL})
_NOUN_WEIGHT = 3.0  # in pronouns
_LEAST_SHARE = 0.3  # of the commonest gender's evidence, for another to count as the entity's too


class Conflict(IntEnum):
    """Why two entities should stay apart, from no reason to the strongest."""

    NONE = 0
    GENDER = 1  # by their pronouns, which a sure link may overrule
    CERTAIN = 2


@dataclass(slots=True, eq=False)
class EntityState:
    """What is known of an entity as a whole."""

    members: list[int]
    evidence: list[float]  # for each gender, in pronouns
    has_phrase: bool  # a mention that is no pronoun
    titled: Gender | None = None  # the gender of its title
    is_person: bool = False
    characters: tuple[Character, ...] = ()  # whose name it has; with several, it is one of them
    given: Character | None = None  # a speaker, or one of the user's cast
    apart: set["EntityState"] = field(default_factory=set)  # entities that it cannot be

    @property
    def genders(self) -> frozenset[Gender]:
        """The pronouns that suit it, or none if nothing is known."""
        if self.titled is not None:
            return frozenset((self.titled,))
        male, female, neuter, plural = self.evidence
        least = _LEAST_SHARE * max(male, female, neuter, plural)
        found = _gender_set(male >= least, female >= least, neuter >= least, plural >= least) if least else frozenset()
        return found | PERSONAL if self.is_person and not (male or female) else found

    @property
    def is_gendered(self) -> bool:
        """Whether only "he" or "she" suits it."""
        return bool(genders := self.genders) and genders <= PERSONAL


@cache
def _gender_set(*has_each: bool) -> frozenset[Gender]:
    return frozenset(compress(Gender, has_each))


class RuleJoin(NamedTuple):
    """A join that a rule made. Its probability is the rule's `PRECISION`, times `weight`."""

    mention: int
    other: int | None  # None: a name from outside the text
    rule: str
    weight: float = 1.0


class Partition(dict[int, EntityState]):
    """Each mention's entity so far. `partition[mention]` starts one of its own for a mention that has none."""

    def __init__(self, table: MentionTable) -> None:
        self.table = table
        self.joins: list[RuleJoin] = []

    def __missing__(self, mention: int) -> EntityState:
        is_phrase = self.table.roles[mention] is Role.PHRASE
        entity = self[mention] = EntityState([mention], [0.0, 0.0, 0.0, 0.0], is_phrase)
        if (gender := self.table.gender(mention)) is not None:
            entity.evidence[gender] = _NOUN_WEIGHT if is_phrase else 1.0
        return entity

    def entities(self) -> list[EntityState]:
        """The distinct entities."""
        return list(dict.fromkeys(self.values()))

    def numbers(self) -> np.ndarray:
        """For each mention, a number that only the mentions of its entity share."""
        numbers = np.arange(len(self.table.spans))
        numbers[list(self)] = [entity.members[0] for entity in self.values()]
        return numbers

    def separate(self, mention: int, other: int) -> None:
        """Adds a cannot-link constraint between the two mentions' entities."""
        one, two = self[mention], self[other]
        if one is not two:
            one.apart.add(two)
            two.apart.add(one)

    def join(self, mention: int, other: int, rule: str | None = None, weight: float = 1.0) -> None:
        """Merges their entities, by a rule or else by one of the model's links."""
        if rule is not None and mention != other:
            self.joins.append(RuleJoin(mention, other, rule, weight))
        kept, gone = self[mention], self[other]
        if kept is gone:
            return
        if len(kept.members) + len(kept.apart) < len(gone.members) + len(gone.apart):
            kept, gone = gone, kept
        for member in gone.members:
            self[member] = kept
        kept.members += gone.members
        for third in gone.apart:
            third.apart.discard(gone)
            if third is not kept:
                third.apart.add(kept)
                kept.apart.add(third)
        kept.evidence = list(map(add, kept.evidence, gone.evidence))
        kept.titled = gone.titled if kept.titled is None else kept.titled
        kept.is_person |= gone.is_person
        kept.has_phrase |= gone.has_phrase
        kept.given = kept.given or gone.given
        if gone.characters and kept.characters != gone.characters:
            shared = tuple(character for character in kept.characters if character in gone.characters)
            kept.characters = shared or max(kept.characters, gone.characters, key=_most_mentions)

    def try_join(self, mention: int, other: int, rule: str, weight: float = 1.0) -> bool:
        """Merges their entities unless they conflict, and says whether it did."""
        if conflict(self[mention], self[other]):
            return False
        self.join(mention, other, rule, weight)
        return True


def _most_mentions(characters: tuple[Character, ...]) -> int:
    return max((character.count for character in characters), default=-1)


def conflict(one: EntityState, other: EntityState) -> Conflict:
    """The strongest reason against merging two entities."""
    if one is other:
        return Conflict.NONE
    if other in one.apart or (one.given and other.given and one.given is not other.given):
        return Conflict.CERTAIN
    if one.characters and other.characters and _have_other_names(one.characters, other.characters):
        return Conflict.CERTAIN
    if (genders := one.genders) and (others := other.genders) and genders.isdisjoint(others):
        if one.titled is not None or other.titled is not None:
            return Conflict.CERTAIN
        if not genders | others <= _IMPERSONAL:  # a firm is "it" and "they"
            return Conflict.GENDER
    return Conflict.NONE


def _have_other_names(one: tuple[Character, ...], other: tuple[Character, ...]) -> bool:
    """No link overrules this: the model is often sure that "the Park Service" is "the Forest Service"."""
    if not set(one).isdisjoint(other):
        return False
    first, second = one[0], other[0]
    if not (first.is_person or second.is_person):
        return not are_alike(first.forms[0], second.forms[0])
    # A narrator keeps to one form, so "Tom" and "Thomas" both in the narration are two people.
    may_be_pet = len(one) == len(other) == 1 and min(first.narrated, second.narrated) < HABIT
    return not (may_be_pet and any(is_pet_form(form, full) for form in first.forms for full in second.forms))

"""Entities as they grow: disjoint sets of mentions, each with its names, its genders and its cannot-link set."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from coref_ext.entities.mentions import MentionTable, Role
from coref_ext.entities.names.characters import HABIT, Character
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.proper_names import are_alike, is_pet_form

PERSONAL = frozenset({Gender.MALE, Gender.FEMALE})
_IMPERSONAL = frozenset({Gender.NEUTER, Gender.PLURAL})
_NOUN_WEIGHT = 3.0  # in pronouns
_LEAST_SHARE = 0.3  # of the commonest gender's evidence, for another to count as the entity's too


class Conflict(IntEnum):
    """Why two entities should stay apart, from no reason to the strongest."""

    NONE = 0
    GENDER = 1  # by their pronouns, which a sure link may overrule
    NAME = 2  # things have several names, so here too
    CERTAIN = 3


@dataclass(slots=True, eq=False)
class EntityState:
    """What is known of an entity as a whole."""

    evidence: list[float] = field(default_factory=lambda: [0.0] * len(Gender))  # for each gender, in pronouns
    titled: Gender | None = None  # the gender of its title
    is_person: bool = False
    characters: tuple[Character, ...] = ()  # whose name it has; with several, it is one of them
    given: Character | None = None  # a speaker, or one of the user's cast
    has_phrase: bool = False  # a mention that is no pronoun
    apart: set["EntityState"] = field(default_factory=set)  # entities that it cannot be
    members: list[int] = field(default_factory=list)

    @property
    def genders(self) -> frozenset[Gender]:
        """The pronouns that suit it, or none if nothing is known."""
        if self.titled is not None:
            return frozenset((self.titled,))
        male, female, _, _ = evidence = self.evidence
        most = max(evidence)
        found = frozenset(gender for gender in Gender if evidence[gender] >= _LEAST_SHARE * most > 0)
        return found | PERSONAL if self.is_person and not (male or female) else found

    @property
    def is_gendered(self) -> bool:
        """Whether only "he" or "she" suits it."""
        return bool(genders := self.genders) and genders <= PERSONAL


class RuleJoin(NamedTuple):
    """A join that a rule made. Its probability is the rule's `PRECISION`, times `weight`."""

    mention: int
    other: int | None  # None: a name from outside the text
    rule: str
    weight: float = 1.0


class Partition:
    """Each mention's entity so far. `partition[mention]` starts one of its own for a mention that has none."""

    def __init__(self, table: MentionTable) -> None:
        self.table = table
        self._entities: dict[int, EntityState] = {}
        self.joins: list[RuleJoin] = []

    def __getitem__(self, mention: int) -> EntityState:
        entity = self._entities.get(mention)
        if entity is None:
            is_phrase = self.table.roles[mention] is Role.PHRASE
            entity = self._entities[mention] = EntityState(has_phrase=is_phrase, members=[mention])
            if (gender := self.table.gender(mention)) is not None:
                entity.evidence[gender] = _NOUN_WEIGHT if is_phrase else 1.0
        return entity

    def get(self, mention: int) -> EntityState | None:
        """The mention's entity, or None if it has none yet."""
        return self._entities.get(mention)

    def entities(self) -> list[EntityState]:
        """The distinct entities."""
        return list(dict.fromkeys(self._entities.values()))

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
            self._entities[member] = kept
        kept.members += gone.members
        for third in gone.apart:
            third.apart.discard(gone)
            if third is not kept:
                third.apart.add(kept)
                kept.apart.add(third)
        kept.evidence = [one + two for one, two in zip(kept.evidence, gone.evidence, strict=True)]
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
    found = Conflict.NONE
    if one.characters and other.characters and not any(character in other.characters for character in one.characters):
        found = _name_conflict(one, other)
    if (genders := one.genders) and (others := other.genders) and genders.isdisjoint(others):
        if one.titled is not None or other.titled is not None:
            return Conflict.CERTAIN
        if not genders | others <= _IMPERSONAL:  # a firm is "it" and "they"
            return Conflict.CERTAIN if found else Conflict.GENDER
    return found


def _name_conflict(one: EntityState, other: EntityState) -> Conflict:
    first, second = one.characters[0], other.characters[0]
    if not (first.is_person or second.is_person):
        return Conflict.NONE if are_alike(first.forms[0], second.forms[0]) else Conflict.NAME
    # A narrator keeps to one form, so "Tom" and "Thomas" both in the narration are two people.
    may_be_pet = len(one.characters) == len(other.characters) == 1 and min(first.narrated, second.narrated) < HABIT
    if may_be_pet and any(is_pet_form(form, full) for form in first.forms for full in second.forms):
        return Conflict.NONE
    return Conflict.NAME if first.is_epithet != second.is_epithet else Conflict.CERTAIN

"""Entities as they grow: disjoint sets of mentions that know their names, their genders and who they are not."""

from dataclasses import dataclass, field
from enum import IntEnum

from coref_ext.entities.mentions import MentionTable, Role
from coref_ext.entities.names.characters import HABIT, Bearer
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
class Profile:
    """What is known of an entity as a whole."""

    evidence: list[float] = field(default_factory=lambda: [0.0] * len(Gender))
    titled: Gender | None = None
    is_person: bool = False
    bearers: tuple[Bearer, ...] = ()  # whose name it has; with several, it is one of them
    given: Bearer | None = None
    has_phrase: bool = False
    apart: set["Profile"] = field(default_factory=set)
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


class Partition:
    def __init__(self, table: MentionTable) -> None:
        self.table = table
        self._profiles: dict[int, Profile] = {}
        # (mention, other, probability). `other` is None for a name given from outside the text.
        self.joins: list[tuple[int, int | None, float]] = []

    def __getitem__(self, mention: int) -> Profile:
        profile = self._profiles.get(mention)
        if profile is None:
            is_phrase = self.table.roles[mention] is Role.PHRASE
            profile = self._profiles[mention] = Profile(has_phrase=is_phrase, members=[mention])
            if (gender := self.table.gender(mention)) is not None:
                profile.evidence[gender] = _NOUN_WEIGHT if is_phrase else 1.0
        return profile

    def get(self, mention: int) -> Profile | None:
        """The mention's entity, if anything has looked at it."""
        return self._profiles.get(mention)

    def entities(self) -> list[Profile]:
        return list(dict.fromkeys(self._profiles.values()))

    def separate(self, mention: int, other: int) -> None:
        one, two = self[mention], self[other]
        if one is not two:
            one.apart.add(two)
            two.apart.add(one)

    def join(self, mention: int, other: int, probability: float | None = None) -> None:
        """Merges their entities. A rule gives its probability; that of a model's link is settled at the end."""
        if probability is not None and mention != other:
            self.joins.append((mention, other, probability))
        kept, gone = self[mention], self[other]
        if kept is gone:
            return
        if len(kept.members) + len(kept.apart) < len(gone.members) + len(gone.apart):
            kept, gone = gone, kept
        for member in gone.members:
            self._profiles[member] = kept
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
        if gone.bearers and kept.bearers != gone.bearers:
            shared = tuple(bearer for bearer in kept.bearers if bearer in gone.bearers)
            kept.bearers = shared or max(kept.bearers, gone.bearers, key=_standing)

    def try_join(self, mention: int, other: int, probability: float, despite: Conflict = Conflict.NONE) -> bool:
        if conflict(self[mention], self[other]) > despite:
            return False
        self.join(mention, other, probability)
        return True


def _standing(bearers: tuple[Bearer, ...]) -> int:
    return max((bearer.count for bearer in bearers), default=-1)


def conflict(one: Profile, other: Profile) -> Conflict:
    if one is other:
        return Conflict.NONE
    if other in one.apart or (one.given and other.given and one.given is not other.given):
        return Conflict.CERTAIN
    found = Conflict.NONE
    if one.bearers and other.bearers and not any(bearer in other.bearers for bearer in one.bearers):
        found = _name_conflict(one, other)
    if (genders := one.genders) and (others := other.genders) and genders.isdisjoint(others):
        if one.titled is not None or other.titled is not None:
            return Conflict.CERTAIN
        if not genders | others <= _IMPERSONAL:  # a firm is "it" and "they"
            return Conflict.CERTAIN if found else Conflict.GENDER
    return found


def _name_conflict(one: Profile, other: Profile) -> Conflict:
    first, second = one.bearers[0], other.bearers[0]
    forms, others = ([usage.form for usage in bearer.usages] for bearer in (first, second))
    if not (first.is_person or second.is_person):
        return Conflict.NONE if are_alike(forms[0], others[0]) else Conflict.NAME
    # A narrator keeps to one form, so "Tom" and "Thomas" both in the narration are two people.
    may_be_pet = len(one.bearers) == len(other.bearers) == 1 and min(first.narrated, second.narrated) < HABIT
    if may_be_pet and any(is_pet_form(form, full) for form in forms for full in others):
        return Conflict.NONE
    return Conflict.NAME if first.is_epithet != second.is_epithet else Conflict.CERTAIN

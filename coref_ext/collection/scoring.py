"""How likely two profiles are to be one entity: a logistic model, whose weights `recipes/linker.py` fits."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import sqrt
from operator import itemgetter
from pathlib import Path

from coref_ext.collection.frequencies import is_ordinary, rarity
from coref_ext.collection.names import Relation, abbreviates, extends, parse, relation
from coref_ext.collection.profiles import Counts, Profile

WEIGHTS = Path(__file__).with_name("weights.json")
RULED_OUT = float("-inf")


def conflict(one: Profile, other: Profile) -> bool:
    """Whether they must be two people: by their genders, or by names that no one person has."""
    if one.gender and other.gender and one.gender != other.gender:
        return True
    if not (one.is_person or other.is_person):
        return False
    if relation(one.name, other.name, True) is Relation.CLASH and not (
        one.name in other.given or other.name in one.given
    ):
        return True
    # A clash between aliases counts only where neither has the other's: a document may give a stray one.
    relations = {(a, b): relation(a, b, True) for a in one.chief_names for b in other.chief_names}
    shared = {name for pair, found in relations.items() if found is Relation.SAME for name in pair}
    return any(found is Relation.CLASH and shared.isdisjoint(pair) for pair, found in relations.items())


def _are_namesakes(one: Profile, other: Profile, a: str, b: str) -> bool:
    """Whether two things share only a short name, and each has a fuller one that the other's does not fit."""
    short = b if extends(a, b) else a
    own, others = ([name for name in side.chief_names if extends(name, short)] for side in (one, other))
    fitting = (relation(x, y, False) is Relation.SAME or extends(x, y) or extends(y, x) for x in own for y in others)
    return bool(own and others) and not any(fitting)


def _are_elsewhere(one: Profile, other: Profile) -> bool:
    """Whether two places are said to be in regions, and neither's documents name the other's."""
    for here, there in (one, other), (other, one):
        for region in here.regions:
            is_named = max(region.split(), key=rarity) in there.neighbours
            if is_named or any(abbreviates(region, long) for long in there.regions):
                return False
    return bool(one.regions and other.regions)


def overlap(one: Counts, other: Counts) -> float:
    """From 0 to 1: the cosine of two sets of words or names, in which what is rare counts for more."""
    shared = sorted(one.keys() & other.keys())  # a sum's last digit depends on its order
    return sum(map(rarity, shared)) / sqrt(len(one) * len(other)) if shared else 0.0


def features(one: Profile, other: Profile, together: bool = False) -> dict[str, float] | None:
    """The evidence, or None where they cannot be one. `together` says that one document has them as two entities."""
    is_person = (one.is_person or other.is_person) and all(side.is_person or not side.types for side in (one, other))
    pairs = ((relation(a, b, is_person), a, b) for a in one.chief_names for b in other.chief_names)
    closest, a, b = max(pairs, key=itemgetter(0), default=(Relation.NONE, "", ""))
    if closest <= Relation.NONE or conflict(one, other) or (not is_person and _are_namesakes(one, other, a, b)):
        return None
    # "South Texas" is not Texas, nor "Tampa Bay" Tampa, as "Acme Foods" is Acme.
    if (closest <= Relation.START and one.type == other.type == "place") or _are_elsewhere(one, other):
        return None
    found = {}
    by_names = relation(one.name, other.name, is_person)
    if by_names <= Relation.NONE:
        found["only_by_alias"] = 1.0
    elif by_names < closest and is_person and len(parse(a).form.words) == 1:
        # "Lopez" is short for "Mara Lopez" in any case. That a document calls her so is only some more evidence.
        closest, a, b, found["attested"] = by_names, one.name, other.name, 1.0
    elif by_names < closest:
        found["closer_by_alias"] = 1.0
    if parse(a).is_qualified and parse(b).is_qualified:  # "the Leeds office" says no more than a short form does
        closest = Relation.END
    short = min((parse(a), parse(b)), key=lambda name: len(name.words))
    words = short.form.words if is_person else short.words

    # The group says how much the name settles, and so how much its commonness and its surroundings count.
    is_same = closest is Relation.SAME
    if is_person and closest >= Relation.VARIANT:
        group = "full_name" if len(words) > 1 else "lone_name"
    else:
        group = "thing" if is_same or closest is Relation.ACRONYM else "part"
    found[group] = 1.0
    if not is_same:
        found[closest.name.lower()] = 1.0
    if closest is Relation.ACRONYM:  # two letters fit many names
        found["acronym_is_long"] = min(2, len(short.key) - 2) / 2
        found["acronym_is_common"] = 1 - rarity(short.key)
    elif not short.is_capitals:
        found[f"{group}_is_common"] = 1 - min(1.0, sum(map(rarity, words)))
        found["ordinary_word"] = float(len(words) == 1 and is_ordinary(words[0].title()))
    if together:
        found["same_together" if is_same else "part_together"] = 1.0
    else:
        context = "part" if group == "lone_name" else group
        found[f"{context}_words"] = sqrt(overlap(one.words, other.words))
        found[f"{context}_neighbours"] = sqrt(overlap(one.neighbours, other.neighbours))

    if one.types and other.types and one.types.keys().isdisjoint(other.types):
        # Models disagree on types, so they count against one name only where it is a word that may be a person's.
        if not is_same:
            found["type_differs"] = 1.0
        elif len(words) == 1 and "person" in (one.type, other.type):
            has_gender = one.gender or other.gender
            found["person_and_thing"] = 1.0 if has_gender else 1 - rarity(words[0])
    if group == "part" and "place" in (one.type, other.type):
        found["part_of_place"] = 1.0
    if one.gender and other.gender and group != "full_name":
        found["gender_agrees"] = 1.0
    return found


@dataclass(frozen=True)
class Scorer:
    """A score is the log-odds of being one entity, less the `threshold`: from 0 up, two profiles are linked."""

    weights: Mapping[str, float]
    threshold: float

    def __call__(self, one: Profile, other: Profile, together: bool = False) -> float:
        """The score of a pair, which is `RULED_OUT` where their names or genders forbid a link."""
        if (found := features(one, other, together)) is None:
            return RULED_OUT
        return sum(self.weights.get(name, 0.0) * value for name, value in found.items()) - self.threshold


@cache
def fitted_scorer() -> Scorer:
    """The scorer that ships."""
    return Scorer(**json.loads(WEIGHTS.read_text("utf-8")))

"""Accepts the model's links from the surest down. A mention whose link is refused falls back to its next candidate."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.entities.mentions import PERSONAL, Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import Conflict, EntityState, Partition, conflict
from coref_ext.text.lang.en.pronouns import is_reflexive

_SURE = 0.8  # a link that overrules a conflict
_LITTLE_EVIDENCE = 6  # pronouns: an entity with more has a settled gender
_LEAST_FALLBACK, _LEAST_FALLBACK_HE_SHE = 0.5, 0.15
# Of a refused link's mass, the share that goes to no other candidate.
_LOST = 0.08
_JUST_NAMED = 0.25  # the mass that a refusal gives to each person just named
_RECENT, _CLAUSE = 30, 10  # words


class EasyFirstClustering:
    """Merges entities along the model's links, unless their names or genders conflict."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, self._table, self._names = partition, partition.table, names
        self.accepted: dict[int, int] = {}  # each mention's antecedent
        self._fallbacks: dict[int, float] = {}

    def separate_arguments(self) -> None:
        """Keeps apart a verb's subject and its object, where one is a name and one a pronoun: "Ann saw her"."""
        table, clauses, spelled = self._table, self._table.clauses, self._names.spelled
        for mention, span in enumerate(table.spans):
            if mention in spelled or table.roles[mention] is not Role.PHRASE:
                for word in clauses.objects_of(clauses.syntax.head_of(span)):
                    is_beside = table.quotation_at[word] == table.quotation_at[span.first]
                    other = table.headed_by(word) if is_beside and not is_reflexive(clauses.words[word]) else None
                    if other is not None and (table.roles[other] if mention in spelled else other in spelled):
                        self._partition.separate(mention, other)

    def link(self, mentions: Iterable[int]) -> None:
        """Links each of these mentions to its antecedent, to another candidate, or to nothing."""
        table, partition = self._table, self._partition
        chosen, refused = {}, []
        for mention in mentions:
            antecedent = table.antecedent(mention)
            if antecedent == ROOT:
                if table.is_he_or_she(mention):
                    refused.append(mention)
                elif (person := self._singular_they(mention)) is not None:
                    chosen[mention] = True, person
            elif self._is_incompatible(mention, antecedent):
                refused.append(mention)
            elif antecedent != mention:
                chosen[mention] = self._names.is_shared(mention), antecedent
        entities = partition.numbers()
        wanted = entities.copy()
        wanted[list(chosen)] = entities[[antecedent for _, antecedent in chosen.values()]]
        masses = table.masses_within(entities, wanted)
        queue = [(is_last, -masses[mention], mention, other) for mention, (is_last, other) in chosen.items()]
        # A short form that fits several people goes last, when the pronouns that refer to it have shown its gender.
        for _, mass, mention, antecedent in sorted(queue):
            found = conflict(partition[mention], partition[antecedent])
            is_singular_they = table.antecedents[mention] == ROOT and found is Conflict.GENDER
            if not found or is_singular_they or self._overrules(mention, antecedent, -mass, found):
                self._accept(mention, antecedent)
            else:
                refused.append(mention)
        for mention in sorted(refused):
            self._fall_back(mention)

    def probabilities(self) -> list[float]:
        """Each link's probability, by mention: the sum over its candidates in its entity, or its fallback's share."""
        entities = self._partition.numbers()
        masses = self._table.masses_within(entities, entities)
        for mention, share in self._fallbacks.items():
            masses[mention] = max(masses[mention], share)
        return np.minimum(masses, 1.0).tolist()

    def _accept(self, mention: int, antecedent: int) -> None:
        self.accepted[mention] = antecedent
        self._partition.join(mention, antecedent)

    def _is_incompatible(self, mention: int, other: int) -> bool:
        """Whether a link would give "they" to one of two people, or a heading to a mention with none of its words."""
        table, partition = self._table, self._partition
        if table.is_they(mention) and self._is_one_of_two(mention, other):
            return True
        if table.is_in_heading(mention) == table.is_in_heading(other) or partition[mention] is partition[other]:
            return False
        if table.roles[mention] is table.roles[other] is Role.PHRASE:
            return not table.clauses.share_a_word(table.spans[mention], table.spans[other])
        return table.is_he_or_she(mention) and len(partition[other].members) == 1

    def _singular_they(self, pronoun: int) -> int | None:
        """The person just named, if the model's best candidate for "they". The corpora have few such links."""
        table = self._table
        if not table.is_they(pronoun):
            return None
        other, mass = max(table.candidates(pronoun), key=lambda pair: pair[1], default=(pronoun, 0.0))
        if mass < _LEAST_FALLBACK_HE_SHE or other not in self._names.spelled or not table.is_typed_person(other):
            return None
        is_near = table.sentence(pronoun) - table.sentence(other) <= 1
        is_free = len(self._partition[other].genders & PERSONAL) != 1 and not self._is_one_of_two(pronoun, other)
        return other if is_near and is_free else None

    def _is_one_of_two(self, pronoun: int, other: int) -> bool:
        """After "Tomas met Lena", "they" is not Tomas. Only the types tell that from "Acme hired Lena"."""
        table, names = self._table, self._names

        def is_named_person(one: int) -> bool:
            return one in names.spelled and table.is_typed_person(one)

        if not (is_named_person(other) and table.clauses.is_subject(table.spans[pronoun])):
            return False
        span = table.spans[other]
        near = table.starting_in(span.first - _CLAUSE, span.last + _CLAUSE)
        spans = [table.spans[one] for one in near if is_named_person(one)]
        return any(table.clauses.share_a_verb(span, one) for one in spans)

    def _overrules(self, mention: int, antecedent: int, mass: float, found: Conflict) -> bool:
        """A sure link may give a thing a second name, and a person "they" or a new pronoun."""
        table, spelled = self._table, self._names.spelled
        if mass < _SURE or found is Conflict.CERTAIN:
            return False
        if found is Conflict.NAME:
            return mention in spelled and antecedent in spelled
        is_near = table.roles[antecedent] is Role.PHRASE and table.sentence(mention) - table.sentence(antecedent) <= 1
        return is_near and sum(self._partition[antecedent].evidence) < _LITTLE_EVIDENCE

    def _people_just_named(self, pronoun: int) -> dict[EntityState, int]:
        table, partition, spelled = self._table, self._partition, self._names.spelled
        here = table.spans[pronoun].first
        return {
            partition[one]: one
            for one in table.starting_in(here - _RECENT, here)
            if one in spelled
            and (partition[one].is_person or not table.clauses.is_place(table.spans[one]))
            and not conflict(partition[pronoun], partition[one])
        }

    def _fall_back(self, mention: int) -> None:
        table, partition = self._table, self._partition
        own = partition[mention]
        masses: dict[EntityState, float] = defaultdict(float)
        nearest: dict[EntityState, tuple[float, int]] = {}
        ruled_out = 0.0
        for other, mass in table.candidates(mention):
            if self._is_incompatible(mention, other):
                ruled_out += mass
            elif other != mention:
                entity = partition[other]
                masses[entity] += mass
                nearest[entity] = max(nearest.get(entity, (0.0, other)), (mass, other))
        for entity in [entity for entity in masses if conflict(own, entity)]:
            ruled_out += masses.pop(entity)
        total = 1 - (1 - _LOST) * min(ruled_out, 1.0)
        if ruled_out > 0.5 and table.is_he_or_she(mention):
            # The model put most on one person, so what it left for the others says little.
            for entity, other in self._people_just_named(mention).items():
                masses[entity] += _JUST_NAMED
                total += _JUST_NAMED
                nearest.setdefault(entity, (0.0, other))
        if masses:
            best = max(masses, key=masses.__getitem__)
            share = masses[best] / total
            if share >= (_LEAST_FALLBACK_HE_SHE if table.is_he_or_she(mention) else _LEAST_FALLBACK):
                self._fallbacks[mention] = share
                self._accept(mention, nearest[best][1])

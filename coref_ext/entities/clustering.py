"""Accepts the model's links from the surest down. A mention whose link is refused falls back to its next candidate."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import Conflict, EntityState, Partition, conflict
from coref_ext.text.lang.en.pronouns import is_reflexive

_SURE = 0.8  # a link that overrules a gender
_LITTLE_EVIDENCE = 6  # pronouns: an entity with more has a settled gender
_LEAST_FALLBACK, _LEAST_FALLBACK_HE_SHE = 0.5, 0.15
# Of a refused link's mass, the share that goes to no other candidate.
_LOST = 0.08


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
            may_overrule = found is Conflict.GENDER and -mass >= _SURE
            if not found or (may_overrule and self._may_change_pronoun(mention, antecedent)):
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

    def _may_change_pronoun(self, mention: int, antecedent: int) -> bool:
        """Whether someone who was just mentioned, and has had few pronouns, may take "they" or a new one."""
        table = self._table
        is_near = table.roles[antecedent] is Role.PHRASE and table.sentence(mention) - table.sentence(antecedent) <= 1
        return is_near and sum(self._partition[antecedent].evidence) < _LITTLE_EVIDENCE

    def _fall_back(self, mention: int) -> None:
        table, partition = self._table, self._partition
        own = partition[mention]
        masses: dict[EntityState, float] = defaultdict(float)
        nearest: dict[EntityState, tuple[float, int]] = {}
        for other, mass in table.candidates(mention):
            if other != mention:
                entity = partition[other]
                masses[entity] += mass
                nearest[entity] = max(nearest.get(entity, (0.0, other)), (mass, other))
        ruled_out = sum(masses.pop(entity) for entity in list(masses) if conflict(own, entity))
        total = 1 - (1 - _LOST) * min(ruled_out, 1.0)
        if masses:
            best = max(masses, key=masses.__getitem__)
            share = masses[best] / total
            if share >= (_LEAST_FALLBACK_HE_SHE if table.is_he_or_she(mention) else _LEAST_FALLBACK):
                self._fallbacks[mention] = share
                self._accept(mention, nearest[best][1])

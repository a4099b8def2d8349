"""Accepts the model's links from the surest down. A mention whose link is refused falls back to its next candidate."""

from collections import defaultdict
from collections.abc import Iterable

from coref_ext.decoding import ROOT
from coref_ext.document import Span
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import PERSONAL, Conflict, EntityState, Partition, conflict
from coref_ext.text.lang.en.pronouns import is_reflexive

_SURE = 0.8  # a link that overrules a conflict
_LITTLE_EVIDENCE = 6  # pronouns: an entity with more has a settled gender
_LEAST_FALLBACK, _LEAST_FALLBACK_HE_SHE = 0.5, 0.15
# Of a refused link's mass, the share that goes to no other candidate.
_LOST = 0.08
_JUST_NAMED = 0.25  # the mass that a refusal gives to each person just named
_RECENT, _CLAUSE = 30, 10  # words
_LEAST_NAMING = 0.5
_SPEECH_ROLES = (Role.SPEAKER, Role.LISTENER)


class EasyFirstClustering:
    """Merges entities along the model's links, unless their names or genders conflict."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, self._table, self._names = partition, partition.table, names
        self.accepted: dict[int, int] = {}  # each mention's antecedent
        self._fallbacks: dict[int, float] = {}
        self._postponed: list[int] = []

    def separate_arguments(self) -> None:
        """Keeps apart a subject and its object ("she saw her"), and an owner and the owned ("his aunt")."""
        table, clauses = self._table, self._table.clauses
        for mention in sorted((table.in_tree | self._names.spelled.keys()) - table.replaced.keys()):
            span = table.spans[mention]
            owner = table.find(Span(span.first, span.first)) if span.first < span.last else None
            if owner is not None and table.is_he_or_she(owner) and clauses.gender_of(span) is not None:
                self._partition.separate(mention, owner)
            for word in clauses.objects_of(clauses.syntax.head_of(span)):
                other = None if is_reflexive(clauses.words[word]) else table.headed_by(word)
                if other is not None and (other in self._names.spelled or table.roles[other] is not Role.PHRASE):
                    self._partition.separate(mention, other)

    def link(self, mentions: Iterable[int]) -> None:
        """Links each of these mentions to its antecedent, to another candidate, or to nothing."""
        table, partition = self._table, self._partition
        queue, refused = [], []
        for mention in mentions:
            antecedent = table.antecedent(mention)
            if antecedent == ROOT:
                if table.is_he_or_she(mention):
                    refused.append(mention)
                elif (person := self._singular_they(mention)) is not None:
                    queue.append((True, -self._mass(mention, person), mention, person))
            elif self._awaits_speaker(mention, antecedent):
                refused.append(mention)
                self._postponed.append(mention)
            elif self._is_incompatible(mention, antecedent):
                refused.append(mention)
            elif antecedent != mention:
                queue.append((self._names.is_shared(mention), -self._mass(mention, antecedent), mention, antecedent))
        # A short form that fits several people goes last, when the pronouns that refer to it have shown its gender.
        for _, mass, mention, antecedent in sorted(queue):
            found = conflict(partition[mention], partition[antecedent])
            if -mass < _LEAST_NAMING and self._would_name(mention, antecedent):
                continue
            is_singular_they = found is Conflict.GENDER and table.antecedent(mention) == ROOT
            if found is Conflict.NONE or is_singular_they or self._overrules(mention, antecedent, -mass, found):
                self._accept(mention, antecedent)
            else:
                refused.append(mention)
        for mention in sorted(refused):
            self._fall_back(mention)

    def finish(self) -> None:
        """Tries the links that had to wait for the speakers."""
        for mention in self._postponed:
            antecedent = self._table.antecedent(mention)
            if mention not in self.accepted and not conflict(self._partition[mention], self._partition[antecedent]):
                self._accept(mention, antecedent)

    def probability(self, mention: int) -> float:
        """The probability of a mention's link: the sum over its candidates in its entity, or its fallback's share."""
        return min(1.0, max(self._mass(mention, mention), self._fallbacks.get(mention, 0.0)))

    def _mass(self, mention: int, member: int) -> float:
        get, entity = self._partition.get, self._partition[member]
        return sum(mass for other, mass in self._table.candidates(mention) if get(other) is entity)

    def _accept(self, mention: int, antecedent: int) -> None:
        self.accepted[mention] = antecedent
        self._partition.join(mention, antecedent)

    def _awaits_speaker(self, mention: int, other: int) -> bool:
        """In `"I know," he said`, it is "he" that must tell us who "I" is."""
        return self._table.roles[other] in _SPEECH_ROLES and self._table.depth(other) > self._table.depth(mention)

    def _is_incompatible(self, mention: int, other: int) -> bool:
        """Whether a link would join a person to a verb, or a heading to a mention that repeats none of its words."""
        table, partition, clauses = self._table, self._partition, self._table.clauses
        span, earlier = table.spans[mention], table.spans[other]
        if clauses.is_verb(span) or clauses.is_verb(earlier):
            return any(partition[one].is_person or partition[one].is_gendered for one in (mention, other))
        if self._is_one_of_two(mention, other):
            return True
        if table.is_in_heading(mention) == table.is_in_heading(other) or partition[mention] is partition[other]:
            return False
        if table.roles[mention] is table.roles[other] is Role.PHRASE:
            return not clauses.share_a_word(span, earlier)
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

        if not (table.is_they(pronoun) and is_named_person(other) and table.clauses.is_subject(table.spans[pronoun])):
            return False
        span = table.spans[other]
        near = table.starting_in(span.first - _CLAUSE, span.last + _CLAUSE)
        spans = [table.spans[one] for one in near if is_named_person(one)]
        return any(table.clauses.share_a_verb(span, one) for one in spans)

    def _would_name(self, mention: int, antecedent: int) -> bool:
        """Whether the link would name a long chain of pronouns after one stray mention."""
        own, chain = self._partition[mention], self._partition[antecedent]
        return mention in self._names.spelled and len(own.members) <= 2 < len(chain.members) and not chain.characters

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
            if self._awaits_speaker(mention, other) or self._is_incompatible(mention, other):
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

"""Finds the "they" that stands for two people named apart: "Tomas met Lena. They took a taxi."."""

from collections.abc import Iterator

from coref_ext.entities.mentions import Role
from coref_ext.entities.naming import Names
from coref_ext.entities.partition import PERSONAL, Partition, Profile
from coref_ext.text.english.lexicon import Gender

TWO_PEOPLE = 0.75  # how often the rule is right


def find_pairs(partition: Partition, names: Names) -> Iterator[tuple[int, tuple[Profile, ...], float]]:
    """Each such pronoun, its two people, and the probability."""
    table = partition.table
    chains = [
        sorted(entity.members, key=table.spans.__getitem__)
        for entity in dict.fromkeys(
            partition[mention]
            for mention, role in enumerate(table.roles)
            if role is Role.THIRD_PERSON and table.gender(mention) is Gender.PLURAL
        )
        if not entity.has_phrase and entity.genders == {Gender.PLURAL}
    ]
    for chain in chains:
        first, sentence = chain[0], table.sentence(chain[0])
        if table.roles[first] is not Role.THIRD_PERSON:
            continue
        people = _people_before(partition, names, first)
        if len(people) == 2 and all(person.bearers or person.members[0] in names.doubtful for person in people):
            for mention in chain:
                if table.sentence(mention) <= sentence + 2 and table.roles[mention] is Role.THIRD_PERSON:
                    yield mention, people, TWO_PEOPLE


def _people_before(partition: Partition, names: Names, pronoun: int) -> tuple[Profile, ...]:
    """Those of the pronoun's sentence and the one before, in its voice. None if anything plural is there too."""
    table, clauses = partition.table, partition.table.clauses
    stop = table.spans[pronoun].first
    start = table.document.sentence_bounds[max(0, table.sentence(pronoun) - 1)]
    people: dict[Profile, None] = {}
    for index in range(start, stop):
        if table.quotation_at[index] != table.quotation_at[stop] or (mention := table.best_at(index)) is None:
            continue
        span, entity = table.spans[mention], partition[mention]
        if entity.is_person or (entity.genders and entity.genders <= PERSONAL):
            people[entity] = None
        elif mention in names.spelled or (mention in names.doubtful and table.probabilities[mention] > 0.5):
            if not clauses.is_place(span) and Gender.NEUTER not in entity.genders:
                people[entity] = None
        elif table.probabilities[mention] > 0.1 and (Gender.PLURAL in entity.genders or clauses.is_plural(span)):
            return ()
    return tuple(people)

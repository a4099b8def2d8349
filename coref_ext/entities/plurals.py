"""Finds the "they" that stands for two people named apart, as after "Tomas met Lena"."""

from collections import defaultdict
from collections.abc import Iterator

from coref_ext.document import Span
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import EntityState, Partition
from coref_ext.text.lang.en.lexicon import Gender

# How often the rule is right where the two are one verb's subject and object, and elsewhere: for 19 of 21 pairs and
# 5 of 10 in news, biographies and novels (model-labelled), with one more right and one more wrong for smoothing.
ONE_CLAUSE, APART = 0.87, 0.5
_REACH = 40  # words

Pair = tuple[tuple[EntityState, ...], float]  # the two people, and the probability that they are meant


def find_pairs(partition: Partition, names: Names) -> Iterator[tuple[int, Pair]]:
    """Each such pronoun, and whom it means."""
    table = partition.table
    latest: dict[EntityState, tuple[int, Pair]] = {}  # for a chain of pronouns, a sentence and whom it meant there
    for mention in filter(table.is_they, table.third_person):
        chain, sentence = partition[mention], table.sentence(mention)
        if chain.has_phrase:
            continue
        pair = _pair_before(partition, names, mention) if table.clauses.is_subject(table.spans[mention]) else None
        if pair is None and chain in latest and sentence - latest[chain][0] <= 1:
            pair = latest[chain][1]
        elif pair is None or _has_nearer_antecedent(partition, mention):
            continue
        latest[chain] = sentence, pair
        yield mention, pair


def _has_nearer_antecedent(partition: Partition, pronoun: int) -> bool:
    """Whether it carries on an earlier "they", whose meaning is not known."""
    table, antecedent = partition.table, partition.table.antecedents[pronoun]
    is_near = antecedent >= 0 and table.sentence(pronoun) - table.sentence(antecedent) <= 2
    return is_near and table.roles[antecedent] is not Role.PHRASE


def _pair_before(partition: Partition, names: Names, pronoun: int) -> Pair | None:
    """The only two people of this sentence and the last, if one is a subject and nothing there is plural."""
    table, clauses = partition.table, partition.table.clauses
    stop = table.spans[pronoun].first
    start = max(stop - _REACH, table.document.sentence_bounds[max(0, table.sentence(pronoun) - 1)])
    people: dict[EntityState, list[Span]] = defaultdict(list)
    end = -1
    for index in range(start, stop):
        if index <= end or table.quotation_at[index] != table.quotation_at[stop]:
            continue
        if (mention := table.best_at(index)) is None:
            continue
        span, entity = table.spans[mention], partition[mention]
        is_name = mention in names.spelled
        if table.roles[mention] in (Role.SPEAKER, Role.LISTENER):
            continue
        if entity.is_person or entity.is_gendered or (is_name and not entity.genders and not clauses.is_place(span)):
            if not (is_name or entity.characters):
                return None
            people[entity].append(span)
            end = span.last
        elif table.probabilities[mention] > 0.1 and (Gender.PLURAL in entity.genders or clauses.is_plural(span)):
            return None
    spans = [span for own in people.values() for span in own]
    subjects = list(filter(clauses.is_subject, spans))
    if len(people) != 2 or not subjects:
        return None
    is_one_clause = any(clauses.share_a_verb(subject, other) for subject in subjects for other in spans)
    return tuple(people), ONE_CLAUSE if is_one_clause else APART

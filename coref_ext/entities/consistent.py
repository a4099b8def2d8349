"""The `consistent` entity builder: the model's links, held to what names, genders and speakers allow."""

from collections import defaultdict
from functools import cache
from operator import attrgetter

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.document import Span
from coref_ext.entities.clustering import EasyFirstClustering
from coref_ext.entities.grouping import DecodedSpans, Grouping, Join, Name, Quotation
from coref_ext.entities.kin import Kin
from coref_ext.entities.mentions import PERSONAL, MentionTable
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import EntityState, Partition
from coref_ext.entities.plurals import find_pairs
from coref_ext.entities.rules import PRECISION
from coref_ext.entities.speakers.resolution import SpeakerResolver


def consistent_entities(decoded: DecodedSpans) -> Grouping:
    """Joins names, links the narration, then finds the speakers of quotations and links those, outermost first."""
    table = MentionTable(decoded)
    partition = Partition(table)
    names = Names(partition)
    clustering, speakers = EasyFirstClustering(partition, names), SpeakerResolver(partition, names)
    by_depth = defaultdict(list)
    for mention, antecedent in enumerate(table.antecedents):
        if (antecedent != ROOT or mention in table.third_person) and mention not in table.replaced:
            by_depth[table.depth(mention)].append(mention)

    clustering.separate_arguments()
    kin = Kin(partition, names)
    for depth in range(1 + max((quoted.depth for quoted in table.quotations), default=0)):
        if depth:
            speakers.resolve_quotations(depth)
        else:
            speakers.resolve_narration()
        kin.join()
        clustering.link(mention for mention in by_depth[depth] if mention not in speakers.resolved)
    kin.join()
    alone = {table.replaced.get(mention, mention) for mention in np.flatnonzero(decoded.stands_alone).tolist()}
    return _grouping(partition, names, clustering, speakers, alone)


def _grouping(
    partition: Partition, names: Names, clustering: EasyFirstClustering, speakers: SpeakerResolver, alone: set[int]
) -> Grouping:
    table, spans = partition.table, partition.table.spans
    single = {partition[mention] for mention in alone}
    entities = [one for one in partition.entities() if len(one.members) > 1 or one.given or one in single]
    for entity in entities:
        entity.members.sort(key=spans.__getitem__)
    entities.sort(key=lambda entity: spans[entity.members[0]])
    numbers = {entity: number for number, entity in enumerate(entities)}
    named = {number: name for entity, number in numbers.items() if (name := names.name_of(entity))}

    rules = {
        Join(spans[one], None if other is None else spans[other], PRECISION[rule] * weight): rule
        for one, other, rule, weight in partition.joins
    }
    probabilities = clustering.probabilities()
    links = (Join(spans[one], spans[other], probabilities[one]) for one, other in clustering.accepted.items())
    joins = [*rules, *links]
    confidences = _confidences(joins)

    @cache
    def name_of(entity: EntityState) -> Name | None:
        name = named.get(numbers[entity]) if entity in numbers else names.name_of(entity)
        return name or names.description_of(entity)

    def part(entity: EntityState) -> int | Name:
        name = name_of(entity)
        return name if name and entity not in numbers else numbers[entity]

    def quotation(number: int) -> Quotation:
        span = table.quotations[number].span
        if number not in speakers.of_quotation:
            return Quotation(span)
        mention, probability = speakers.of_quotation[number]
        if table.is_he_or_she(mention):  # "she said" is only as sure as who "she" is
            probability *= confidences.get(spans[mention], 1.0)
        name = name_of(partition[mention])
        return Quotation(span, name.text if name else None, numbers.get(partition[mention]), round(probability, 3))

    return Grouping(
        clusters=[[spans[mention] for mention in entity.members] for entity in entities],
        confidences=[
            [confidences.get(spans[one], table.probabilities[one]) for one in own.members] for own in entities
        ],
        joins=joins,
        names=named,
        quotations=[quotation(number) for number, quoted in enumerate(table.quotations) if quoted.depth == 1],
        plurals={spans[they]: (tuple(map(part, pair)), mass) for they, (pair, mass) in find_pairs(partition, names)},
        people={number: _gender(one) for one, number in numbers.items() if one.is_person or one.is_gendered},
        rules=rules,
    )


def _confidences(joins: list[Join]) -> dict[Span, float]:
    """Each mention's surest join to an earlier one, or else to a later one."""
    backward: dict[Span, float] = {}
    forward: dict[Span, float] = {}
    for span, other, probability in sorted(joins, key=attrgetter("probability")):
        earlier, later = (other, span) if other and other < span else (span, other or span)
        backward[later] = forward[earlier] = probability  # the surest comes last
    return forward | backward


def _gender(entity: EntityState) -> str | None:
    genders = entity.genders & PERSONAL
    return next(iter(genders)).name.lower() if len(genders) == 1 else None

"""Joins the entities that the links left without a name: a relative described twice, and stray chains of pronouns."""

from collections import defaultdict

from coref_ext.entities.partition import Partition, Profile, conflict

SAME_KIN = 0.8  # how often the rule is right
_LIKELY_MENTION = 0.3
# The mass that stands for "none of them": a chain with a description may well be someone new.
_DOUBT_OF_PRONOUNS, _DOUBT_OF_DESCRIPTION = 0.2, 0.6
_LEAST_ADOPTION = 0.5


def join_kin(partition: Partition) -> None:
    """One person's "my father" and "her father" are the same man."""
    table = partition.table
    first: dict[tuple[Profile, str], int] = {}
    for mention, span in enumerate(table.spans):
        if table.probabilities[mention] > _LIKELY_MENTION and (found := table.clauses.sole_kin(span)):
            owner = table.find(found[0])
            entity = None if owner is None else partition.get(owner)
            if entity is not None and entity.is_person and mention not in table.replaced:
                partition.try_join(mention, first.setdefault((entity, found[1]), mention), SAME_KIN)


def adopt_strays(partition: Partition) -> None:
    """A nameless "he" or "she" joins the named person who has most of the mass of all links between it and others."""
    table = partition.table
    strays = {one for one in partition.entities() if one.is_gendered and not (one.bearers or one.is_person)}
    links: dict[Profile, dict[Profile, list[tuple[float, int, int]]]] = defaultdict(lambda: defaultdict(list))
    for mention in range(len(table.spans)):
        own = partition.get(mention)
        if own is not None and (own in strays or own.is_person):
            for other, mass in table.candidates(mention):
                theirs = partition.get(other)
                stray, named = (own, theirs) if own in strays else (theirs, own)
                if stray in strays and named is not None and named.bearers and named.is_person:
                    links[stray][named].append((mass, mention, other))
    for stray, by_person in links.items():
        options = [
            (sum(mass for mass, _, _ in found), mention, other)
            for found in by_person.values()
            for _, mention, other in [max(found)]
            if not conflict(partition[mention], partition[other])
        ]
        if options:
            mass, mention, other = max(options)
            doubt = _DOUBT_OF_DESCRIPTION if stray.has_phrase else _DOUBT_OF_PRONOUNS
            if (share := mass / (sum(option[0] for option in options) + doubt)) > _LEAST_ADOPTION:
                partition.join(mention, other, 0.85 * share)

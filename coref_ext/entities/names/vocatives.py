"""Vocatives: names that people are addressed by. They show the narrator's name, and whose a nickname is."""

from collections import Counter, defaultdict

from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import EntityState, Partition
from coref_ext.entities.speakers.dialogue import Exchange
from coref_ext.entities.speakers.turns import Turn, TurnFinder

_LEAST_CALLS = 4
_LEAST_AGREEMENT = 0.6

Calls = list[tuple[int, int]]  # (turn, mention)


def name_narrator(partition: Partition, names: Names, narrator: int) -> None:
    """Gives the narrator the name that others address them by, and that the narration hardly ever uses."""
    entity, turns = partition[narrator], TurnFinder(partition, names).turns(1)
    is_own = [turn.tag is not None and partition[turn.tag] is entity for turn in turns]
    votes: Counter[EntityState] = Counter()
    called: dict[EntityState, int] = {}
    for place, turn in enumerate(turns):
        beside = [partition[mention] for mention in (turn.actor, *turn.bystanders) if mention is not None]
        is_near = any(is_own[max(0, place - 1) : place + 2]) or entity in beside
        for person, mention in {partition[mention]: mention for mention in turn.called}.items():
            votes[person] += -2 if is_own[place] else is_near
            called.setdefault(person, mention)
    for person, count in votes.most_common():
        if not entity.characters and person.characters and count > 3 * person.characters[0].narrated:
            partition.join(narrator, called[person], "narrators_name")
            break
    for character, mention in names.anchors.items():
        if character.narrated > 1:
            partition.separate(mention, narrator)


def set_nicknames_aside(partition: Partition, turns: list[Turn]) -> list[Calls]:
    """Removes and returns frequent vocatives that the narration never uses, which would pass for other people."""
    calls: dict[EntityState, Calls] = defaultdict(list)
    for place, turn in enumerate(turns):
        for mention in turn.called:
            calls[partition[mention]].append((place, mention))
    # An entity with more than its names has been placed by its links.
    found = {
        person: own
        for person, own in calls.items()
        if len(own) >= _LEAST_CALLS and len(person.characters) == 1 and not person.given
        if not person.characters[0].narrated and len(person.members) <= person.characters[0].count
    }
    for turn in turns:
        turn.called = [mention for mention in turn.called if partition[mention] not in found]
    return list(found.values())


def join_nicknames(partition: Partition, nicknames: list[Calls], exchanges: list[Exchange]) -> None:
    """Gives a nickname to the character who is most often addressed by it."""
    for calls in nicknames:
        heard: dict[EntityState, float] = defaultdict(float)
        hearers: dict[EntityState, int] = {}
        for place, _ in calls:
            if (listener := exchanges[place].listener) is not None:
                heard[partition[listener.mention]] += listener.probability / len(calls)
                hearers[partition[listener.mention]] = listener.mention
        if heard and heard[person := max(heard, key=heard.__getitem__)] > _LEAST_AGREEMENT:
            own = partition[calls[0][1]]
            is_titled = own.characters[0].forms[0].title and person.characters
            if not is_titled and not own.genders.isdisjoint(person.genders) and person not in own.apart:
                partition.join(calls[0][1], hearers[person], "nickname", heard[person])

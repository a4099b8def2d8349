"""The narrator's name, which the narration seldom gives and the others' vocatives do."""

from collections import Counter

from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import EntityState, Partition
from coref_ext.entities.speakers.turns import TurnFinder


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

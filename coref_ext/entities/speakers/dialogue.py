"""Who says each turn, and to whom: a hidden Markov model whose state is the pair (speaker, listener).

Its transitions say that people mostly answer whoever spoke to them. Its evidence is each turn's clues.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from coref_ext.entities.mentions import Role
from coref_ext.entities.partition import EntityState, Partition, conflict
from coref_ext.entities.speakers.turns import Turn

_STRANGERS = 2  # every scene may have people whom no clue names
_MOST_PEOPLE = 8
_SCENE_BREAK = 250  # words of narration
_PAUSE = 40
_REACH = 6  # turns from a clue to someone, within which they are surely present

# Likelihoods, beside 1 for the person whom a clue points to.
_NOT_NAMED_BY_TAG = 0.001
_NOT_PRONOUNS_ANTECEDENT = 0.05
_DESCRIBED_BY_TAG = 0.4
_NOT_ACTOR = 0.12
_NOT_CALLED = 0.08
_DISCUSSED = 0.1
_FOR_LINK, _AGAINST_LINK = 3.0, 0.7
_ABSENT, _STRANGER = 0.4, 0.6


class Guess(NamedTuple):
    """A person, and the probability that they are the one."""

    mention: int  # the nearest clue that names the person
    probability: float


class Exchange(NamedTuple):
    """Who says a turn, and to whom."""

    speaker: Guess | None
    listener: Guess | None


def attribute_turns(partition: Partition, turns: list[Turn], narrator: int | None) -> Iterator[Exchange]:
    """The likeliest speaker and listener of each turn, by the forward-backward algorithm over each scene."""
    scene: list[Turn] = []
    people: set[EntityState] = set()
    for turn in turns:
        own = {partition[mention] for mention in _clues(turn)}
        if scene and (turn.gap > _SCENE_BREAK or len(people | own) > _MOST_PEOPLE):
            yield from _Scene(partition, scene, narrator).exchanges()
            scene, people = [], set()
        scene.append(turn)
        people |= own
    if scene:
        yield from _Scene(partition, scene, narrator).exchanges()


def _clues(turn: Turn) -> list[int]:
    clues = [turn.tag, turn.actor, *turn.called[:2], *turn.bystanders]
    return [mention for mention in clues if mention is not None]


@cache
def _transitions(people: int, after_pause: bool) -> np.ndarray:
    """(people², people²), from (speaker, listener) to the next such pair."""
    speaker, listener, then, to = np.indices((people,) * 4)
    is_third = (then != speaker) & (then != listener)
    moves = [
        ((then == listener) & (to == speaker), 0.40 if after_pause else 0.80),  # an answer
        ((then == speaker) & (to == listener), 0.25 if after_pause else 0.04),  # more from the same speaker
        ((then == listener) & (to != speaker), 0.05),
        ((then == speaker) & (to != listener), 0.05 if after_pause else 0.01),
        (is_third & ((to == speaker) | (to == listener)), 0.12 if after_pause else 0.09),  # someone joins in
        (then >= 0, 0.13 if after_pause else 0.01),
    ]
    matrix = np.zeros((people**2, people**2))
    for allowed, probability in moves:
        rows = (allowed & (then != to)).reshape(matrix.shape)
        matrix += probability * rows / rows.sum(axis=1, keepdims=True).clip(1)
    return matrix


class _Scene:
    def __init__(self, partition: Partition, turns: list[Turn], narrator: int | None) -> None:
        self._partition, self._turns = partition, turns
        self._clues: dict[EntityState, list[tuple[int, int]]] = {}  # (turn, mention)
        for place, turn in enumerate(turns):
            for mention in _clues(turn):
                self._clues.setdefault(partition[mention], []).append((place, mention))
        self._narrator = None if narrator is None else partition[narrator]
        if narrator is not None:
            self._clues.setdefault(partition[narrator], [(0, narrator)])
        self._people = list(self._clues)
        self._numbers = {person: number for number, person in enumerate(self._people)}
        self._size = len(self._people) + _STRANGERS

    def exchanges(self) -> list[Exchange]:
        size, turns = self._size, self._turns
        speakers = np.full((len(turns), size), _ABSENT)
        speakers[:, -_STRANGERS:] = _STRANGER
        for number, clues in enumerate(self._clues.values()):
            for place, _ in clues:
                speakers[max(0, place - _REACH) : place + _REACH + 1, number] = 1
        listeners = np.sqrt(speakers)
        for turn, speaker, listener in zip(turns, speakers, listeners, strict=True):
            self._weigh(turn, speaker, listener)
        evidence = (speakers[:, :, None] * listeners[:, None, :] * (1 - np.eye(size))).reshape(len(turns), -1)
        steps = [_transitions(size, turn.gap > _PAUSE) for turn in turns]
        forward, backward = evidence.copy(), np.ones_like(evidence)
        for place in range(1, len(turns)):
            forward[place] *= forward[place - 1] @ steps[place] / forward[place - 1].sum()
            back = len(turns) - place
            message = steps[back] @ (evidence[back] * backward[back])
            backward[back - 1] = message / message.sum()
        posterior = (forward * backward).reshape(-1, size, size)
        posterior /= posterior.sum(axis=(1, 2), keepdims=True)
        pairs = zip(self._guesses(posterior.sum(axis=2)), self._guesses(posterior.sum(axis=1)), strict=True)
        return [Exchange(*pair) for pair in pairs]

    def _guesses(self, posterior: np.ndarray) -> Iterator[Guess | None]:
        for place, row in enumerate(posterior[:, :-_STRANGERS].tolist()):
            if not row:
                yield None
                continue
            probability = max(row)
            clues = self._clues[self._people[row.index(probability)]]
            after = bisect_left(clues, (place, 0))
            _, mention = min(clues[max(0, after - 1) : after + 1], key=lambda clue: abs(clue[0] - place))
            tag = self._turns[place].tag
            is_tagged = tag is not None and self._partition[tag] is self._partition[mention]
            yield Guess(tag if tag is not None and is_tagged else mention, probability)

    def _weigh(self, turn: Turn, speaker: np.ndarray, listener: np.ndarray) -> None:
        partition, numbers = self._partition, self._numbers
        if turn.tag is not None:
            tagged = partition[turn.tag]
            weights = [self._if_tagged(turn.tag, tagged, person) for person in self._people]
            speaker *= weights + [_NOT_NAMED_BY_TAG] * _STRANGERS
        elif turn.actor is not None:
            speaker *= _NOT_ACTOR
            speaker[numbers[partition[turn.actor]]] /= _NOT_ACTOR
        called = [numbers[person] for mention in turn.called if (person := partition[mention]) in numbers]
        if called:
            listener *= _NOT_CALLED
            listener[called] /= _NOT_CALLED
            speaker[called] *= _NOT_CALLED**2
        for person in {partition[mention] for mention in turn.discussed}:
            if person in numbers and numbers[person] not in called:
                speaker[numbers[person]] *= _DISCUSSED
                listener[numbers[person]] *= _DISCUSSED
        self._weigh_links(turn, speaker, listener)

    def _weigh_links(self, turn: Turn, speaker: np.ndarray, listener: np.ndarray) -> None:
        """The model's own links from the turn's "I", "you", "he" and "she" to the people of the scene."""
        table, get = self._partition.table, self._partition.get
        most: dict[tuple[Role, int], float] = {}
        for mention in turn.pronouns:
            masses: dict[int, float] = defaultdict(float)
            for other, mass in table.candidates(mention):
                if (entity := get(other)) in self._numbers:
                    masses[self._numbers[entity]] += mass
            for number, mass in masses.items():
                key = table.roles[mention], number
                most[key] = max(most.get(key, 0.0), mass)
        for (role, number), mass in most.items():
            if role is Role.THIRD_PERSON:
                speaker[number] *= 1 - _AGAINST_LINK * min(mass, 1)
                listener[number] *= 1 - _AGAINST_LINK * min(mass, 1)
            elif role is not Role.SPEAKERS_GROUP:
                (speaker if role is Role.SPEAKER else listener)[number] *= 1 + _FOR_LINK * mass

    def _if_tagged(self, tag: int, tagged: EntityState, person: EntityState) -> float:
        """The likelihood of this tag, if `person` is the speaker."""
        if person is tagged:
            return 1.0 if tagged.characters or tagged.is_person else _DESCRIBED_BY_TAG
        if person is self._narrator:
            return _NOT_NAMED_BY_TAG
        if self._partition.table.roles[tag] is Role.THIRD_PERSON and tagged.characters:
            return _NOT_PRONOUNS_ANTECEDENT if tagged.genders & person.genders else _NOT_NAMED_BY_TAG
        is_open = not (tagged.characters or tagged.is_person) and bool(tagged.genders & person.genders)
        return _DESCRIBED_BY_TAG if is_open and not conflict(tagged, person) else _NOT_NAMED_BY_TAG

"""The decoder against enumeration, with a scorer that shares no code with it."""

from itertools import pairwise, product

import numpy as np
import pytest

from coref_ext.decoding.arcs import Arcs, best_siblings
from coref_ext.decoding.eisner import eisner
from coref_ext.decoding.hill_climbing import refresh_worth
from coref_ext.decoding.trees import greedy_tree, second_order_tree

pytestmark = pytest.mark.slow  # Numba compiles the decoders

SEEDS = range(60)


class Case:
    def __init__(self, seed, gamma=None):
        chance = np.random.default_rng(seed)
        self.size, columns = int(chance.integers(1, 8)), int(chance.integers(1, 5))
        self.gamma = chance.choice([0.2, 0.5, 0.8]) if gamma is None else gamma
        self.antecedents = np.repeat(np.arange(self.size)[:, None], columns, axis=1)
        self.scores = np.full((self.size, columns), -np.inf)
        for span in range(self.size):
            heads = chance.permutation(span)[:columns]
            self.antecedents[span, : len(heads)], self.scores[span, : len(heads)] = (
                heads,
                chance.normal(0.5, 1, len(heads)),
            )
        self.triples = chance.normal(0, 1, (self.size,) * 3)
        self.arcs = Arcs.among(self.antecedents, np.isfinite(self.scores))
        self.arc_scores = self.gamma * self.scores[self.arcs.child, self.arcs.column]
        scored = (self.score_pairs(self.arcs, *pairs) for pairs in self.arcs.sibling_pairs(at_once=3))
        self.pair_scores = np.concatenate([np.zeros(0), *scored])

    def score_pairs(self, arcs, arc, sibling):
        return (1 - self.gamma) * self.triples[arcs.child[arc], arcs.head[arc], arcs.child[sibling]]

    def choices(self, span):
        return [-1, *self.antecedents[span][np.isfinite(self.scores[span])]]

    def trees(self):
        return product(*map(self.choices, range(self.size)))

    def score(self, heads):
        total = 0.0
        for head in range(self.size):
            children = [span for span in range(self.size) if heads[span] == head]
            total += sum(self.gamma * self.scores[i][list(self.antecedents[i]).index(head)] for i in children)
            total += sum((1 - self.gamma) * self.triples[i, head, k] for k, i in pairwise(children))
        return total

    def decode(self, start, margin=None):
        return second_order_tree(self.antecedents, self.scores, self.gamma, self.score_pairs, start, margin)

    def eisner_tree(self):
        return np.append(self.arcs.head, -1)[eisner(self.arcs, self.arc_scores, self.pair_scores)]


def is_projective(heads):
    return not any(heads[between] < head for span, head in enumerate(heads) for between in range(head + 1, span))


def moved(heads, span, head):
    return [*heads[:span], head, *heads[span + 1 :]]


@pytest.mark.parametrize("seed", SEEDS)
def test_eisner_finds_the_best_projective_tree(seed):
    case = Case(seed)
    assert tuple(case.eisner_tree()) == max(filter(is_projective, case.trees()), key=case.score)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_move_gains_what_rescoring_says(seed):
    case, chance = Case(seed), np.random.default_rng(seed)
    heads = [chance.choice(case.choices(span)) for span in range(case.size)]
    arc_of = {pair: arc for arc, pair in enumerate(zip(case.arcs.child, case.arcs.head, strict=True))}
    chosen = np.array([arc_of.get(pair, -1) for pair in enumerate(heads)])
    worth = np.zeros(len(arc_of) + 1)  # the last is the root's
    for head in range(case.size):
        refresh_worth(case.arcs, case.arc_scores, case.pair_scores, chosen, head, worth)
    for span in range(case.size):
        for head in case.choices(span):
            gain = worth[arc_of.get((span, head), -1)] - worth[chosen[span]]
            assert gain == pytest.approx(case.score(moved(heads, span, head)) - case.score(heads), abs=1e-12)


@pytest.mark.parametrize("seed", SEEDS)
def test_climbing_takes_the_best_move_until_none_helps(seed):
    case = Case(seed)
    reached = []
    for start, heads in [("eisner", case.eisner_tree()), ("greedy", greedy_tree(case.antecedents, case.scores))]:
        while True:
            best = max((moved(heads, i, head) for i in range(case.size) for head in case.choices(i)), key=case.score)
            if case.score(best) <= case.score(heads) + 1e-9:
                break
            heads = best
        assert list(case.decode(start)) == list(heads)
        reached.append(case.score(heads))
    assert case.score(case.decode("best")) == pytest.approx(max(reached))


@pytest.mark.parametrize("start", ["eisner", "greedy", "best"])
@pytest.mark.parametrize("margin", [None, 0.5])
def test_gamma_of_one_is_greedy(start, margin):
    for case in (Case(seed, gamma=1.0) for seed in SEEDS):
        greedy = greedy_tree(case.antecedents, case.scores)
        assert tuple(greedy) == max(case.trees(), key=case.score)
        assert list(case.decode(start, margin)) == list(greedy)


def test_a_margin_scores_only_contested_pairs():
    antecedents = np.array([[0, 0], [0, 1], [0, 1], [0, 2]])
    scores = np.array([[-np.inf, -np.inf], [9, -np.inf], [8, 9], [1, 9]])
    asked = []

    def score_pairs(arcs, arc, sibling):
        asked.extend(zip(arcs.child[arc], arcs.head[arc], arcs.child[sibling], strict=True))
        return np.full(len(arc), 2.0)

    assert list(second_order_tree(antecedents, scores, 0.8, score_pairs, margin=5)) == [-1, 0, 0, 2]
    assert asked == [(2, 0, 1)]


def test_a_tie_goes_to_the_root():
    antecedents, scores = np.array([[0], [0]]), np.array([[-np.inf], [0.0]])
    assert list(second_order_tree(antecedents, scores, 0.8, lambda _, arc, __: np.zeros(len(arc)))) == [-1, -1]


def test_the_sibling_score_breaks_the_contradictory_link():
    """Clinton, Hillary Clinton, he: both like "Clinton", and only one of them can have it."""
    antecedents = np.array([[0, 0], [0, 1], [0, 1]])
    scores = np.array([[-np.inf, -np.inf], [3.0, -np.inf], [1.0, -6.0]])

    def he_beside_hillary(_, arc, __):
        return np.full(len(arc), 0.2 * -8.0)

    assert list(greedy_tree(antecedents, scores)) == [-1, 0, 0]
    assert list(second_order_tree(antecedents, scores, 0.8, he_beside_hillary)) == [-1, 0, -1]


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_best_siblings_are_the_best_earlier_arcs(count):
    for case in map(Case, SEEDS):
        for arc, row in enumerate(best_siblings(case.arcs, case.arc_scores, count)):
            earlier = [other for other in range(arc) if case.arcs.head[other] == case.arcs.head[arc]]
            assert list(row[row >= 0]) == sorted(earlier, key=lambda other: -case.arc_scores[other])[:count]

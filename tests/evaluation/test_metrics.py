import json
import random
import tracemalloc
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from coref_ext.document import Span
from coref_ext.evaluation.assignment import best_assignment
from coref_ext.evaluation.metrics import Tally
from coref_ext.resources import read_data

OFFICIAL_NAMES = {"muc": "muc", "bcub": "b_cubed", "ceafe": "ceaf_e", "ceafm": "ceaf_m", "blanc": "blanc"}


def clusters_of(labels):
    """Word i is a mention of entity `labels[i]`, or of none."""
    clusters = {}
    for word, label in enumerate(labels):
        if label is not None:
            clusters.setdefault(label, []).append(Span(word, word))
    return list(clusters.values())


def ratio(numerator, denominator):
    return numerator / denominator if denominator else 0


def with_f1(precision, recall):
    return precision, recall, ratio(2 * precision * recall, precision + recall)


def entity_of(mention, entities):
    return next((entity for entity in entities if mention in entity), frozenset())


def links(entity):
    return set(combinations(sorted(entity), 2))


def muc(key, response):
    pieces = [{entity_of(mention, response) or mention for mention in entity} for entity in key]
    return ratio(sum(map(len, key)) - sum(map(len, pieces)), sum(len(entity) - 1 for entity in key))


def b_cubed(key, response):
    shares = [len(entity & entity_of(mention, response)) / len(entity) for entity in key for mention in entity]
    return ratio(sum(shares), len(shares))


def ceaf(similarity):
    def recall(key, response):
        few, many = sorted((key, response), key=len)
        best = max(sum(map(similarity, few, chosen)) for chosen in permutations(many, len(few)))
        return ratio(best, sum(similarity(entity, entity) for entity in key))

    return recall


def lea(key, response):
    def own_links(entity):
        return links(entity) or {entity}

    found = {link for entity in response for link in own_links(entity)}
    resolved = sum(len(entity) * len(own_links(entity) & found) / len(own_links(entity)) for entity in key)
    return ratio(resolved, sum(map(len, key)))


def mentions(key, response):
    return ratio(len(set().union(*key) & set().union(*response)), sum(map(len, key)))


def blanc(key, response):
    def kinds(entities):
        linked = set().union(*map(links, entities))
        return linked, links(set().union(*entities)) - linked

    parts = [
        with_f1(ratio(len(wanted & given), len(given)), len(wanted & given) / len(wanted))
        for wanted, given in zip(kinds(key), kinds(response), strict=True)
        if wanted
    ]
    return tuple(np.mean(parts, axis=0)) if parts else (0, 0, 0)


RECALLS = {
    "muc": muc,
    "b_cubed": b_cubed,
    "ceaf_e": ceaf(lambda a, b: 2 * len(a & b) / (len(a) + len(b))),
    "ceaf_m": ceaf(lambda a, b: len(a & b)),
    "lea": lea,
    "mentions": mentions,
}
LABEL = st.sampled_from([None, 0, 1, 2, 3, 4])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(LABEL, LABEL), max_size=25))
def test_each_metric_equals_its_definition(labels):
    sides = [clusters_of([pair[side] for pair in labels]) for side in (0, 1)]
    key, response = ([frozenset(cluster) for cluster in side] for side in sides)
    expected = {name: with_f1(recall(response, key), recall(key, response)) for name, recall in RECALLS.items()}
    expected["blanc"] = blanc(key, response)
    tally = Tally.of(*sides)
    assert tally.scores() == {name: pytest.approx(score) for name, score in expected.items()}
    assert tally.conll_f1 == pytest.approx(np.mean([expected[name][2] for name in ("muc", "b_cubed", "ceaf_e")]))


@pytest.mark.filterwarnings("ignore::coref_ext.errors.DataWarning")
def test_the_official_cases(scorer_cases):
    folder = scorer_cases / "conll"
    cases = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    assert len(cases) == 36
    for case in cases:
        (key,), (response,) = read_data(folder / case["key"]), read_data(folder / case["response"])
        scores = Tally.of(key.clusters, response.clusters).scores()
        for name, (recall, precision, f1) in case["recall_precision_f1"].items():
            assert scores[OFFICIAL_NAMES[name]] == pytest.approx((precision, recall, f1), abs=1e-5), (case["id"], name)


def test_the_example_in_the_lea_paper():
    key, response = clusters_of([0, 0, 0, 1, 1, 1, 1]), clusters_of([0, 0, 1, 1, None, 2, 2, 2, 2])
    assert Tally.of(key, response).scores()["lea"][:2] == pytest.approx((1 / 3, 5 / 21))


def test_singletons_do_not_break_a_perfect_score():
    clusters = clusters_of([0, 0, 1])
    assert set(Tally.of(clusters, clusters).scores().values()) == {(1.0, 1.0, 1.0)}


def test_a_repeated_span_stays_in_its_first_cluster():
    a, b, c = (Span(word, word) for word in range(3))
    assert Tally.of([[a, b], [c]], [[a, b, a], [], [b, c], [a]]).conll_f1 == 1


def test_tallies_add_and_give_python_floats():
    tally = Tally.empty() + Tally.of(clusters_of([0, 0]), clusters_of([0, 0])) + Tally.of(clusters_of([0] * 4), [])
    rebuilt = Tally(tally.counts)
    assert rebuilt.scores()["muc"] == (1, 0.25, 0.4)
    for each in rebuilt, Tally.empty():
        assert {type(value) for score in each.scores().values() for value in (*score, each.conll_f1)} == {float}


@pytest.mark.parametrize("density", [0.03, 0.06, 0.12, 0.5])
def test_sparse_assignment_equals_dense(density):
    generator = np.random.default_rng(0)
    for _ in range(25):
        matrix = generator.integers(1, 9, (30, 25)) / 7 * (generator.random((30, 25)) < density)
        edges = {(int(i), int(j)): matrix[i, j] for i, j in np.argwhere(matrix)}
        assert best_assignment(edges) == pytest.approx(matrix[linear_sum_assignment(matrix, maximize=True)].sum())


@pytest.mark.slow
def test_a_book_needs_no_matrix_of_all_its_entities():
    generator = random.Random(0)
    key = [generator.randrange(10_000) for _ in range(30_000)]
    response = [label if generator.random() < 0.6 else generator.randrange(10_000) for label in key]
    sides = clusters_of(key), clusters_of(response)
    tracemalloc.start()
    score = Tally.of(*sides).scores()["ceaf_m"].f1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.6 < score < 0.8
    assert peak < 50e6  # The full matrix would take 700 MB.


@pytest.mark.slow
def test_nor_do_scattered_entities_that_form_one_component():
    """Where all entities have four mentions, each can be paired with one that it overlaps (Hall's theorem)."""
    key = [mention // 4 for mention in range(16_000)]
    sides = clusters_of(key), clusters_of(random.Random(0).sample(key, len(key)))
    tracemalloc.start()
    score = Tally.of(*sides).scores()["ceaf_m"].f1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.25 <= score < 0.252
    assert peak < 40e6  # That component's matrix would take 128 MB.

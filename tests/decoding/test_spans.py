import numpy as np
import pytest

from coref_ext.decoding.spans import best_first, best_uncrossed


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_best_first_is_a_stable_sort(count):
    chance = np.random.default_rng(count)
    values = np.array([0.0, -0.0, np.inf, -np.inf, 1e-44, -1e-44, *chance.normal(0, 9, 200)], np.float32)
    scores = chance.choice(values, count)
    assert best_first(scores).tolist() == np.argsort(-scores, kind="stable").tolist()


@pytest.mark.parametrize("seed", range(30))
def test_pruning_equals_comparing_every_pair(seed):
    chance = np.random.default_rng(seed)
    spans = [(first, last) for first in range(12) for last in range(first, min(12, first + 5))]
    by_score, count = chance.permutation(len(spans)), int(chance.integers(1, 30))
    kept = []
    for index in by_score:
        a, b = spans[index]
        if len(kept) < count and not any(a < c <= b < d or c < a <= d < b for c, d in (spans[k] for k in kept)):
            kept.append(index)
    assert list(best_uncrossed(*np.array(spans).T.copy(), by_score, count)) == sorted(kept)

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

from coref_ext.document import Document, Span
from coref_ext.errors import DataWarning, InputError
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.pairing import Pair
from coref_ext.evaluation.significance import compare_responses

A, B, C, D = (Span(word, word) for word in range(4))
RIGHT, WRONG = [[A, B]], [[C, D]]


def pairs(responses, key=RIGHT):
    return [Pair(str(index), Document([list("abcd")]), key, each) for index, each in enumerate(responses)]


def test_it_agrees_with_the_binomial_distribution():
    # F1 is the share of right documents, so the difference is the share of draws among the 4 that only B has right.
    a, b = pairs([RIGHT] * 20 + [WRONG] * 20), pairs([RIGHT] * 24 + [WRONG] * 16)
    result = compare_responses(a, b, metric="muc", samples=4000, confidence=0.9)
    assert (result.a, result.b, result.difference) == pytest.approx((0.5, 0.6, 0.1))
    assert result.interval == pytest.approx(np.array(binom.interval(0.9, 40, 0.1)) / 40)
    assert result.p_value == pytest.approx(binom.pmf(0, 40, 0.1) + binom.sf(7, 40, 0.1), abs=0.01)


def test_it_agrees_with_enumerating_every_sample():
    key = [[A, B, C]]
    a, b = pairs([key, RIGHT, [[A, B, C, D]]], key), pairs([[[A, D]], key, []], key)

    def difference(drawn):
        f1_a, f1_b = (Tally.total(Tally.of(key, side[i].response) for i in drawn).conll_f1 for side in (a, b))
        return f1_b - f1_a

    observed = difference(range(3))
    exact = np.mean([abs(difference(drawn) - observed) >= abs(observed) for drawn in product(range(3), repeat=3)])
    with pytest.warns(DataWarning, match="only 3 documents"):
        assert compare_responses(a, b, samples=3000).p_value == pytest.approx(exact, abs=0.025)


def test_a_response_does_not_differ_from_itself():
    same = pairs([RIGHT, WRONG] * 6)
    assert compare_responses(same, same, samples=100)[3:] == (0, (0, 0), 1)


def test_the_seed_decides_the_samples():
    a, b = pairs([RIGHT, WRONG, []] * 6), pairs([WRONG, RIGHT] * 9)
    first, again, other = (compare_responses(a, b, samples=100, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [(1, {}, "at least two"), (12, {"metric": "gap"}, "choose from conll"), (12, {"confidence": 95}, "but is 95")],
)
def test_what_cannot_be_tested_is_refused(documents, options, message):
    with pytest.raises(InputError, match=message):
        compare_responses(pairs([RIGHT] * documents), pairs([WRONG] * documents), **options)

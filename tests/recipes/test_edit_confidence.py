import random
from math import exp

import pytest

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Join
from coref_ext.resolution import Resolution
from recipes.edit_confidence import Judged, by_key, fit


def test_the_fit_finds_the_weights_that_made_the_data():
    chance, weights, edits = random.Random(0), {"it": -0.4, "they": 0.7, "beside_code": 0.0}, []
    for _ in range(8000):
        path, own = chance.uniform(0.2, 1), chance.choice([[], ["it"], ["they"], ["it", "beside_code"]])
        right = 0.93 * path ** exp(-0.3 + sum(weights[trait] for trait in own))
        edits.append(Judged(path, own, chance.random() < right))
    assert fit(edits) == pytest.approx(weights, abs=0.15)


@pytest.mark.parametrize(("meant", "is_right"), [(Span(0, 1), True), (Span(3, 3), False)])
def test_an_edit_is_judged_by_the_key_and_keeps_its_paths_own_probability(meant, is_right):
    sentences, they = [["The", "cats", "chase", "dogs", "."], ["They", "ran", "."]], Span(5, 5)
    found = Grouping([[Span(0, 1), they]], [[0.8, 0.8]], [Join(they, Span(0, 1), 0.8)])
    result = Resolution(Document(sentences), found.clusters, found.confidences, grouping=found)
    assert list(by_key([(Document(sentences, clusters=[[meant, they]]), result)])) == [Judged(0.8, ["they"], is_right)]

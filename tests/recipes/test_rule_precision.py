import pytest

from coref_ext.document import Span
from coref_ext.entities.rules import PRECISION
from coref_ext.resolution import Resolution
from recipes.rule_precision import precisions, verdicts
from tests.entities.test_consistent import build


def judged(marked, key):
    document, grouping = build(marked)
    result = Resolution(document, grouping.clusters, grouping.confidences, grouping=grouping)
    return list(verdicts([[Span(word, word) for word in cluster] for cluster in key], result))


@pytest.mark.parametrize(("key", "expected"), [([[0, 4]], [True]), ([[0], [4]], [False]), ([[0]], [])])
def test_the_key_judges_a_rules_join(key, expected):
    assert judged("[I] ran. Later [I] swam.", key) == [("one_voice", 1.0, right) for right in expected]


def test_a_rule_with_few_joins_stays_near_the_average_rule():
    table = precisions([("one_voice", 1.0, True)] * 90 + [("said", 0.5, True), ("said", 0.5, False)] * 5)
    assert table["one_voice"] == (pytest.approx(97.5 / 100), 90)
    assert table["said"] == (pytest.approx(12.5 / 15), 10)
    assert table["spokesman"] == (0.75, 0)
    assert table.keys() == PRECISION.keys()

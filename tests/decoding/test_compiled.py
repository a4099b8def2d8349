import numpy as np
import pytest

from coref_ext.decoding import compiled as module
from coref_ext.decoding.arcs import Arcs, best_siblings
from coref_ext.decoding.compiled import native
from coref_ext.decoding.spans import best_uncrossed
from coref_ext.decoding.trees import second_order_tree
from tests.decoding.test_trees import Case


@pytest.mark.slow
def test_with_nowhere_to_cache_a_function_is_still_compiled(monkeypatch):
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", lambda _: open("/", "w"))  # noqa: PTH123, SIM115

    def double(number):
        return 2 * number

    function = native(double)
    assert (function(4), len(function.signatures), function.stats.cache_path) == (8, 1, None)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_python_gives_what_numba_does(seed, monkeypatch):
    case, chance = Case(seed), np.random.default_rng(seed)
    arcs = Arcs.among(case.antecedents, np.isfinite(case.scores))
    first = chance.integers(0, 9, 30)
    spans = first, first + chance.integers(0, 4, 30), chance.permutation(30)

    def results():
        tree = second_order_tree(case.antecedents, case.scores, 0.5, lambda _, a, b: np.sin(3.0 * a + b), "best")
        siblings = best_siblings(arcs, case.scores[arcs.child, arcs.column], 2)
        return [(one.dtype, one.tolist()) for one in (tree, siblings, best_uncrossed(*spans, 8))]

    expected = results()
    monkeypatch.setattr(module, "INTERPRETED_ELEMENTS", np.inf)
    monkeypatch.delattr(module, "native")
    assert results() == expected


def test_numba_takes_over_once_python_has_had_its_share(monkeypatch):
    monkeypatch.setattr(module, "INTERPRETED_ELEMENTS", 10)
    monkeypatch.setattr(module, "_elements_seen", 0)
    monkeypatch.setattr(module, "native", lambda _: lambda _: "numba")
    function = module.compiled(lambda _: "python")
    assert [function(np.zeros(size)) for size in (4, 6, 1, 0)] == ["python", "python", "numba", "numba"]

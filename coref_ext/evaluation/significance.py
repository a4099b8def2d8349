"""Whether two responses differ by more than the choice of documents explains: a paired bootstrap."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_ext.errors import DataWarning, InputError
from coref_ext.evaluation.metrics import METRICS, Tally
from coref_ext.evaluation.pairing import Pair
from coref_ext.evaluation.report import gap_counts, gap_score, is_gap

Counts = NDArray[np.float64]
FEW_DOCUMENTS = 10


class Comparison(NamedTuple):
    """Two responses' F1, with the confidence interval and p-value of their difference."""

    metric: str
    a: float
    b: float
    difference: float  # b - a
    interval: tuple[float, float]
    p_value: float


def compare_responses(
    pairs_a: Sequence[Pair],
    pairs_b: Sequence[Pair],
    *,
    metric: str | None = None,
    samples: int = 10_000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Compare the F1 of two responses to one key. `metric` defaults to `conll`, or to `gap` on GAP."""
    metric, count, f1 = _measure(metric, is_gap(pairs_a))
    documents = len(pairs_a)
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must lie between 0 and 1, as 0.95 does, but is {confidence:g}")
    if documents < 2:
        raise InputError("a bootstrap over documents needs at least two, and the key has one")
    if documents < FEW_DOCUMENTS:
        message = f"with only {documents} documents, the interval and the p-value are unreliable"
        warnings.warn(message, DataWarning, stacklevel=2)

    counts_a, counts_b = (np.array([count(pair) for pair in pairs]) for pairs in (pairs_a, pairs_b))
    return paired_bootstrap(metric, counts_a, counts_b, f1, samples, confidence, seed)


def paired_bootstrap(
    metric: str,
    counts_a: Counts,
    counts_b: Counts,
    f1: Callable[[Counts], float],
    samples: int = 10_000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Resamples documents, the same for both sides. Counts have a row for each, and `f1` scores a sum of rows."""
    documents = len(counts_a)
    a, b = f1(counts_a.sum(axis=0)), f1(counts_b.sum(axis=0))
    generator = np.random.default_rng(seed)
    differences = np.empty(samples)
    for sample in range(samples):
        times_drawn = np.bincount(generator.integers(documents, size=documents), minlength=documents)
        differences[sample] = f1(times_drawn @ counts_b) - f1(times_drawn @ counts_a)
    low, high = np.quantile(differences, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist()
    # Centred on the observed difference, the samples stand for "no difference". The margin keeps ties from rounding.
    as_extreme = int((np.abs(differences - (b - a)) >= abs(b - a) - 1e-12).sum())
    return Comparison(metric, a, b, b - a, (low, high), (as_extreme + 1) / (samples + 1))


def _measure(metric: str | None, gap: bool) -> tuple[str, Callable[[Pair], Counts], Callable[[Counts], float]]:
    """The metric's name, how to count one document, and how summed counts give its F1."""
    choices = ["gap"] if gap else ["conll", *METRICS]
    name = metric or choices[0]
    if name not in choices:
        raise InputError(f"this key has no metric {name!r}; choose from {', '.join(choices)}")
    if gap:
        return name, gap_counts, lambda counts: gap_score(counts).f1

    def f1(counts: Counts) -> float:
        return Tally(counts).conll_f1 if name == "conll" else Tally(counts).scores()[name].f1

    return name, lambda pair: pair.tally().counts, f1

"""A row is one system's results over its seeds."""

from statistics import mean, stdev
from typing import NamedTuple

import numpy as np

from benchmarks.study.results import Result
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.significance import Comparison, Counts, paired_bootstrap

SAMPLES = 2000


class Row(NamedTuple):
    """One system's results, one for each seed."""

    runs: list[Result]

    @classmethod
    def named(cls, name: str, results: dict[str, Result]) -> "Row":
        """Every seed of "necr", or the one run "necr.1"."""
        return cls([result for run, result in sorted(results.items()) if name in (run, run.rpartition(".")[0])])

    @property
    def scores(self) -> list[float]:
        """Each seed's CoNLL F1, in percent."""
        return [100 * run["conll_f1"] for run in self.runs]

    @property
    def mean(self) -> float:
        """The mean of `scores`."""
        return mean(self.scores)

    @property
    def deviation(self) -> float:
        """The standard deviation of `scores`."""
        return stdev(self.scores)

    def metric(self, name: str) -> list[float]:
        """Precision, recall and F1, each the mean over seeds."""
        scores = [Tally(np.sum(run["counts"], axis=0)).scores()[name] for run in self.runs]
        return (100 * np.mean(scores, axis=0)).tolist()

    def decoded(self, way: str, figure: str) -> float:
        """The mean of a figure under another decoding, as in `decoded("first order", "links")`."""
        return mean(run["decoding"][way][figure] for run in self.runs)

    def against(self, baseline: "Row") -> Comparison:
        """Resamples the documents, and compares the means over seeds."""

        def f1(counts: Counts) -> float:
            return 100 * mean(Tally(one).conll_f1 for one in counts.reshape(-1, len(Tally.empty().counts)))

        a, b = (np.concatenate([run["counts"] for run in row.runs], axis=1) for row in (baseline, self))
        return paired_bootstrap("conll", a, b, f1, samples=SAMPLES)

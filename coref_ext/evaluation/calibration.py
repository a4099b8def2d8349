"""How well `confidence` says how often a mention is right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coref_ext.document import Cluster
from coref_ext.evaluation.metrics import entity_numbers

EDGES = (0, 0.5, 0.7, 0.9, 0.99, 1)
Judged = tuple[float, bool]  # a confidence, and whether it was right


class ConfidenceBin(NamedTuple):
    """The mentions whose confidence lies between `low` and `high`."""

    low: float
    high: float
    mentions: int
    confidence: float  # their mean
    right: float  # their share


def judged_mentions(key: list[Cluster], found: list[Cluster], confidences: list[list[float]]) -> Iterator[Judged]:
    """Each mention but an entity's first is right if the key links it to an earlier mention of that entity."""
    gold = entity_numbers(key)
    for cluster, own in zip(found, confidences, strict=True):
        earlier: set[int | None] = set()
        for span, confidence in zip(cluster, own, strict=True):
            if earlier:
                yield confidence, span in gold and gold[span] in earlier
            earlier.add(gold.get(span))


def confidence_bins(judged: Sequence[Judged]) -> list[ConfidenceBin]:
    """The bins between `EDGES` that hold any mention."""
    confidence, right = np.array(judged).T
    bins = np.digitize(confidence, EDGES[1:-1])
    return [
        ConfidenceBin(EDGES[one], EDGES[one + 1], int(inside.sum()), confidence[inside].mean(), right[inside].mean())
        for one in np.unique(bins)
        for inside in [bins == one]
    ]


def calibration_error(judged: Sequence[Judged]) -> float:
    """The mean gap, over the bins, between confidence and the share that is right."""
    return float(sum(one.mentions * abs(one.confidence - one.right) for one in confidence_bins(judged)) / len(judged))


def brier_score(judged: Sequence[Judged]) -> float:
    """The mean squared gap between a confidence and its outcome, which is 1 or 0."""
    return float(np.mean([(confidence - right) ** 2 for confidence, right in judged]))

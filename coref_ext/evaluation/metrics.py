"""The coreference metrics, as the official CoNLL-2012 scorer (v8.01) computes them, and LEA.

All follow from the entities' sizes and from how many mentions each key entity shares with each response entity.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coref_ext.document import Cluster, Span
from coref_ext.evaluation.assignment import best_assignment

CONLL_METRICS = ("muc", "b_cubed", "ceaf_e")
METRICS = (*CONLL_METRICS, "ceaf_m", "blanc", "lea", "mentions")
# Four counts each: precision's numerator and denominator, then recall's. BLANC is made of the last two rows.
_ROWS = (*CONLL_METRICS, "ceaf_m", "lea", "mentions", "links", "non_links")

Overlaps = dict[tuple[int, int], int]


class Score(NamedTuple):
    """One metric's result, with each part between 0 and 1."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, correct: float, proposed: float, found: float, wanted: float) -> Score:
        """Precision is `correct / proposed` and recall `found / wanted`; either is 0 with nothing to divide by."""
        precision = correct / proposed if proposed else 0.0
        recall = found / wanted if wanted else 0.0
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0)


class Tally:
    """The counts behind every metric. A corpus's tally is the sum of its documents'."""

    def __init__(self, counts: ArrayLike) -> None:
        self.counts: NDArray[np.float64] = np.array(counts, dtype=np.float64).reshape(4 * len(_ROWS))

    @classmethod
    def empty(cls) -> Self:
        """The tally of no documents."""
        return cls(np.zeros(4 * len(_ROWS)))

    @classmethod
    def total(cls, tallies: Iterable[Tally]) -> Tally:
        """The sum of these tallies."""
        return sum(tallies, cls.empty())

    @classmethod
    def of(cls, key: Sequence[Cluster], response: Sequence[Cluster]) -> Tally:
        """Count one document. Singletons count, and a span listed twice stays where it is first listed."""
        key_of, response_of = entity_numbers(key), entity_numbers(response)
        key_sizes, response_sizes = Counter(key_of.values()), Counter(response_of.values())
        overlaps = Counter((entity, response_of[span]) for span, entity in key_of.items() if span in response_of)
        turned = {(j, i): shared for (i, j), shared in overlaps.items()}
        return cls.of_overlaps(key_sizes, response_sizes, overlaps, turned, overlaps)

    @classmethod
    def of_overlaps(
        cls,
        key_sizes: Counter[int],
        response_sizes: Counter[int],
        found: Overlaps,
        correct: Overlaps,
        overlaps: Overlaps,
    ) -> Self:
        """Recall counts from `found`, precision from `correct` (response entity first), and CEAF from `overlaps`."""
        recall = _one_side(found, key_sizes, response_sizes)
        precision = _one_side(correct, response_sizes, key_sizes)

        # CEAF (Luo 2005): φ3 = |K ∩ R| and φ4 = 2|K ∩ R| / (|K| + |R|), under the best pairing.
        phi_3 = best_assignment(overlaps)
        phi_4 = best_assignment(
            {(i, j): 2 * shared / (key_sizes[i] + response_sizes[j]) for (i, j), shared in overlaps.items()}
        )
        for side, sizes in (recall, key_sizes), (precision, response_sizes):
            side["ceaf_m"] = phi_3, sizes.total()
            side["ceaf_e"] = phi_4, len(sizes)
        return cls([(*precision[row], *recall[row]) for row in _ROWS])

    def __add__(self, other: Tally) -> Tally:
        return type(other)(self.counts + other.counts)

    def scores(self) -> dict[str, Score]:
        """The score of each of `METRICS`."""
        rows = dict(zip(_ROWS, self.counts.reshape(-1, 4).tolist(), strict=True))
        scores = {name: Score.of(*row) for name, row in rows.items()}
        kinds = self._blanc_kinds([rows["links"], rows["non_links"]]) or [Score(0.0, 0.0, 0.0)]
        scores["blanc"] = Score(*(sum(values) / len(kinds) for values in zip(*kinds, strict=True)))
        return {name: scores[name] for name in METRICS}

    def _blanc_kinds(self, rows: list[list[float]]) -> list[Score]:
        """BLANC (Luo et al. 2014) averages over the kinds of link that the key has."""
        return [Score.of(*row) for row in rows if row[3]]

    @property
    def conll_f1(self) -> float:
        """The mean F1 of MUC, B³ and CEAF-e."""
        scores = self.scores()
        return sum(scores[name].f1 for name in CONLL_METRICS) / len(CONLL_METRICS)


def entity_numbers(clusters: Sequence[Cluster]) -> dict[Span, int]:
    """For each mention, the index of the first cluster that lists it."""
    numbers: dict[Span, int] = {}
    for number, cluster in enumerate(clusters):
        for span in cluster:
            numbers.setdefault(Span(*span), number)
    return numbers


def _one_side(overlaps: Overlaps, sizes: Counter[int], other_sizes: Counter[int]) -> dict[str, tuple[float, float]]:
    """Recall's (numerator, denominator) where `sizes` are the key's, and precision's where they are the response's."""
    mentions = sizes.total()
    shared_here: Counter[int] = Counter()
    shared_there: Counter[int] = Counter()
    b_cubed = lea = 0.0
    for (entity, other), shared in overlaps.items():
        size = sizes[entity]
        shared_here[entity] += shared
        shared_there[other] += shared
        # B³ (Bagga and Baldwin 1998): each shared mention earns |K ∩ R| / |K|.
        b_cubed += shared * shared / size
        # LEA (Moosavi and Strube 2016): |K| times the share of K's links found. A singleton has one link, to itself.
        lea += size * comb(shared, 2) / comb(size, 2) if size > 1 else other_sizes[other] == 1

    common = shared_here.total()
    links, common_links = _pairs(sizes.values()), _pairs(overlaps.values())
    # Pairs of common mentions that neither side links, by inclusion and exclusion.
    common_non_links = comb(common, 2) - _pairs(shared_here.values()) - _pairs(shared_there.values()) + common_links
    return {
        # MUC (Vilain et al. 1995): |K| less the number of pieces that the other side cuts K into.
        "muc": (common - len(overlaps), mentions - len(sizes)),
        "b_cubed": (b_cubed, mentions),
        "lea": (lea, mentions),
        "mentions": (common, mentions),
        "links": (common_links, links),
        "non_links": (common_non_links, comb(mentions, 2) - links),
    }


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)

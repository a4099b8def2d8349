"""From an antecedent tree to entities, and how sure we are of each mention."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from coref_ext.decoding import ROOT


class AntecedentTree(NamedTuple):
    """An antecedent tree, with the distribution that it was decoded from."""

    antecedents: np.ndarray  # (M,) the chosen one of each span, or ROOT
    candidates: np.ndarray  # (M, K)
    probabilities: np.ndarray  # (M, K); the dummy has the rest

    @classmethod
    def none(cls) -> "AntecedentTree":
        """The tree of a document without spans."""
        return cls(np.zeros(0, np.int64), np.zeros((0, 1), np.int64), np.zeros((0, 1), np.float32))

    @property
    def columns(self) -> np.ndarray:
        """Where each antecedent stands among its span's candidates, or -1: (M,)."""
        return np.where(self.antecedents == ROOT, -1, (self.candidates == self.antecedents[:, None]).argmax(axis=1))


def link_probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """P(y) of Lee eq. 1 for (M, K) scores, without the dummy's column."""
    return softmax(np.pad(scores, ((0, 0), (1, 0))) / np.float32(temperature), axis=1)[:, 1:]


def first_mentions(antecedents: np.ndarray) -> np.ndarray:
    """For each span, the first span of its entity: (M,)."""
    first = np.where(antecedents == ROOT, np.arange(len(antecedents)), antecedents)
    while not np.array_equal(first, jumped := first[first]):
        first = jumped
    return first


def entities(antecedents: np.ndarray, stands_alone: np.ndarray) -> list[list[int]]:
    """The spans of each entity, in order. An unlinked span is an entity only where `stands_alone` (M,) holds."""
    first = first_mentions(antecedents)
    members: dict[int, list[int]] = {}
    for span in np.flatnonzero(stands_alone | (np.bincount(first, minlength=len(first))[first] > 1)).tolist():
        members.setdefault(first[span], []).append(span)
    return list(members.values())


def confidences(links: AntecedentTree, mention_probabilities: np.ndarray) -> np.ndarray:
    """The probability that each span belongs with its entity: (M,).

    If "she" gives 0.5 to "Mara" and 0.4 to "the pilot", and both are in its entity, it has 0.9. A first mention takes
    the best of the spans that link to it, and a singleton has its own of the (M,) `mention_probabilities`.
    """
    first = first_mentions(links.antecedents)
    result = (links.probabilities * (first[links.candidates] == first[:, None])).sum(axis=1)
    second = np.flatnonzero(links.antecedents == first)
    np.maximum.at(result, first[second], result[second])
    alone = np.bincount(first, minlength=len(first))[first] == 1
    return np.where(alone, mention_probabilities, result).clip(0, 1)

from itertools import product

import numpy as np
import pytest
from allennlp.nn.chu_liu_edmonds import decode_mst

from coref_ext.decoding.forests import best_forest, best_forests


def is_forest(heads):
    """Roots are their own heads."""
    reached = list(heads)
    for _ in heads:
        reached = [heads[word] for word in reached]
    return all(heads[word] == word for word in reached)


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_the_forest_is_the_best_of_all_forests(length):
    forests = np.array([heads for heads in product(range(length), repeat=length) if is_forest(heads)])
    for scores in np.random.default_rng(length).normal(size=(40, length, length)):
        assert best_forest(scores).tolist() == forests[scores[np.arange(length), forests].sum(axis=1).argmax()].tolist()


def test_a_padded_batch_gets_allennlp_s_trees():
    chance = np.random.default_rng(0)
    lengths, scores = chance.integers(1, 31, 60), chance.normal(size=(60, 30, 30)).astype(np.float32)
    scores += scores.transpose(0, 2, 1) * chance.integers(0, 2, (60, 1, 1))  # which makes many cycles
    scores = np.where(np.arange(30) < lengths[:, None, None], scores, -np.inf)
    for own, length, heads in zip(scores, lengths, best_forests(scores, lengths), strict=True):
        energy = np.zeros((length + 1, length + 1))  # by head and dependent, with a node for the root first
        energy[1:, 1:], energy[0, 1:] = own[:length, :length].T, own.diagonal()[:length]
        theirs, words = decode_mst(energy, length + 1, has_labels=False)[0][1:], np.arange(length)
        best = own[words, np.where(theirs == 0, words, theirs - 1)].sum()
        assert is_forest(heads[:length]) and own[words, heads[:length]].sum() == pytest.approx(best)

import numpy as np
import pytest

from coref_ext.decoding.clusters import AntecedentTree, confidences, entities

LINKS = AntecedentTree(
    antecedents=np.array([-1, -1, 0, 2, -1]),
    candidates=np.array([[0, 0], [0, 1], [1, 0], [2, 0], [3, 1]]),
    probabilities=np.array([[0, 0], [0.2, 0], [0.1, 0.7], [0.5, 0.4], [0.1, 0.1]]),
)


def test_unlinked_spans_are_entities_only_when_they_stand_alone():
    assert entities(LINKS.antecedents, np.zeros(5, bool)) == [[0, 2, 3]]
    assert entities(LINKS.antecedents, np.array([True, False, True, False, True])) == [[0, 2, 3], [4]]


def test_confidence_is_the_mass_inside_the_entity():
    assert confidences(LINKS, np.full(5, 0.6)) == pytest.approx([0.7, 0.6, 0.7, 0.9, 0.6])


def test_columns_point_into_each_row():
    assert list(LINKS.columns) == [-1, -1, 1, 0, -1]

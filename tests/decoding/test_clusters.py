import numpy as np
import pytest

from coref_ext.decoding.clusters import Links, confidences, entities
from coref_ext.decoding.memory import EntityMemory, recall_keys

LINKS = Links(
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


def test_memory_recalls_recent_spans_recent_entities_and_shared_names():
    memory = EntityMemory(recent=1, entities=1)
    spans = [["Mara", "Voss"], ["a", "dog"], ["it"], ["Tom"], ["he"], ["him"], ["rain"], ["snow"]]
    memory.remember([recall_keys(words) for words in spans], np.array([-1, -1, 1, -1, 3, 4, -1, -1]))
    assert list(memory.recall([["sleet"]])) == [3, 5, 7]
    assert list(memory.recall([recall_keys(["Ms", "Voss"])])) == [0, 3, 5, 7]


def test_memory_recalls_no_more_as_the_document_grows():
    memory = EntityMemory(recent=5, entities=3)
    for block in range(50):
        start = 10 * block
        memory.remember([["it"]] * 10, np.array([-1, *range(start, start + 9)]))
    assert len(memory.recall([["it"]])) <= 5 + 2 * 3 + EntityMemory.SPANS_PER_KEY

"""Entity types and singletons, from the detector's probabilities to each way in."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from coref_ext.api import Resolver
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.document import NO_HEAD, Parse, Span
from coref_ext.entities.grouping import Grouping, Join
from coref_ext.entities.types import TypedSpans
from coref_ext.errors import InputError
from coref_ext.markup.reading import read_text
from coref_ext.predictors.predictor import CorefPredictor
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import RewriteOptions
from tests.support import build_model, random_document, randomise

TEXT = "In Oslo the bank said it sold old boats."
OSLO, BANK, IT, SOLD_OLD, OLD_BOATS, BOATS = Span(1, 1), Span(2, 3), Span(5, 5), Span(6, 7), Span(7, 8), Span(8, 8)
FOUND = {  # the probability of referring, and of each type
    OSLO: (0.9, [0.1, 0.1, 0.8]),
    BANK: (0.9, [0.01, 0.98, 0.01]),
    IT: (0.9, [0.6, 0.3, 0.1]),
    SOLD_OLD: (0.6, [1, 0, 0]),
    OLD_BOATS: (0.8, [1, 0, 0]),
    BOATS: (0.4, [1, 0, 0]),
}
TYPED = TypedSpans(
    ["object", "organization", "place"], np.array(list(FOUND)), *map(np.array, zip(*FOUND.values(), strict=True))
)
GROUPING = Grouping([[BANK, IT]], [[0.9, 0.9]], [Join(IT, BANK, 0.9)], typed=TYPED)
RESULT = Resolution(read_text(TEXT), GROUPING.clusters, GROUPING.confidences, grouping=GROUPING)
ALL = RewriteOptions(singletons=True)


def test_a_sure_mention_decides_the_type_and_every_field_of_an_entity_is_kept():
    [entity] = pickle.loads(pickle.dumps(RESULT.entities))
    assert (entity.name, len(entity.mentions), entity.type) == ("the bank", 2, "organization")
    assert list(entity._asdict()) == ["name", "mentions", "aliases", "type"]
    assert json.loads(json.dumps(entity._replace(name="it")))[3] == "organization"
    assert RESULT.to_json()["entities"][0]["type"] == "organization"
    assert "type" not in replace(RESULT, grouping=None).to_json()["entities"][0]


def test_singletons_follow_the_linked_entities_and_cross_nothing_surer():
    result = RESULT.with_options(ALL)
    assert result.clusters == [[BANK, IT], [OSLO], [OLD_BOATS]]
    found = [(one.name, one.type, one.mentions[0].confidence) for one in result.entities[1:]]
    assert found == [("Oslo", "place", 0.9), ("old boats", "object", 0.8)]
    assert RESULT.to_json(ALL) == result.to_json(ALL)
    assert result.with_options(ALL) == result
    assert result.with_options(RewriteOptions()) == RESULT


def test_singletons_change_no_edit():
    assert RESULT.with_options(ALL).edits() == RESULT.edits() == [(22, 24, "the bank", 0, pytest.approx(0.9, abs=0.05))]


@pytest.fixture(scope="module")
def model():
    model = randomise(build_model(mention_detector__entity_types=["a", "b"], blocks={"block_words": 40}))
    model.mention_detector.kinds.bias.data[0] = 3
    return model


def test_the_predictor_and_python_give_the_same_in_every_block(model):
    line = {"sentences": random_document(100).sentences}
    resolver = Resolver(CorefPredictor(model, CorefReader()))
    plain, found = resolver.resolve(line), CorefPredictor(model, CorefReader(), singletons=True).predict_json(line)
    assert found == resolver.resolve(line, singletons=True).to_json()
    assert "resolved" not in found
    added = found["clusters"][len(plain.clusters) :]
    assert {first // 34 for [[first, _]] in added} == {0, 1, 2}
    assert {entity["type"] for entity in found["entities"]} <= {"a", "b"}


def test_a_model_that_never_learned_singletons_says_so():
    model = build_model()
    with pytest.raises(InputError, match="singletons needs a model that has learned them"):
        CorefPredictor(model, CorefReader(), singletons=True)
    with pytest.raises(InputError, match="singletons needs a model that has learned them"):
        Resolver(CorefPredictor(model, CorefReader())).resolve("Hi.", singletons=True)


def test_a_doubted_name_is_a_singleton_if_it_heads_no_mention():
    # The US navy left the Hague for Leeds Castle
    tags = ["DT", "NNP", "NN", "VBD", "DT", "NNP", "IN", "NNP", "NNP"]
    parse = Parse(tags, [2, 2, 3, NO_HEAD, 5, 3, 8, 8, 3], ["dep"] * len(tags))
    sure = navy, the_hague, leeds_castle = Span(0, 2), Span(4, 5), Span(7, 8)
    doubted = us, leeds, _, _, _ = Span(1, 1), Span(7, 7), Span(5, 5), Span(8, 8), Span(3, 3)
    typed = TypedSpans(["place"], np.array([*sure, *doubted]), np.array([0.9] * 3 + [0.3] * 5), np.ones((8, 1)))
    assert set(typed.singletons([], parse)) == {navy, us, the_hague, leeds_castle, leeds}
    assert set(typed.singletons([])) == set(sure)


@pytest.mark.parametrize(("heads", "added"), [([2, 2, 3, NO_HEAD], {Span(0, 2): 0.75}), ([3, 2, 3, NO_HEAD], {})])
def test_a_mention_that_starts_a_longer_name_brings_in_that_name(heads, added):
    # Leeds Town Hall closed. In the second parse two names only meet.
    parse = Parse(["NNP", "NNP", "NNP", "VBD"], heads, ["dep"] * 4)
    typed = TypedSpans(["place"], np.array([[0, 0]]), np.array([0.75]), np.ones((1, 1)))
    assert typed.singletons([], parse) == {Span(0, 0): 0.75} | added

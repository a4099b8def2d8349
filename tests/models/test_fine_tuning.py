"""A user's copy of fine-tune.jsonnet: today's, and the first release's, with the configs that it gave then."""

import json

import pytest
from allennlp.common import Params

from coref_ext.resources.shipped import MODELS
from tests.support import FIXTURES, ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("name", ["english-fast", "english"]),
    pytest.mark.parametrize("folder", [ROOT / "experiments", FIXTURES / "released"], ids=["today", "released"]),
]


@pytest.fixture
def tuned(folder, name, tmp_path):
    text = (folder / "fine-tune.jsonnet").read_text()
    (tmp_path / "tuned.jsonnet").write_text(text.replace("shipped = 'english-fast'", f"shipped = '{name}'"))
    return Params.from_file(tmp_path / "tuned.jsonnet").as_dict(quiet=True)


def test_fine_tuning_keeps_how_the_shipped_model_predicts(tuned, name):
    shipped = json.loads((MODELS / name / "config.json").read_text())["model"]
    for key in ("temperature", "decoder", "entity_builder", "mention_detector", "antecedent_pruner"):
        assert tuned["model"][key] == shipped[key]


def test_fine_tuning_trains_as_it_did_when_released(tuned, name):
    released = json.loads((FIXTURES / f"released/fine-tune-{name}.json").read_text())
    assert tuned["model"].pop("objectives") == {}  # the default
    del tuned["model"]["syntax_head"]  # it moves no other weight
    del tuned["model"]["temperature"], released["model"]["temperature"]  # it plays no part in training
    assert tuned == released

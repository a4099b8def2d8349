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
# These follow the shipped model, which may be trained anew.
OWN = [
    "temperature",
    "decoder",
    "syntax_head",
    "antecedent_pruner",
    "sibling_scorer",
    "sibling_loss_weight",
    "average_passes",
]


@pytest.fixture
def tuned(folder, name, tmp_path):
    text = (folder / "fine-tune.jsonnet").read_text()
    (tmp_path / "tuned.jsonnet").write_text(text.replace("shipped = 'english-fast'", f"shipped = '{name}'"))
    return Params.from_file(tmp_path / "tuned.jsonnet").as_dict(quiet=True)


def test_fine_tuning_keeps_how_the_shipped_model_predicts(tuned, name):
    shipped = json.loads((MODELS / name / "config.json").read_text())["model"]
    for key in (*OWN, "entity_builder", "mention_detector"):
        assert tuned["model"].get(key) == shipped.get(key)
    assert tuned["model"]["word_encoder"]["context_layer"] == shipped["word_encoder"]["context_layer"]


def test_fine_tuning_trains_as_it_did_when_released(tuned, name):
    released = json.loads((FIXTURES / f"released/fine-tune-{name}.json").read_text())
    assert tuned["model"].pop("objectives") == {}  # the default
    assert tuned["model"]["word_encoder"]["transformer"].pop("space_first_word") is False
    if name == "english-fast":  # whose weights now need a BiLSTM
        del tuned["model"]["word_encoder"]["context_layer"]
    for key in OWN:
        tuned["model"].pop(key, None)
        released["model"].pop(key, None)
    assert tuned == released

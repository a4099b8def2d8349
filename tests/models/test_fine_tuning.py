import json
from pathlib import Path

import pytest
from allennlp.common import Params

from coref_ext.resources.shipped import shipped_model


@pytest.mark.parametrize("name", ["english-fast", "english"])
def test_fine_tuning_keeps_how_the_shipped_model_predicts(tmp_path, name):
    text = (Path(__file__).parents[2] / "experiments/fine-tune.jsonnet").read_text()
    (tmp_path / "tuned.jsonnet").write_text(text.replace("shipped = 'english-fast'", f"shipped = '{name}'"))
    tuned = Params.from_file(tmp_path / "tuned.jsonnet").as_dict(quiet=True)["model"]
    shipped = json.loads((shipped_model(f"coref://{name}") / "config.json").read_text())["model"]
    for key in ("temperature", "decoder", "entity_builder", "mention_detector", "antecedent_pruner"):
        assert tuned[key] == shipped[key]

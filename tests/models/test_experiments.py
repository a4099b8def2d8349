"""The committed experiments: the papers' own settings run for a step at tiny sizes, and ours keep to the method."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params

import coref_ext
from coref_ext.formats.writing import write_file
from tests.support import DOCUMENTS, FIXTURES, ROOT, SYSTEMS, TINY_ENCODER

pytestmark = pytest.mark.slow


def write_tiny_elmo(folder):
    cnn = {"activation": "relu", "embedding": {"dim": 4}, "filters": [[1, 4]], "max_characters_per_token": 50}
    lstm = {"cell_clip": 3, "dim": 6, "n_layers": 1, "proj_clip": 3, "projection_dim": 5, "use_skip_connections": True}
    (folder / "elmo.json").write_text(json.dumps({"char_cnn": {**cnn, "n_highway": 1}, "lstm": lstm}))
    shapes = {"char_embed": (261, 4), "CNN/W_cnn_0": (1, 1, 4, 4), "CNN/b_cnn_0": (4,)}
    shapes |= {"CNN_proj/W_proj": (4, 5), "CNN_proj/b_proj": (5,)}
    for gate in ("transform", "carry"):
        shapes |= {f"CNN_high_0/W_{gate}": (4, 4), f"CNN_high_0/b_{gate}": (4,)}
    for direction in range(2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell0/LSTMCell"
        shapes |= {f"{cell}/W_0": (10, 24), f"{cell}/B": (24,), f"{cell}/W_P_0": (6, 5)}
    with h5py.File(folder / "elmo.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = np.random.default_rng(0).normal(0, 0.5, shape).astype("float32")


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_papers_settings_train_load_and_predict(system, tmp_path, monkeypatch):
    write_tiny_elmo(tmp_path)
    write_file([replace(one, genre=None) for one in DOCUMENTS], tmp_path / "data.conll")
    vectors = tmp_path / "vectors.txt"
    vectors.write_text((FIXTURES / "data/vectors.txt").read_text() + "zebra 1 0 0 0\n")
    files = {"ELMO_OPTIONS": tmp_path / "elmo.json", "ELMO_WEIGHTS": tmp_path / "elmo.hdf5"}
    files |= dict.fromkeys(("ONTONOTES_TRAIN", "ONTONOTES_DEV"), tmp_path / "data.conll")
    for name, path in (files | dict.fromkeys(("GLOVE", "GLOVE_HEADS", "TURIAN"), vectors)).items():
        monkeypatch.setenv(name, str(path))
    transformer = {**TINY_ENCODER, "layers": [-2, -1]} if system in ("necr", "gnncr") else None
    (tmp_path / "tiny.jsonnet").write_text(f"""
        (import '{ROOT}/experiments/ontonotes/{system}.jsonnet') {{
          vectors:: std.mapWithKey(function(_, one) one {{ dim: 4 }}, super.vectors),
          sizes+:: {{ layers: [8, 8], sibling_layers: [8, 8] }},
          model+: {{ word_encoder+: {{
            context_layer+: {{ hidden_dim: 4 }}, {f"transformer+: {json.dumps(transformer)}" if transformer else ""}
          }} }},
          trainer+: {{ num_epochs: 1 }},
        }}""")
    model = train_model_from_file(tmp_path / "tiny.jsonnet", tmp_path / "run")

    assert 0 < json.loads((tmp_path / "run/metrics.json").read_text())["training_loss"] < 1000
    assert all(
        weight.grad.any() for weight in model.word_encoder.parameters() if weight.requires_grad and weight.numel() > 1
    )
    for path in (vectors, files["ELMO_OPTIONS"], files["ELMO_WEIGHTS"]):
        path.unlink()
    predictor = coref_ext.load(tmp_path / "run/model.tar.gz").predictor
    glove = predictor._model.word_encoder.embedders["glove"].token_embedder_glove.weight
    assert glove[model.vocab.get_token_index("zebra", "glove")].tolist() == [1, 0, 0, 0]
    words = DOCUMENTS[0].words
    assert 0 < len(predictor.predict_tokenized(words)["top_spans"]) <= 0.4 * len(words)
    # ELMo's LSTM would otherwise start each document from the state that the one before left.
    first, second = (predictor._model.word_encoder([passage])[0].context for passage in [passage_of(predictor)] * 2)
    assert first.tolist() == second.tolist()


def passage_of(predictor):
    return predictor._dataset_reader.text_to_instance(DOCUMENTS[0])["passages"].passage


def config(name):
    return Params.from_file(ROOT / f"experiments/{name}.jsonnet").as_dict(quiet=True)


def test_the_experiments_differ_only_as_the_systems_do():
    own = {"antecedent_pruner", "refiner", "sibling_scorer", "sibling_loss_weight", "max_training_siblings", "decoder"}
    shared = [config(system) for system in [*SYSTEMS, "gnncr-paper"]]
    for one in shared:
        one["model"] = {key: value for key, value in one["model"].items() if key not in {*own, "average_passes"}}
    assert all(one == shared[0] for one in shared)


@pytest.mark.parametrize("name", ["gnncr-paper", "english-fast"])
def test_gnncr_keeps_the_papers_method(name):
    model = config(name)["model"]
    assert model["refiner"] == {"type": "gnn", "layers": 1, "edges": "soft", "forward_only": False}
    assert (model["sibling_scorer"]["gamma"], model["sibling_loss_weight"]) == (0.8, 0.001)
    assert (model["decoder"]["type"], model["decoder"]["start"]) == ("second_order", "eisner")

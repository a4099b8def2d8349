"""The committed experiments: the papers' own settings run for a step at tiny sizes, and ours keep to the method."""

import json
import re
from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp.training.optimizers import Optimizer

import coref_ext
from coref_ext.dataset_readers.passage import Passage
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


@pytest.fixture
def tiny_ontonotes(tmp_path, monkeypatch):
    """Stands in for the data and the vectors, which it gives by their variables' names."""
    write_tiny_elmo(tmp_path)
    write_file([replace(one, genre=None) for one in DOCUMENTS], tmp_path / "data.conll")
    vectors = tmp_path / "vectors.txt"
    vectors.write_text((FIXTURES / "data/vectors.txt").read_text() + "zebra 1 0 0 0\n")
    files = {"ELMO_OPTIONS": tmp_path / "elmo.json", "ELMO_WEIGHTS": tmp_path / "elmo.hdf5"}
    files |= dict.fromkeys(("ONTONOTES_TRAIN", "ONTONOTES_DEV"), tmp_path / "data.conll")
    files |= dict.fromkeys(("GLOVE", "GLOVE_HEADS", "TURIAN"), vectors)
    for name, path in files.items():
        monkeypatch.setenv(name, str(path))
    return files


def shrunk(name, folder):
    """A config with the experiment's own parts, at tiny sizes."""
    (folder / "tiny.jsonnet").write_text(f"""
        local full = import '{ROOT}/experiments/{name}';
        local has(key) = std.objectHas(full.model.word_encoder, key);
        local encoder = {json.dumps(TINY_ENCODER)};
        full {{
          vectors:: std.mapWithKey(function(_, one) one {{ dim: 4 }}, super.vectors),
          sizes+:: {{ layers: [8, 8], sibling_layers: [8, 8] }},
          train_data_path: std.extVar('ONTONOTES_TRAIN'),
          validation_data_path: self.train_data_path,
          model+: {{ word_encoder+: {{
            [if has('context_layer') then 'context_layer']+: {{ hidden_dim: 4 }},
            [if has('transformer') then 'transformer']+:
              encoder + if full.model.word_encoder.transformer.type == 'frozen' then {{ layers: [-2, -1] }} else {{}},
          }} }},
          trainer+: {{ num_epochs: 1 }},
        }}""")
    return folder / "tiny.jsonnet"


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_papers_settings_train_load_and_predict(system, tmp_path, tiny_ontonotes):
    model = train_model_from_file(shrunk(f"ontonotes/{system}.jsonnet", tmp_path), tmp_path / "run")

    assert 0 < json.loads((tmp_path / "run/metrics.json").read_text())["training_loss"] < 1000
    assert all(
        weight.grad.any() for weight in model.word_encoder.parameters() if weight.requires_grad and weight.numel() > 1
    )
    for name in ("GLOVE", "ELMO_OPTIONS", "ELMO_WEIGHTS"):
        tiny_ontonotes[name].unlink()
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


def test_gnncr_keeps_the_papers_method():
    model = config("gnncr-paper")["model"]
    assert model["refiner"] == {"type": "gnn", "layers": 1, "edges": "soft", "forward_only": False}
    assert (model["sibling_scorer"]["gamma"], model["sibling_loss_weight"]) == (0.8, 0.001)
    assert (model["decoder"]["type"], model["decoder"]["start"]) == ("second_order", "eisner")


README = (ROOT / "experiments/README.md").read_text()
ROWS = sorted(set(re.findall(r"\| `([\w-]+\.jsonnet)` \| (?:`(\{.*?\})` )?\|", README.split("## Reproducing")[1])))


def test_the_readme_has_a_row_for_each_ontonotes_file_and_the_studys_own_figures():
    assert {name for name, _ in ROWS} == {path.name for path in (ROOT / "experiments/ontonotes").iterdir()}
    ours = re.findall(r"(\d\d\.\d\d) `([\w.-]+)`", README)
    assert len(ours) > 20
    for figure, row in ours:
        runs = [json.loads(path.read_text()) for path in (ROOT / "benchmarks/study/results").glob(f"{row}.?.json")]
        assert float(figure) == pytest.approx(np.mean([100 * run["conll_f1"] for run in runs]), abs=0.006), row


@pytest.mark.parametrize(("name", "override"), [row for row in ROWS if row[1] or "-" in row[0]])
def test_each_ablation_builds_and_has_a_gradient(name, override, tmp_path, tiny_ontonotes):
    override = override.replace("google-bert/bert-large-cased", TINY_ENCODER["model_name"])
    params = Params.from_file(shrunk(f"ontonotes/{name}", tmp_path), override)
    instances = list(DatasetReader.from_params(params["dataset_reader"]).read(params["train_data_path"]))
    vocab = Vocabulary.from_params(params.get("vocabulary", Params({})), instances=instances)
    torch.manual_seed(0)
    model = Model.from_params(params["model"], vocab=vocab).train()
    model([Passage.of(instances[0])])["loss"].backward()
    assert any(weight.grad.any() for weight in model.mention_detector.parameters())


@pytest.mark.parametrize(
    ("name", "base", "changed"),
    [
        ("lee2017-elmo", "lee2017", {"word_encoder"}),
        ("lee2017-tuned", "lee2017-elmo", {"word_encoder", "mention_detector"}),
        ("lee2018-first-order", "lee2017-tuned", {"antecedent_pruner"}),
        ("lee2018", "lee2018-first-order", {"refiner"}),
        ("lee2018-bilinear", "lee2018-first-order", {"antecedent_scorer"}),
        ("gnncr-without-gnn", "gnncr", {"refiner"}),
        ("gnncr-without-second-order", "necr", {"refiner"}),
        ("gnncr-sum-of-arcs", "gnncr", {"sibling_scorer"}),
    ],
)
def test_an_ablation_changes_only_its_own_part(name, base, changed, tiny_ontonotes):
    one, other = config(f"ontonotes/{name}"), config(f"ontonotes/{base}")
    assert {key for key in one["model"] | other["model"] if one["model"].get(key) != other["model"].get(key)} == changed
    assert one["trainer"] == other["trainer"]


@pytest.mark.parametrize("name", ["whole-encoder.jsonnet", "ontonotes/whole-encoder.jsonnet"])
def test_the_whole_encoder_is_trained_at_its_own_rate(name, tmp_path, tiny_ontonotes, monkeypatch):
    for variable in tiny_ontonotes.keys() - {"ONTONOTES_TRAIN", "ONTONOTES_DEV"}:
        monkeypatch.delenv(variable)
    model = train_model_from_file(shrunk(name, tmp_path), tmp_path / "run")

    encoder = model.word_encoder.transformer.encoder
    assert encoder.get_input_embeddings().weight.grad.any()
    settings = Params.from_file(tmp_path / "run/config.json")["trainer"]["optimizer"]
    trained = [pair for pair in model.named_parameters() if pair[1].requires_grad]
    slow, fast = Optimizer.from_params(settings, model_parameters=trained).param_groups
    assert (slow["lr"], fast["lr"]) == (1e-5, 2e-4)
    assert set(slow["params"]) == {weight for weight in encoder.parameters() if weight.requires_grad}
    assert coref_ext.load(tmp_path / "run/model.tar.gz").predictor.predict_tokenized(DOCUMENTS[0].words)["top_spans"]

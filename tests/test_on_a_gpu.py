"""The ways in, on a GPU. `make test-pretended-gpu` runs these without one, where every step of training is slow."""

import json
import os
from functools import partial
from unittest.mock import Mock

import pytest
import torch

import coref_ext
from tests.support import DOCUMENTS, FIXTURES, SYSTEMS, TRAIN, read_lines

pytestmark = [pytest.mark.gpu, pytest.mark.slow]

TRAINED = FIXTURES / "archives/format-1.tar.gz"


@pytest.fixture
def half():
    """The type in which this GPU predicts."""
    return torch.bfloat16 if torch.cuda.get_device_capability() >= (8, 0) else torch.float16


@pytest.fixture
def products():
    """Gives the types that linear layers have computed in since it was last called. They must have run on `device`."""
    seen = set()

    def note(module, _, output):
        if isinstance(module, torch.nn.Linear):
            seen.add((output.device.type, output.dtype))

    def types(device="cuda"):
        devices, found = map(set, zip(*seen, strict=True))
        seen.clear()
        assert devices == {device}
        return found

    with torch.nn.modules.module.register_module_forward_hook(note):
        yield types


def succeed(allennlp, *arguments):
    status, output, errors = allennlp(*arguments)
    assert status == 0, errors
    return output


def train(allennlp, system, folder, *options, precision="auto"):
    """Takes three steps, each on all the documents, and gives their losses."""
    changes = {"model.precision": precision, "data_loader.batch_size": 4, "trainer.num_epochs": 3}
    changes |= {"trainer.optimizer.lr": 0.003, "trainer.learning_rate_scheduler.warmup_steps": 1}
    succeed(allennlp, "train", FIXTURES / f"{system}.jsonnet", "-s", folder, "-o", json.dumps(changes), *options)
    return [json.loads(path.read_text())["training_loss"] for path in sorted(folder.glob("metrics_epoch_*.json"))]


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_trains_and_predicts_there_by_default(system, allennlp, products, half, tmp_path):
    losses = train(allennlp, system, tmp_path)
    assert losses[-1] < losses[0]
    assert products() - {torch.float32} == {half} - {torch.float16}  # it trains in float16 only when asked

    def predict(precision, *options):
        arguments = json.dumps({"precision": precision, "allennlp_keys": True})
        output = succeed(allennlp, "predict", tmp_path / "model.tar.gz", TRAIN, "--predictor-args", arguments, *options)
        return [(line["top_spans"], line["clusters"]) for line in read_lines(output)]

    assert all(spans for spans, _ in predict("auto"))
    assert half in products()
    exact = predict("float32")
    assert products() == {torch.float32}
    assert exact == predict("float32", "--device", "cpu")
    assert products("cpu") == {torch.float32}


def test_float16_trains_with_a_scaler_and_is_recovered(allennlp, products, tmp_path, monkeypatch):
    # From its usual scale, the scaler would skip more steps than are taken here.
    monkeypatch.setattr(torch.amp, "GradScaler", partial(torch.amp.GradScaler, init_scale=2))
    losses = train(allennlp, "our-gnncr", tmp_path, "--device", "cuda:0", precision="float16")
    assert losses[-1] < losses[0]
    assert torch.float16 in products()
    (tmp_path / "model.tar.gz").unlink()
    train(allennlp, "our-gnncr", tmp_path, "--device", "cuda:0", "--recover", precision="float16")
    assert (tmp_path / "model.tar.gz").exists()


def test_workers_beside_it_give_the_same_bytes(allennlp, products, monkeypatch):
    command = ["predict", TRAINED, TRAIN, "--batch-size", 1, "--workers"]
    monkeypatch.setattr(os, "fork", fork := Mock(wraps=os.fork))
    assert succeed(allennlp, *command, 2) == succeed(allennlp, *command, 0)
    assert fork.call_count == 2
    assert products()


def test_a_model_from_the_cpu_scores_and_explains_the_same(allennlp, products, half):
    scores = json.loads(succeed(allennlp, "evaluate", TRAINED, TRAIN, "-o", '{"model.precision": "auto"}'))
    assert half in products()
    assert scores["conll_f1"] == 1

    explained = []
    for device in ("cuda", "cpu"):
        explained.append(coref_ext.load(TRAINED, device=device, precision="auto").explain(DOCUMENTS[3]).mentions)
        assert products(device)
    assert any(mention.decoded for mention in explained[0])
    for ours, exact in zip(*explained, strict=True):
        assert (ours.place, ours.entity) == (exact.place, exact.entity)
        assert ours.s_m == pytest.approx(exact.s_m, rel=0.1, abs=0.5)

"""Checkpoints hold what is trained, and every way of reading one gives the whole model."""

import json
import shutil

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.models.archival import load_archive
from allennlp.nn.util import read_state_dict
from allennlp.training import TrainerCallback

from coref_ext.errors import CorefError
from coref_ext.training.frozen_weights import LEFT_OUT, never_trained, with_frozen, without_frozen
from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow

ENCODER = "word_encoder.transformer.encoder."


@TrainerCallback.register("whole_copies")
class WholeCopies(TrainerCallback):
    def on_epoch(self, trainer, metrics, epoch, **_):
        torch.save(trainer.model.state_dict(), f"{self.serialization_dir}/whole_{epoch}.pt")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    settings = {"num_epochs": 3, "checkpointer.keep_most_recent_by_count": None, "callbacks": ["whole_copies"]}
    settings |= {"validation_metric": "+loss"}  # so that the last epoch is not the best
    train_model_from_file(FIXTURES / "gnncr.jsonnet", folder, {f"trainer.{key}": one for key, one in settings.items()})
    return folder


def assert_equal(state, whole_file):
    torch.testing.assert_close(dict(state), dict(torch.load(whole_file)), atol=0, rtol=0)


def test_no_checkpoint_holds_the_encoder_and_each_reads_as_the_whole_model(run):
    for epoch in range(3):
        checkpoint, whole = run / f"model_state_e{epoch + 1}_b0.th", run / f"whole_{epoch}.pt"
        assert set(torch.load(checkpoint)) == {LEFT_OUT, *(key for key in torch.load(whole) if ENCODER not in key)}
        assert_equal(read_state_dict(checkpoint), whole)
    stripped = read_state_dict(checkpoint, strip_prefix=ENCODER, ignore=["refiner"])
    assert set(stripped) == {key.removeprefix(ENCODER) for key in torch.load(whole) if not key.startswith("refiner")}


def test_the_best_weights_and_the_archive_are_whole(run):
    best = json.loads((run / "metrics.json").read_text())["best_epoch"]
    assert best < 2
    assert_equal(torch.load(run / "best.th"), run / f"whole_{best}.pt")
    assert_equal(load_archive(run / "model.tar.gz").model.state_dict(), run / f"whole_{best}.pt")


def test_evaluate_takes_a_checkpoint_wherever_it_is(run, allennlp, tmp_path):
    expected = json.loads((run / "metrics_epoch_2.json").read_text())["validation_loss"]
    checkpoint = run / "model_state_e3_b0.th"
    for model, weights in (run, checkpoint), (run / "model.tar.gz", shutil.copy(checkpoint, tmp_path)):
        printed = allennlp("evaluate", model, TRAIN, "--weights-file", weights)[1]
        assert json.loads(printed)["loss"] == pytest.approx(expected, rel=1e-3)


def test_other_frozen_weights_or_none_are_refused(run, tmp_path):
    checkpoint = shutil.copy(run / "model_state_e3_b0.th", tmp_path)
    with pytest.raises(CorefError, match=r"put it beside the best\.th"):
        read_state_dict(checkpoint)
    other = torch.load(run / "best.th")
    other[next(key for key in other if ENCODER in key)] += 1
    torch.save(other, tmp_path / "best.th")
    with pytest.raises(CorefError, match="other frozen weights"):
        read_state_dict(checkpoint)


def test_a_weight_stays_if_it_may_be_unfrozen_or_has_changed(tmp_path):
    model = torch.nn.ParameterDict({name: torch.ones(2).bfloat16() for name in ("frozen", "later", "changed")})
    optimizer = torch.optim.SGD([model["later"]])
    frozen = never_trained(model.requires_grad_(False), optimizer)
    torch.save(model.state_dict(), best := tmp_path / "best.th")
    model["changed"].add_(1)
    smaller = without_frozen(model.state_dict(), frozen, best)
    assert set(smaller) == {"later", "changed", LEFT_OUT}
    torch.testing.assert_close(dict(with_frozen(smaller, torch.load(best), "it")), dict(model.state_dict()))

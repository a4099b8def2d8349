"""Training in float16 has a gradient scaler without being told to."""

import pytest
import torch
from allennlp.data import Instance, Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.data.fields import TensorField
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer

from coref_ext.modules.encoding.precision import autocast
from coref_ext.training.checkpointer import ResumableCheckpointer

pytestmark = pytest.mark.slow

GRADIENT = 1e-8  # below the least number of float16


class Faint(Model):
    def __init__(self, precision):
        super().__init__(Vocabulary())
        self.weight = torch.nn.Parameter(torch.zeros(1, 1))
        self.precision = precision

    def follow_amp(self):
        raise AssertionError("use_amp is off")

    def forward(self, value):
        with autocast(self.precision, value.device):
            return {"loss": (value @ self.weight).float().sum() * GRADIENT}


def trainer_of(precision, folder, **settings):
    model = Faint(precision)
    loader = SimpleDataLoader([Instance({"value": TensorField(torch.ones(1))})], 1, vocab=Vocabulary())
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    return GradientDescentTrainer(model, optimizer, loader, serialization_dir=folder, cuda_device=-1, **settings)


@pytest.mark.parametrize(("settings", "step"), [({}, GRADIENT), ({"grad_scaling": False}, 0)])
def test_a_small_gradient_survives(tmp_path, settings, step):
    trainer = trainer_of("float16", tmp_path, num_epochs=1, **settings)
    trainer.train()
    assert -trainer.model.weight.item() == pytest.approx(step, rel=0.01, abs=0)


@pytest.mark.parametrize("precision", ["auto", "float32", "bfloat16"])
def test_other_precisions_have_no_scaler(tmp_path, precision):
    assert trainer_of(precision, tmp_path)._scaler is None


def test_a_recovered_run_keeps_its_scale(tmp_path):
    first, second = (
        trainer_of("float16", tmp_path, num_epochs=epochs, checkpointer=ResumableCheckpointer(tmp_path))
        for epochs in (1, 2)
    )
    first._scaler = torch.amp.GradScaler("cpu", init_scale=512)
    first.train()
    second.train()
    assert second._scaler.get_scale() == 512

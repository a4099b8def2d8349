"""A run that is killed and recovered ends as an unbroken one does."""

import itertools
import multiprocessing
import os
import random
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import TensorField
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer

from coref_ext.training.checkpointer import ResumableCheckpointer

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(torch.cuda.is_available(), reason="autograd cannot be used after a fork beside a GPU"),
]


@DatasetReader.register("toy_points")
class Points(DatasetReader):
    def _read(self, file_path):
        return (Instance({"point": TensorField(torch.tensor([float(x), 1.0]))}) for x in range(4))


@Model.register("toy_noisy")
class Noisy(Model):
    """Draws on all three generators. Its validation score is best after the second epoch, of four batches each."""

    def __init__(self, vocab, **kwargs):
        super().__init__(vocab, **kwargs)
        self.layers = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1))
        self.register_buffer("steps", torch.tensor(0))

    def forward(self, point):
        self.steps += self.training
        target = random.random() + np.random.random()  # noqa: NPY002
        return {"loss": (self.layers(point) - target).square().sum()}

    def get_metrics(self, reset=False):
        return {"score": np.float64(-abs(self.steps.item() - 8))}


def train(folder, recover=False, checkpointer=None, **trainer):
    """The best weights, and the name and weights of the last checkpoint."""
    config = {
        "dataset_reader": {"type": "toy_points"},
        "train_data_path": "unused",
        "validation_data_path": "unused",
        "model": {"type": "toy_noisy"},
        "data_loader": {"batch_size": 1, "shuffle": True},
        "trainer": {
            "cuda_device": -1,
            "num_epochs": 9,
            "patience": 1,
            "validation_metric": "+score",
            "optimizer": {"type": "adam", "lr": 0.05},
            "learning_rate_scheduler": {"type": "cosine", "t_initial": 9},
            "checkpointer": {"type": "coref_ext", "keep_most_recent_by_count": 1, **(checkpointer or {})},
            **trainer,
        },
    }
    train_model(Params(config), folder, recover=recover)
    last = max(folder.glob("model_state_*.th"))
    return weights_in(folder / "best.th"), last.name, weights_in(last)


def weights_in(path):
    return {name: weight.tolist() for name, weight in torch.load(path).items()}


def die_at_step(fatal_step):
    """Make this process kill itself at one of the steps by which files change, leaving half of a file being saved."""
    steps = itertools.count()
    save = torch.save

    def step():
        if next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def save_in_two_steps(state, file):
        if isinstance(file, (str, Path)):
            Path(file).write_bytes(b"half")
        else:
            file.write(b"half")
            file.flush()
            file.seek(0)
        step()
        save(state, file)

    torch.save = save_in_two_steps
    for name in ("link", "remove", "replace", "unlink"):
        original = getattr(os, name)

        def after_a_step(path, *args, original=original, **kwargs):
            if Path(path).exists():
                step()
            return original(path, *args, **kwargs)

        setattr(os, name, after_a_step)


def in_own_process(work):
    """`train_model` takes over logging and the seeds, so even an unbroken run is kept apart from other tests."""
    forks = multiprocessing.get_context("fork")
    results = forks.SimpleQueue()

    def run():
        torch.set_num_threads(1)
        results.put(work())

    process = forks.Process(target=run, daemon=True)
    process.start()
    process.join(timeout=120)
    return results.get() if process.exitcode == 0 else process.exitcode


def recoveries(folder, stride=1, **settings):
    """What becomes of runs killed at one step after another, until one ends before its step comes."""
    for fatal_step in itertools.count(0, stride):
        run = folder / f"killed_{fatal_step}"

        def killed_run(run=run, fatal_step=fatal_step):
            die_at_step(fatal_step)
            return train(run, **settings)

        if in_own_process(killed_run) != -signal.SIGKILL:
            assert fatal_step >= 15
            return
        yield in_own_process(lambda run=run: train(run, recover=True, **settings))


@pytest.fixture(scope="module", autouse=True)
def loaded_before_forking():
    """torch imports much of itself at an optimizer's first step."""
    torch.optim.Adam([torch.nn.Parameter(torch.ones(1))]).step()


@pytest.mark.parametrize(
    ("stride", "settings"),
    [
        (1, {}),
        (5, {"moving_average": {"type": "exponential", "decay": 0.5}}),
        (7, {"checkpointer": {"save_every_num_batches": 2}}),
        (3, {"no_grad": ["layers.0"], "checkpointer": {"save_every_num_batches": 3}}),
    ],
    ids=["epochs", "moving average", "within epochs", "frozen weights"],
)
def test_a_run_killed_at_any_step_ends_as_an_unbroken_one(stride, settings, tmp_path):
    unbroken = in_own_process(lambda: train(tmp_path / "unbroken", **settings))
    best, last_name, last = unbroken
    assert (best["steps"], last_name, last["steps"]) == (8, "model_state_e3_b0.th", 12)
    for recovered in recoveries(tmp_path, stride, **settings):
        assert recovered == unbroken


def test_allennlps_own_checkpointer_loses_a_run(tmp_path):
    unbroken = in_own_process(lambda: train(tmp_path / "unbroken"))
    assert any(recovered != unbroken for recovered in recoveries(tmp_path, checkpointer={"type": "default"}))


@pytest.mark.parametrize("hook", ["_maybe_restore_checkpoint", "_train_epoch"])
def test_each_call_from_the_trainer_is_needed(hook, tmp_path, monkeypatch):
    unbroken = in_own_process(lambda: train(tmp_path / "unbroken"))
    monkeypatch.setattr(GradientDescentTrainer, hook, getattr(GradientDescentTrainer, hook).__wrapped__)
    assert any(recovered != unbroken for recovered in recoveries(tmp_path, stride=5))


def test_removing_batch_3_keeps_batch_30(tmp_path):
    for name in ("model_state_e0_b3.th", "training_state_e0_b3_w1.th", "model_state_e0_b30.th"):
        (tmp_path / name).touch()
    ResumableCheckpointer(tmp_path)._remove_checkpoint(0, 3)
    assert [path.name for path in tmp_path.iterdir()] == ["model_state_e0_b30.th"]

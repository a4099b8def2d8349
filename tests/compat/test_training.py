"""Each patch to training works, and the original code that it replaces does not."""

import multiprocessing
import pickle
import warnings
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.data.fields import TensorField
from allennlp.models import Model
from allennlp.nn import util
from allennlp.nn.parallel import TorchDdpAccelerator, ddp_accelerator
from allennlp.training import Checkpointer, GradientDescentTrainer, gradient_descent_trainer
from allennlp.training import util as training_util
from allennlp.training.learning_rate_schedulers import LearningRateScheduler, ReduceOnPlateauLearningRateScheduler
from allennlp.training.moving_average import ExponentialMovingAverage, MovingAverage
from allennlp.training.optimizers import Optimizer

from coref_ext.training.checkpointer import ResumableCheckpointer

pytestmark = pytest.mark.slow


class Counter(Model):
    """Counts the instances that it sees, over all workers."""

    def __init__(self):
        super().__init__(Vocabulary())
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.seen = 0

    def forward(self, value):
        self.seen += len(value)
        return {"loss": (self.weight * value).sum()}

    def get_metrics(self, reset=False):
        if not reset:
            return {}
        seen, self.seen = self.seen, 0
        return {"seen": util.dist_reduce_sum(seen)}


def loader(size):
    return SimpleDataLoader([Instance({"value": TensorField(torch.ones(1))})] * size, 1, vocab=Vocabulary())


def trainer_of(model, folder, **settings):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    return GradientDescentTrainer(
        model, optimizer, loader(2), num_epochs=1, serialization_dir=folder, cuda_device=-1, **settings
    )


def optimizer_of(parameter, **settings):
    return Optimizer.from_params(Params(settings), model_parameters=[("weight", parameter)])


@pytest.mark.parametrize("correct_bias", [True, False])
def test_huggingface_adamw_follows_its_equations(correct_bias):
    parameter = torch.nn.Parameter(torch.tensor([2.0], dtype=torch.float64))
    optimizer = optimizer_of(
        parameter, type="huggingface_adamw", lr=0.1, eps=0.01, weight_decay=0.2, correct_bias=correct_bias
    )
    weight, mean, square = 2.0, 0.0, 0.0
    for step, gradient in enumerate([0.5, -1.5, 3.0], start=1):
        parameter.grad = torch.full_like(parameter, gradient)
        optimizer.step()
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        correction = (1 - 0.999**step) ** 0.5 / (1 - 0.9**step) if correct_bias else 1
        weight -= 0.1 * correction * mean / (square**0.5 + 0.01)
        weight -= 0.1 * 0.2 * weight
        assert parameter.item() == pytest.approx(weight)


def test_adafactor_is_still_that_of_transformers():
    from transformers import Adafactor

    ours, theirs = torch.nn.Parameter(torch.ones(2, 2)), torch.nn.Parameter(torch.ones(2, 2))
    ours.grad = theirs.grad = torch.tensor([[1.0, -2.0], [3.0, 4.0]])
    optimizer_of(ours, type="huggingface_adafactor").step()
    Adafactor([theirs]).step()
    assert torch.equal(ours, theirs)
    assert (ours != 1).all()


def test_reduce_on_plateau(unpatch):
    optimizer = optimizer_of(torch.nn.Parameter(torch.ones(1)), type="sgd", lr=1.0)
    settings = {"type": "reduce_on_plateau", "mode": "max", "factor": 0.5, "patience": 0, "verbose": True}
    scheduler = LearningRateScheduler.from_params(Params(dict(settings)), optimizer=optimizer)
    for metric in (2.0, 3.0, 1.0):
        scheduler.step(metric)
    assert scheduler.get_values() == [0.5]
    unpatch(ReduceOnPlateauLearningRateScheduler, "__init__")
    with pytest.raises(TypeError, match="verbose"):
        LearningRateScheduler.from_params(Params(settings), optimizer=optimizer)


def test_bfloat16_has_a_tiny_value(unpatch):
    nothing = torch.zeros(1, 3, dtype=torch.bfloat16)
    assert util.masked_softmax(nothing, nothing.bool()).tolist() == [[0, 0, 0]]
    unpatch(util, "tiny_value_of_dtype")
    with pytest.raises(TypeError, match="bfloat16"):
        util.masked_softmax(nothing, nothing.bool())


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_training_gives_no_amp_warning(tmp_path, monkeypatch):
    with warnings.catch_warnings(action="error", category=FutureWarning):
        trainer_of(Counter(), tmp_path).train()
        wrapped = ddp_accelerator.DdpWrappedModel(Counter(), local_rank=0, world_size=1)
        assert isinstance(wrapped.init_grad_scaler(), torch.amp.GradScaler)
    monkeypatch.setattr(gradient_descent_trainer, "amp", torch.cuda.amp)
    with pytest.warns(FutureWarning, match="torch.cuda.amp"):
        trainer_of(Counter(), tmp_path).train()


def checkpointer_holding(value, folder):
    torch.save({}, folder / "model_state_e1_b0.th")
    torch.save({"value": value}, folder / "training_state_e1_b0.th")
    return Checkpointer(folder)


def test_a_checkpoint_may_hold_numpy_scalars(tmp_path, unpatch):
    scalars = [np.float64(0.5), np.float32(0.25), np.int64(3), np.True_]
    checkpointer = checkpointer_holding(scalars, tmp_path)
    assert checkpointer.load_checkpoint().trainer_state["value"] == scalars
    unpatch(Checkpointer, "load_checkpoint")
    with pytest.raises(pickle.UnpicklingError):
        checkpointer.load_checkpoint()


@pytest.mark.parametrize("value", [Fraction(1, 2), np.array([None])])
def test_a_checkpoint_may_hold_no_other_object(value, tmp_path):
    with pytest.raises(pickle.UnpicklingError):
        checkpointer_holding(value, tmp_path).load_checkpoint()


def test_a_recovered_moving_average_follows_the_model(unpatch):
    def average_after_recovery():
        saved = ExponentialMovingAverage([("weight", torch.nn.Parameter(torch.tensor(2.0)))], decay=0.5)
        average = ExponentialMovingAverage([("weight", weight := torch.nn.Parameter(torch.tensor(9.0)))], decay=0.5)
        average.load_state_dict(saved.state_dict())
        weight.data.fill_(4.0)
        average.apply()
        average.assign_average_value()
        return weight.item()

    assert average_after_recovery() == 3.0
    unpatch(MovingAverage, "load_state_dict")
    assert average_after_recovery() == 4.0


def test_a_failed_write_keeps_the_config(tmp_path, unpatch):
    def survives():
        (config := tmp_path / "config.json").write_text("{}")
        with pytest.raises(TypeError):
            Params({"unwritable": object()}).to_file(str(config))
        return config.read_text() == "{}"

    assert survives()
    unpatch(Params, "to_file")
    assert not survives()


def test_a_failed_write_keeps_the_best_weights(tmp_path, unpatch):
    trainer = trainer_of(Counter(), tmp_path)
    trainer.model.state_dict = lambda: {"unwritable": (number for number in [1])}

    def survives():
        (best := tmp_path / "best.th").write_bytes(b"earlier")
        with pytest.raises(TypeError):
            trainer._save_model_state(str(best))
        return best.read_bytes() == b"earlier"

    assert survives()
    unpatch(GradientDescentTrainer, "_save_model_state")
    assert not survives()


def test_a_run_killed_before_it_wrote_anything_can_be_recovered(tmp_path, unpatch):
    (tmp_path / ".1f.partial").write_text('{"mod')
    training_util.create_serialization_dir(Params({}), tmp_path, recover=True, force=False)
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ConfigurationError, match="nothing to recover"):
        training_util.create_serialization_dir(Params({}), tmp_path / "misspelt", recover=True, force=False)
    unpatch(training_util, "create_serialization_dir")
    with pytest.raises(ConfigurationError, match="nothing to recover"):
        training_util.create_serialization_dir(Params({}), tmp_path, recover=True, force=False)


def validate_on_worker(rank, folder):
    torch.set_num_threads(1)
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    seen = []
    for reduces_metrics_once in (True, False):
        model, wrapped = TorchDdpAccelerator(local_rank=rank, world_size=2, cuda_device=-1).wrap_model(Counter())
        model.reduces_metrics_once = reduces_metrics_once
        distribution = {"distributed": True, "local_rank": rank, "world_size": 2, "ddp_wrapped_model": wrapped}
        checkpointer = ResumableCheckpointer(folder / str(reduces_metrics_once))
        trainer = trainer_of(
            model,
            folder / str(reduces_metrics_once),
            validation_data_loader=loader(2 - rank),
            checkpointer=checkpointer,
            **distribution,
        )
        seen.append(trainer.train()["validation_seen"])
    assert seen == [3, 2]
    assert len(checkpointer.load_checkpoint().trainer_state["coref_ext"]["random_states"]) == 2


@pytest.mark.skipif(torch.cuda.is_available(), reason="autograd cannot be used after a fork beside a GPU")
def test_two_workers_validate_all_of_three_documents(tmp_path):
    forks = multiprocessing.get_context("fork")  # A spawned worker would spend seconds on imports.
    workers = [forks.Process(target=validate_on_worker, args=(rank, tmp_path), daemon=True) for rank in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(timeout=120)
    assert [worker.exitcode for worker in workers] == [0, 0]


def test_a_training_run_covers_validation_and_then_ends(tmp_path):
    class Announced(Counter):
        @contextmanager
        def training_run(self):
            steps.append("begins")
            yield
            steps.append("ends")

    model, steps = Announced(), []
    model.register_forward_hook(lambda *_: steps.append(model.training))
    trainer_of(model, tmp_path, validation_data_loader=loader(1)).train()
    assert steps[0] == "begins"
    assert steps[-3:] == [True, False, "ends"]

"""Mends to AllenNLP's trainer and schedulers, for today's torch and for distributed validation."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from coref_ext.compat.archives import read_safetensors
from coref_ext.compat.patching import around
from coref_ext.compat.recovery import make_trainer_recoverable
from coref_ext.devices import choose_device
from coref_ext.training.workers import alone

BEGUN = ".begun"


def mend_trainer(module: Any) -> None:
    use_current_amp(module)
    validate_every_document(module.GradientDescentTrainer)
    make_trainer_recoverable(module.GradientDescentTrainer)
    check_before_training(module.GradientDescentTrainer)
    choose_a_usable_gpu(module.GradientDescentTrainer)


def choose_a_usable_gpu(trainer_class: Any) -> None:
    """AllenNLP takes the first GPU that torch counts, even one that it cannot run on."""
    build = trainer_class.from_partial_objects.__func__

    @wraps(build)
    def from_partial_objects(cls: Any, *args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(build).bind(cls, *args, **kwargs)
        if call.arguments.get("cuda_device") is None:
            call.arguments["cuda_device"] = choose_device(None)
        return build(*call.args, **call.kwargs)

    trainer_class.from_partial_objects = classmethod(from_partial_objects)


def check_before_training(trainer_class: Any) -> None:
    """Let a model's `check_data` refuse now what it would after an epoch, then mark the run as begun."""

    @around(trainer_class, "train")
    def train(stock: Callable[..., Any], self: Any) -> Any:
        if hasattr(self.model, "check_data"):
            for loader in (self.data_loader, self._validation_data_loader):
                if loader is not None and not getattr(loader, "window_words", None):
                    self.model.check_data(loader.iter_instances())
            if self._serialization_dir:
                Path(self._serialization_dir, BEGUN).touch()
        return stock(self)


def use_current_amp(module: Any) -> None:
    """`torch.cuda.amp` warns at every use, even when it is switched off."""
    module.amp = SimpleNamespace(
        autocast=lambda enabled: torch.autocast("cuda", enabled=enabled),
        GradScaler=partial(torch.amp.GradScaler, "cuda"),
    )


def mend_util(util: Any) -> None:
    accept_bfloat16(util)
    read_safetensors(util)


def accept_bfloat16(util: Any) -> None:
    @around(util, "tiny_value_of_dtype")
    def tiny_value_of_dtype(stock: Callable[[torch.dtype], float], dtype: torch.dtype) -> float:
        # bfloat16 has float32's range.
        return stock(torch.float32 if dtype == torch.bfloat16 else dtype)


def drop_verbose(schedulers: Any) -> None:
    """torch's ReduceLROnPlateau no longer takes `verbose`. A config may still give it."""

    @around(schedulers.ReduceOnPlateauLearningRateScheduler, "__init__")
    def initialize(stock: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        call = inspect.signature(stock).bind(self, *args, **kwargs)
        call.apply_defaults()
        settings = {name: value for name, value in call.arguments.items() if name not in ("self", "verbose")}
        self.lr_scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(**settings)


def validate_every_document(trainer_class: Any) -> None:
    """Stock workers stop validating as soon as one of them runs out of batches, and the rest go unscored.

    They must, if the model's metrics talk to the other workers at each batch. A model whose metrics do so only in
    `get_metrics(reset=True)` says `reduces_metrics_once = True`, and each worker then finishes its share alone.
    """

    @around(trainer_class, "_validation_loss")
    def validation_loss(stock: Callable[..., Any], self: Any, epoch: int) -> Any:
        wrapped = self._ddp_wrapped_model
        if not self._distributed or wrapped.is_sharded or not getattr(self.model, "reduces_metrics_once", False):
            return stock(self, epoch)
        self._distributed, self._ddp_wrapped_model = False, None
        try:
            return stock(self, epoch)
        finally:
            self._distributed, self._ddp_wrapped_model = True, wrapped


def evaluate_on_test_alone(train: Any) -> None:
    """Only the first worker scores the test set, so it must take every document and wait for nobody."""

    @around(train.TrainModel, "finish")
    def finish(stock: Callable[..., None], self: Any, metrics: dict[str, Any]) -> None:
        with alone():
            stock(self, metrics)

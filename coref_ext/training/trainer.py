"""Extends AllenNLP's trainer: its choice of device, and what it does for a model with one of our `interfaces`."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from coref_ext.common.devices import choose_device, cuda_number
from coref_ext.common.patching import around
from coref_ext.training.interfaces import (
    ChecksData,
    ChoosesPrecision,
    DrawsWindows,
    HasTrainingRuns,
    ReducesMetricsOnce,
)
from coref_ext.training.recovery import make_trainer_recoverable
from coref_ext.training.workers import alone

BEGUN = ".begun"  # the file that marks a run whose config and data were accepted


def extend_trainer(module: Any) -> None:
    """Apply this file's changes, and those for recovery, to `GradientDescentTrainer`."""
    _validate_every_document(module.GradientDescentTrainer)
    make_trainer_recoverable(module.GradientDescentTrainer)
    _check_before_training(module.GradientDescentTrainer)
    _choose_a_usable_device(module.GradientDescentTrainer)
    _scale_float16_gradients(module.GradientDescentTrainer)


def _scale_float16_gradients(trainer_class: Any) -> None:
    """Small gradients round to zero in float16, so it implies a scaler. In turn, `use_amp` implies float16."""

    @around(trainer_class, "__init__")
    def initialize(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        model, wrapped = self.model, self._ddp_wrapped_model
        if not isinstance(model, ChoosesPrecision):
            return
        if self._use_amp:
            model.follow_amp()
        scales = inspect.signature(original).bind(self, *args, **kwargs).arguments.get("grad_scaling", True)
        if model.precision == "float16" and scales:
            is_sharded = wrapped is not None and wrapped.is_sharded
            device = next(self.model.parameters()).device
            self._scaler = wrapped.init_grad_scaler() if is_sharded else torch.amp.GradScaler(device.type)


def _choose_a_usable_device(trainer_class: Any) -> None:
    """AllenNLP takes the first GPU that torch counts, even one that it cannot run on, and knows none by name."""

    @around(trainer_class, "from_partial_objects")
    def from_partial_objects(build: Callable[..., Any], cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(build).bind(cls, *args, **kwargs)
        device = choose_device(call.arguments.get("cuda_device"))
        call.arguments["cuda_device"] = cuda_number(device)
        if device.type != "mps":
            return build(*call.args, **call.kwargs)
        call.arguments["model"].to(device)  # AllenNLP, told of the CPU, leaves a model where it is
        trainer = build(*call.args, **call.kwargs)
        trainer.cuda_device = device
        for loader in (trainer.data_loader, trainer._validation_data_loader):
            if loader is not None:
                loader.set_target_device(device)
        return trainer


def _check_before_training(trainer_class: Any) -> None:
    """Let a model that `ChecksData` refuse bad data now, rather than after an epoch. Then mark the run as begun."""

    @around(trainer_class, "train")
    def train(original: Callable[..., Any], self: Any) -> Any:
        with self.model.training_run() if isinstance(self.model, HasTrainingRuns) else nullcontext():
            if isinstance(self.model, ChecksData):
                for loader in (self.data_loader, self._validation_data_loader):
                    if loader is not None and not (isinstance(loader, DrawsWindows) and loader.window_words):
                        self.model.check_data(loader.iter_instances())
                if self._serialization_dir:
                    Path(self._serialization_dir, BEGUN).touch()
            return original(self)


def _validate_every_document(trainer_class: Any) -> None:
    """AllenNLP's workers stop validating as soon as one of them runs out of batches, and the rest go unscored.

    They must, if the model's metrics talk to the other workers at each batch. With a model that `ReducesMetricsOnce`,
    each worker finishes its share alone.
    """

    @around(trainer_class, "_validation_loss")
    def validation_loss(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        wrapped = self._ddp_wrapped_model
        reduces_once = isinstance(self.model, ReducesMetricsOnce) and self.model.reduces_metrics_once
        if not self._distributed or wrapped.is_sharded or not reduces_once:
            return original(self, epoch)
        self._distributed, self._ddp_wrapped_model = False, None
        try:
            return original(self, epoch)
        finally:
            self._distributed, self._ddp_wrapped_model = True, wrapped


def evaluate_on_test_alone(train: Any) -> None:
    """Only the first worker scores the test set, so it must take every document and wait for nobody."""

    @around(train.TrainModel, "finish")
    def finish(original: Callable[..., None], self: Any, metrics: dict[str, Any]) -> None:
        with alone():
            original(self, metrics)

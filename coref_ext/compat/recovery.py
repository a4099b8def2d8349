"""Mends that `allennlp train --recover` needs. `coref_ext.training.checkpointer` builds on them."""

import os
import shlex
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch

from coref_ext.compat.patching import around
from coref_ext.storage import atomic_path

NUMPY_SCALARS = (np.bool_, np.int32, np.int64, np.float16, np.float32, np.float64)


def allow_numpy_scalars(module: Any) -> None:
    """Metrics and the cosine scheduler put NumPy numbers in a checkpoint. Allow just those: `weights_only` stays on."""
    rebuild_scalar = np.float64().__reduce__()[0]
    allowed: list[Any] = [rebuild_scalar, np.dtype, *(type(np.dtype(scalar)) for scalar in NUMPY_SCALARS)]

    @around(module.Checkpointer, "load_checkpoint")
    def load_checkpoint(stock: Callable[..., Any], self: Any) -> Any:
        with torch.serialization.safe_globals(allowed):
            return stock(self)


def keep_averaging_the_model(module: Any) -> None:
    """Once recovered, a stock moving average follows the checkpoint's copy of the parameters, which never moves."""

    @around(module.MovingAverage, "load_state_dict")
    def load_state_dict(_stock: Callable[..., None], self: Any, state_dict: dict[str, Any]) -> None:
        for name, shadow in state_dict["shadows"].items():
            self._shadows[name].copy_(shadow)


def write_config_whole(params: Any) -> None:
    """Every start rewrites the run's config.json, and a run with half of one cannot be recovered."""

    @around(params.Params, "to_file")
    def to_file(stock: Callable[..., None], self: Any, params_file: str, *args: Any, **kwargs: Any) -> None:
        if Path(params_file).name != "config.json":
            stock(self, params_file, *args, **kwargs)
            return
        with atomic_path(Path(params_file)) as partial:
            stock(self, partial, *args, **kwargs)


def recover_an_empty_folder(util: Any) -> None:
    """Clear away what a killed run was writing. If nothing else is there, recovering it is starting it."""

    @around(util, "create_serialization_dir")
    def create_serialization_dir(
        stock: Callable[..., None], params: Any, serialization_dir: str | os.PathLike[str], recover: bool, force: bool
    ) -> None:
        folder = Path(serialization_dir)
        if recover and not force and folder.is_dir():
            for partial in folder.glob(".*.partial"):
                partial.unlink()
            recover = any(folder.iterdir())
            begun_with = folder / "config.json"
            # Stock AllenNLP ends in a KeyError on a key that is new.
            if begun_with.exists() and util.Params.from_file(begun_with).as_flat_dict() != params.as_flat_dict():
                raise util.ConfigurationError(
                    "the config does not match the one that this run began with. To go on with that one, run: "
                    + shlex.join(["allennlp", "train", str(begun_with), "-s", str(folder), "--recover"])
                )
        stock(params, serialization_dir, recover, force)


def make_trainer_recoverable(trainer_class: Any) -> None:
    """Write best.th whole, and call a checkpointer's `after_restore` and `during_epoch`, where it has them."""

    @around(trainer_class, "_save_model_state")
    def save_model_state(stock: Callable[..., None], self: Any, path: str) -> None:
        with atomic_path(Path(path)) as partial:
            stock(self, partial)

    @around(trainer_class, "_maybe_restore_checkpoint")
    def restore_checkpoint(stock: Callable[..., None], self: Any) -> None:
        stock(self)
        if hasattr(self._checkpointer, "after_restore"):
            self._checkpointer.after_restore(self)

    @around(trainer_class, "_train_epoch")
    def train_epoch(stock: Callable[..., Any], self: Any, epoch: int) -> Any:
        with getattr(self._checkpointer, "during_epoch", nullcontext)(self):
            return stock(self, epoch)

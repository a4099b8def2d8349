"""Extends AllenNLP so that a run that was killed at any moment can be recovered. `checkpointer.py` builds on it."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from coref_ext.common.patching import around
from coref_ext.common.storage import atomic_path
from coref_ext.training.interfaces import FollowsEpochs


@contextmanager
def durable_file(path: str | Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is whole and on the disk, since it may be the only copy of weights."""
    with atomic_path(Path(path)) as partial, partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_config_whole(params: Any) -> None:
    """Every start rewrites the run's config.json, and a run with half of one cannot be recovered."""

    @around(params.Params, "to_file")
    def to_file(original: Callable[..., None], self: Any, params_file: str, *args: Any, **kwargs: Any) -> None:
        if Path(params_file).name != "config.json":
            original(self, params_file, *args, **kwargs)
            return
        with atomic_path(Path(params_file)) as partial:
            original(self, partial, *args, **kwargs)


def recover_an_empty_folder(util: Any) -> None:
    """Clear away what a killed run was writing. If nothing else is there, recovering it is starting it."""

    @around(util, "create_serialization_dir")
    def create_serialization_dir(
        original: Callable[..., None],
        params: Any,
        serialization_dir: str | os.PathLike[str],
        recover: bool,
        force: bool,
    ) -> None:
        folder = Path(serialization_dir)
        if recover and not force and folder.is_dir():
            for partial in folder.glob(".*.partial"):
                partial.unlink()
            recover = any(folder.iterdir())
            begun_with = folder / "config.json"
            # AllenNLP itself ends in a KeyError on a key that is new.
            if begun_with.exists():
                given, params = params, util.Params.from_file(begun_with)
                any_device = {"trainer.cuda_device": None}  # a run may go on with another
                if given.as_flat_dict() | any_device != params.as_flat_dict() | any_device:
                    raise util.ConfigurationError(
                        "the config does not match the one that this run began with. To go on with that one, run: "
                        + shlex.join(["allennlp", "train", str(begun_with), "-s", str(folder), "--recover"])
                    )
        original(params, serialization_dir, recover, force)


def make_trainer_recoverable(trainer_class: Any) -> None:
    """Write best.th whole, and keep a checkpointer that `FollowsEpochs` informed."""

    @around(trainer_class, "_save_model_state")
    def save_model_state(original: Callable[..., None], self: Any, path: str) -> None:
        with durable_file(path) as file:
            original(self, file)

    @around(trainer_class, "_maybe_restore_checkpoint")
    def restore_checkpoint(original: Callable[..., None], self: Any) -> None:
        original(self)
        if isinstance(self._checkpointer, FollowsEpochs):
            self._checkpointer.after_restore(self)

    @around(trainer_class, "_train_epoch")
    def train_epoch(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        checkpointer = self._checkpointer
        with checkpointer.during_epoch(self) if isinstance(checkpointer, FollowsEpochs) else nullcontext():
            return original(self, epoch)


def keep_averaging_the_model(module: Any) -> None:
    """Once recovered, AllenNLP's moving average follows the checkpoint's copy of the parameters, which never moves."""

    @around(module.MovingAverage, "load_state_dict")
    def load_state_dict(_original: Callable[..., None], self: Any, state_dict: dict[str, Any]) -> None:
        for name, shadow in state_dict["shadows"].items():
            self._shadows[name].copy_(shadow)

"""Checkpoints from which a run that was killed at any moment goes on as if it had not been."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from allennlp.common.util import is_distributed
from allennlp.training import Checkpointer, GradientDescentTrainer
from allennlp.training.trainer import TrainerCheckpoint

from coref_ext.training.frozen_weights import BEST, LEFT_OUT, never_trained, read_whole, without_frozen
from coref_ext.training.recovery import durable_file

RandomState = dict[str, Any]


@Checkpointer.register("coref_ext")
class ResumableCheckpointer(Checkpointer):
    """AllenNLP's checkpointer, with the same settings, that writes whole files and keeps the random state.

    A checkpoint leaves out the frozen weights, once `best.th` has them.
    `after_restore` and `during_epoch` are the interface `FollowsEpochs`.
    """

    _epoch_start: RandomState | None = None  # where the generators stood when this epoch began
    _restored: dict[str, Any] | None = None  # our part of the loaded checkpoint, until it has been used
    _left_out_frozen = False  # of the last checkpoint that this worker wrote

    def maybe_save_checkpoint(self, *args: Any, **kwargs: Any) -> bool:
        """Save a checkpoint if one is due. True only for a whole one, since the trainer may link `best.th` to it."""
        return super().maybe_save_checkpoint(*args, **kwargs) and not self._left_out_frozen

    def save_checkpoint(self, trainer: GradientDescentTrainer) -> None:  # type: ignore[override]
        """Save the model and the trainer, with each worker's random state and the gradient scaler."""
        at_epoch_end = trainer._batches_in_epoch_completed == 0
        now = _get_random_state(trainer.cuda_device)
        random_states = _from_every_worker({"epoch_start": now if at_epoch_end else self._epoch_start, "now": now})
        position = (trainer._epochs_completed, trainer._batches_in_epoch_completed)
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            is_best = at_epoch_end and trainer._should_validate_this_epoch and trainer._metric_tracker.is_best_so_far()
            scaler = trainer._scaler and trainer._scaler.state_dict()
            ours = {"random_states": random_states, "is_best": bool(is_best), "scaler": scaler}
            model_state = self._without_frozen(trainer, checkpoint.model_state, is_best)
            self._left_out_frozen = LEFT_OUT in model_state
            # A checkpoint is found by its model file, so that one is written last.
            _save_whole({**checkpoint.trainer_state, "coref_ext": ours}, self._training_state_path(*position))
            _save_whole(model_state, self._model_state_path(*position))
        # Workers that write nothing must still agree on when the next checkpoint is due.
        self._last_save_num_epochs_completed, self._last_save_num_batches_in_epoch_completed = position
        super().save_checkpoint(trainer)  # finds both files written, and removes old checkpoints

    def _without_frozen(self, trainer: GradientDescentTrainer, state: dict[str, Any], is_best: bool) -> dict[str, Any]:
        frozen = set() if self.state_is_sharded else never_trained(trainer.model, trainer.optimizer) & state.keys()
        best = Path(self._serialization_dir, BEST)
        if frozen and is_best and not best.exists():  # the trainer would write it only after the checkpoint
            self._save_best(trainer)
        return without_frozen(state, frozen, best)

    def _remove_checkpoint(self, epochs_completed: int, batches_in_epoch_completed: int) -> None:
        # AllenNLP's pattern for batch 3 also matches batch 30, which may be the newest checkpoint.
        for kind in ("model", "training"):
            stem = f"{kind}_state_e{epochs_completed}_b{batches_in_epoch_completed}"
            for path in Path(self._serialization_dir).glob(f"{stem}[._]*"):
                path.unlink()

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        """Load the latest checkpoint, and keep our part of it for `after_restore` and `during_epoch`."""
        checkpoint = super().load_checkpoint()
        self._restored = None if checkpoint is None else checkpoint.trainer_state.get("coref_ext")
        if checkpoint is not None and LEFT_OUT in checkpoint.model_state and (paths := self.find_latest_checkpoint()):
            return checkpoint._replace(model_state=read_whole(Path(paths[0])))
        return checkpoint

    def after_restore(self, trainer: GradientDescentTrainer) -> None:
        """Do what the trainer does after it saves a checkpoint, since it may have been killed in between."""
        if self._restored is None:
            return
        if trainer._scaler and self._restored.get("scaler"):
            trainer._scaler.load_state_dict(self._restored["scaler"])
        if self._restored["is_best"]:
            self._save_best(trainer)
        if trainer._metric_tracker.should_stop_early():
            trainer._num_epochs = trainer._start_after_epochs_completed

    @contextmanager
    def during_epoch(self, trainer: GradientDescentTrainer) -> Iterator[None]:
        """Put the generators back once the trainer has replayed its loader up to the checkpoint."""
        device = trainer.cuda_device
        if self._restored is None or trainer._epochs_completed < trainer._start_after_epochs_completed:
            self._epoch_start = _get_random_state(device)
            yield
            return
        random_states, self._restored = self._restored["random_states"], None
        state = random_states[self._rank % len(random_states)]
        self._epoch_start = state["epoch_start"]
        _set_random_state(state["epoch_start"], device)  # so that the loader shuffles as it did
        pending = [state["now"]] if trainer._start_after_batches_in_epoch_completed > 0 else []

        def catch_up(*_arguments: object) -> None:
            if pending:
                _set_random_state(pending.pop(), device)

        with trainer.model.register_forward_pre_hook(catch_up):
            yield
        catch_up()  # if the checkpoint came after the epoch's last batch

    def _save_best(self, trainer: GradientDescentTrainer) -> None:
        name = f"best_w{self._rank}.th" if self.state_is_sharded else BEST
        trainer._best_model_filename = str(Path(self._serialization_dir) / name)
        if self._is_primary or self.state_is_sharded:
            trainer._finalize_model()  # puts a moving average's values into the model
            trainer._save_model_state(trainer._best_model_filename)
            if trainer._moving_average is not None:
                trainer._moving_average.restore()


def _from_every_worker(value: object) -> list[Any]:
    values = [value] * (dist.get_world_size() if is_distributed() else 1)
    if is_distributed():
        dist.all_gather_object(values, value)
    return values


def _save_whole(state: object, path: str) -> None:
    with durable_file(path) as file:
        torch.save(state, file)


def _get_random_state(device: torch.device) -> RandomState:
    """The state of every global random generator, in types that `torch.load` reads with `weights_only`."""
    algorithm, keys, *position = np.random.get_state()  # noqa: NPY002 (AllenNLP seeds and uses the global generator)
    return {
        "python": random.getstate(),
        "numpy": (algorithm, np.asarray(keys).tolist(), *position),
        "torch": torch.get_rng_state(),
        device.type: None if device.type == "cpu" else torch.get_device_module(device).get_rng_state(device),
    }


def _set_random_state(state: RandomState, device: torch.device) -> None:
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])  # noqa: NPY002
    torch.set_rng_state(state["torch"])
    if (own := state.get(device.type)) is not None:  # a run may go on with another kind of device
        torch.get_device_module(device).set_rng_state(own, device)

"""What a model, loader or checkpointer may offer the trainer beyond AllenNLP's own interfaces.

Each is optional. A class of any plugin takes part by having the members: it need not inherit from anything here.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class ChecksData(Protocol):
    """A model that can tell before the first epoch whether it will be able to take the data."""

    def check_data(self, instances: Iterable[Any]) -> None:
        """Raise for an instance that `forward` would refuse."""


@runtime_checkable
class DrawsWindows(Protocol):
    """A loader that, if `window_words` is set, gives the model only excerpts, so whole documents go unchecked."""

    window_words: int | None


@runtime_checkable
class HasTrainingRuns(Protocol):
    """A model that validates in another way than it predicts."""

    def training_run(self) -> AbstractContextManager[None]:
        """The trainer stays in this block from before the first epoch until after the last validation."""


@runtime_checkable
class ChoosesPrecision(Protocol):
    """A model that turns on mixed precision itself. In float16, the trainer scales its gradients."""

    precision: Any

    def follow_amp(self) -> None:
        """Called if the trainer has `use_amp`, which runs the model under float16 autocast."""


@runtime_checkable
class ReducesMetricsOnce(Protocol):
    """A model whose metrics, if this is true, talk to the other workers only in `get_metrics(reset=True)`."""

    reduces_metrics_once: bool


@runtime_checkable
class FollowsEpochs(Protocol):
    """A checkpointer that keeps state of its own, and must put it back at the right moment."""

    def after_restore(self, trainer: Any) -> None:
        """Called once the trainer has loaded the latest checkpoint, or found none."""

    def during_epoch(self, trainer: Any) -> AbstractContextManager[None]:
        """The trainer stays in this block for one epoch's batches, those that it skips on resuming included."""

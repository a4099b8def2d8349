"""What a training run shows: a bar, each epoch's scores, and warnings. AllenNLP's whole log goes only to `out.log`."""

import io
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coref_ext.common.patching import around

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOGGED_BARS = 10
# AllenNLP's warnings about what is normal. wandb asks for a key itself if it needs one.
_ROUTINE = re.compile(
    r"patience was set to None|completed its entire epoch|variable 'WANDB_API_KEY'"
    r"|^vocabulary serialization directory|^Parameter local_rank "
)
# The label of a bar that has none of its own. Outside a training run it is None, and bars are AllenNLP's.
_stage = ContextVar[str | None]("stage", default=None)


def wants_the_whole_log() -> bool:
    """Whether one of AllenNLP's variables asks for its log on the console."""
    return bool({"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"} & set(os.environ))


class _Console(logging.Handler):
    """Prints this module's lines on standard output, and warnings on standard error, above any bar."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
            if record.name == __name__:
                tqdm.write(message, file=sys.stdout)
                sys.stdout.flush()
            elif record.levelno == logging.WARNING and not _ROUTINE.search(message):  # errors have their own handler
                tqdm.write(f"warning: {message}", file=sys.stderr)
        except Exception:  # as in logging's own handlers: a closed terminal must not end the run
            self.handleError(record)


class _Bar(tqdm):
    """One line that vanishes at its end, on a terminal only. The log gets it now and then, with every metric."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._metrics, self._logged_at = "", time.monotonic()
        self._is_shown = sys.stderr.isatty()
        file = sys.stderr if self._is_shown else io.StringIO()  # tqdm also writes there to clear its line
        super().__init__(*args, **{"desc": _stage.get(), "file": file, "leave": False, "dynamic_ncols": True, **kwargs})

    def set_description(self, desc: str | None = None, refresh: bool | None = True) -> None:
        """The trainer puts all its running metrics here, which would leave no room for the bar."""
        self._metrics = desc or ""
        self.set_postfix_str("".join(re.findall(r"\bloss: [^ ,]+", self._metrics)), refresh)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if time.monotonic() - self._logged_at >= SECONDS_BETWEEN_LOGGED_BARS:
            self._logged_at = time.monotonic()
            progress = self.format_meter(**self.format_dict | {"ncols": 0, "postfix": self._metrics.rstrip(" |")})
            logging.getLogger("tqdm").info(progress)
        return self._is_shown and super().display(msg, pos)


def keep_the_log_off_the_console(module: Any) -> None:
    """Put our console in place of the handler that copies the whole log to standard output."""

    @around(module, "prepare_global_logging")
    def prepare(original: Callable[..., None], serialization_dir: str | Path, *args: Any, **kwargs: Any) -> None:
        original(serialization_dir, *args, **kwargs)
        root = logging.getLogger()
        log, *consoles = root.handlers  # only the first worker has any
        if consoles and not wants_the_whole_log():
            root.removeHandler(consoles[0])
            root.addHandler(_Console())
            name = Path(log.baseFilename).name  # type: ignore[attr-defined]
            logger.info("The log is %s", Path(serialization_dir, name))


def use_our_bars(module: Any) -> None:
    """In a training run, unless `--file-friendly-logging` asks for AllenNLP's."""

    @around(module.Tqdm, "tqdm")
    def bar(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        is_ours = _stage.get() is not None and not module.common_logging.FILE_FRIENDLY_LOGGING and not module.SHELL
        return (_Bar if is_ours else original)(*args, **kwargs)


@contextmanager
def _at(stage: str | None) -> Iterator[None]:
    token = _stage.set(stage)
    try:
        yield
    finally:
        _stage.reset(token)


def report_the_run(train: Any) -> None:
    """Mark where a run begins, in each process, and end it with the best epoch's scores."""
    for name in ("train_model", "_train_worker"):
        setattr(train, name, _at("Reading")(getattr(train, name)))

    @around(train.TrainModel, "finish")
    def finish(original: Callable[..., None], self: Any, metrics: dict[str, Any]) -> None:
        with _at(_stage.get() and "Testing"):
            original(self, metrics)
        if scores := _scores(self.trainer, metrics, "best_validation", "test"):
            logger.info("Best epoch %s  %s", metrics.get("best_epoch"), scores)
        logger.info("All metrics are in %s", Path(self.serialization_dir, "metrics.json"))


def report_epochs(module: Any) -> None:
    """Label the trainer's bars, and give each epoch a line. Epochs count from 0, as in AllenNLP's files."""
    trainer_class = module.GradientDescentTrainer

    @around(trainer_class, "_train_epoch")
    def train_epoch(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        self._epoch_began, self._epoch_is_validated = time.monotonic(), False
        with _at(_stage.get() and f"Epoch {epoch}/{self._num_epochs - 1}"):
            return original(self, epoch)

    @around(trainer_class, "_validation_loss")
    def validation_loss(original: Callable[..., Any], self: Any, epoch: int) -> Any:
        self._epoch_is_validated = True
        with _at(_stage.get() and "Validating"):
            return original(self, epoch)

    @around(module.ConsoleLoggerCallback, "on_epoch")
    def on_epoch(
        original: Callable[..., None],
        self: Any,
        trainer: Any,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        original(self, trainer, metrics, epoch, is_primary, **kwargs)
        if is_primary and _stage.get() is not None:
            # In an epoch with no validation, `metrics` still has the scores of an earlier one.
            validated, last = trainer._epoch_is_validated, str(trainer._num_epochs - 1)
            scores = _scores(trainer, metrics, "training", *["validation"] * validated)
            duration = tqdm.format_interval(time.monotonic() - trainer._epoch_began)
            mark = "  best" if validated and metrics["best_epoch"] == epoch else ""
            logger.info("Epoch %*d/%s  %s  %s%s", len(last), epoch, last, scores, duration, mark)


def _scores(trainer: Any, metrics: dict[str, Any], *splits: str) -> str:
    """Each split's loss and, except in training, the metrics that choose the best epoch."""
    tracker = getattr(trainer, "_metric_tracker", None)
    chosen = [name for _sign, name in tracker.tracked_metrics] if tracker else []
    keys = (f"{split}_{name}" for split in splits for name in ["loss", *chosen * (split != "training")])
    return "  ".join(f"{key} {metrics[key]:.4f}" for key in dict.fromkeys(keys) if key in metrics)

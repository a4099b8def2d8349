"""A contender is one of the systems being timed. Each has its own process, and so its own memory and start-up."""

import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed.setting import Setting
from coref_ext.document import Document


class Job(NamedTuple):
    """`run` is timed, and may return figures of its own. `warm_up` is not."""

    documents: list[Document]
    run: Callable[[list[Document]], dict[str, Any] | None]

    def warm_up(self) -> None:
        """Run on the first 100 words."""
        first = self.documents[0]
        self.run([first.excerpt(0, min(100, len(first.words)))])


def training(model: Any, batches: Callable[[list[Document]], Iterable[dict[str, Any]]]) -> Callable[..., None]:
    """A `Job.run` that takes an optimizer step on each batch."""
    import torch

    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=1e-5)

    def run(documents: list[Document]) -> None:
        for batch in batches(documents):
            optimizer.zero_grad()
            model(**batch)["loss"].backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()

    return run


class Contender:
    """`maker` is "module.function" in this package, and gives a `Job`. The process idles between runs."""

    def __init__(self, name: str, maker: str, setting: Setting, *arguments: Any) -> None:
        self.name = name
        self.runs: list[dict[str, Any]] = []
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        start = time.perf_counter()
        self._process = context.Process(target=_serve, args=(theirs, maker, setting, arguments), daemon=True)
        self._process.start()
        theirs.close()
        self.words = self._pipe.recv()
        self.start_up = time.perf_counter() - start

    def run(self) -> None:
        """Time one round, and add its figures to `runs`."""
        self._pipe.send(True)
        self.runs.append(self._pipe.recv())
        print(f"{self.name}: {self.speeds[-1]:,.0f} words/s", file=sys.stderr)

    def close(self) -> None:
        """End the process."""
        self._pipe.send(False)
        self._process.join()

    @property
    def speeds(self) -> list[float]:
        """Words a second, in each round."""
        return [self.words / run["seconds"] for run in self.runs]


def _serve(pipe: Connection, maker: str, setting: Setting, arguments: tuple[Any, ...]) -> None:
    import torch

    warnings.simplefilter("ignore")
    module, function = maker.split(".")
    job = getattr(import_module(f"benchmarks.speed.{module}"), function)(setting, *arguments)
    job.warm_up()
    pipe.send(sum(len(document.words) for document in job.documents))
    on_gpu = setting.cuda_device >= 0
    while pipe.recv():
        job.warm_up()  # an idle process may have lost its pages, and a quick contender would pay most for that
        _reset_peak_memory()
        if on_gpu:
            torch.cuda.reset_peak_memory_stats()
        start = time.perf_counter()
        figures = job.run(job.documents) or {}
        if on_gpu:
            torch.cuda.synchronize()
        seconds = time.perf_counter() - start
        memory = torch.cuda.max_memory_allocated() if on_gpu else _peak_memory()
        pipe.send({"seconds": seconds, "memory": memory / 1e9, **figures})


def _reset_peak_memory() -> None:
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")


def _peak_memory() -> int:
    """Resident bytes: on Linux since the last reset, and elsewhere since the process began."""
    if sys.platform == "linux":
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

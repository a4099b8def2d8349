"""Prediction on a Dask cluster. This process reads lines and writes shards; the workers need only the archive."""

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from more_itertools import chunked

from coref_ext.common.storage import fingerprint, is_finished, reason_to_keep, write_output
from coref_ext.errors import CorefError
from coref_ext.formats.json.lines import parse_line
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from coref_ext.training.archives.digests import archive_digest, code_digest

SHARD_NAME = re.compile(r"part-(\d+)-[0-9a-f]{12}\.jsonl")
_one_at_a_time = threading.Lock()  # a worker's threads share one model


class ModelSpec(NamedTuple):
    """All that a worker needs to load the predictor."""

    archive: str
    digest: str  # of the archive's content
    device: str | int | None  # each worker's
    overrides: str
    arguments: str  # JSON
    packages: tuple[str, ...] = ()
    threads: int = 1


class Totals(NamedTuple):
    """What a run did: its shards, those of them that were already there, and the lines that could not be used."""

    shards: int = 0
    skipped: int = 0
    bad_lines: int = 0
    left: tuple[str, ...] = ()  # a message for each shard's file that was not ours to replace


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Any]:
    """A client of the scheduler at that address, or else of a local cluster that only this process can reach."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise CorefError("this needs Dask: pip install 'dask[distributed]'") from None
    with ExitStack() as stack:
        cluster = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,  # throwaway TLS keys, or any user of the machine could run code on it
                dashboard_address=None,
                # Without a dashboard the scheduler still serves its health pages, by default on every interface.
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=0,
            )
        )
        yield stack.enter_context(Client(cluster))


def predict_shards(
    client: Any,
    model: ModelSpec,
    lines: Iterable[Line],
    folder: Path,
    shard_batches: int,
    sources: Sequence[Path] = (),
    force: bool = False,
) -> Totals:
    """Write what `allennlp predict` would, as `part-NUMBER-DIGEST.jsonl` files that are as private as `sources`.

    A shard that this code wrote is skipped. One that was edited is left, unless `force` is set.
    """
    from distributed import KilledWorker, wait

    folder.mkdir(parents=True, exist_ok=True)
    earlier = {int(match[1]): path for path in folder.iterdir() if (match := SHARD_NAME.fullmatch(path.name))}
    running: dict[Any, Path] = {}
    shards = skipped = bad_lines = 0
    left = []
    made_from = fingerprint(code_digest(), model.device, model.packages)  # a shard's name has the rest

    def write_finished() -> int:
        bad = 0
        for future in wait(list(running), return_when="FIRST_COMPLETED").done:
            path = running.pop(future)
            try:
                content = future.result()
            except KilledWorker:
                raise CorefError(f"{path.name} killed each worker that tried it: do they lack memory?") from None
            if not force and (reason := reason_to_keep(path, content)):
                left.append(reason)
            else:
                write_output(path, content, sources, made_from)
            bad += _count_errors(content)
        return bad

    # Shards hold whole batches, cut as a single process cuts them, so even the rounding is the same.
    for number, batches in enumerate(chunked(line_batches(lines), shard_batches)):
        identity = repr((model.digest, model.overrides, model.arguments, batches)).encode()
        path = folder / f"part-{number:06}-{hashlib.sha256(identity).hexdigest()[:12]}.jsonl"
        found = earlier.pop(number, None)
        shards += 1
        if is_finished(path, made_from):
            skipped += 1
            bad_lines += _count_errors(path.read_bytes())
        elif found is not None and found != path:
            raise _foreign(found)
        else:
            running[client.submit(_predict_shard, _Task(model, batches), pure=False)] = path
            while len(running) >= 2 * max(1, len(client.nthreads())):
                bad_lines += write_finished()
    while running:
        bad_lines += write_finished()
    if earlier:
        raise _foreign(earlier[min(earlier)])
    return Totals(shards, skipped, bad_lines, tuple(sorted(left)))


def _foreign(shard: Path) -> CorefError:
    return CorefError(f"{shard} comes from another input, model or options: remove it, or choose another folder")


def _count_errors(content: bytes) -> int:
    return sum(line.startswith(b'{"line":') for line in content.split(b"\n"))


class _Task:
    """An opaque argument: Dask would search lists and tuples for keys and tasks."""

    def __init__(self, model: ModelSpec, batches: list[list[Line]]) -> None:
        self.model, self.batches = model, batches


def _predict_shard(task: _Task) -> bytes:
    import torch

    with _one_at_a_time:
        torch.set_num_threads(task.model.threads)  # Dask starts workers with one
        predictor = _predictor(task.model)
        outputs = (output for batch in task.batches for output in predictor.predict_lines(batch))
        return "".join(map(predictor.dump_line, outputs)).encode()


@lru_cache(maxsize=1)
def _predictor(model: ModelSpec) -> Any:
    import torch
    from allennlp.common.util import import_module_and_submodules

    import coref_ext.plugin  # noqa: F401
    from coref_ext.common.devices import choose_device, local_rank
    from coref_ext.predictors.loading import load_predictor

    if archive_digest(model.archive) != model.digest:
        raise CorefError(f"a worker does not have this archive at {model.archive}: put it on a disk that all share")
    for package in model.packages:
        import_module_and_submodules(package)
    takes_turns = model.device in (None, "cuda") and torch.cuda.device_count()
    device = choose_device(model.device, first=local_rank()[0] if takes_turns else 0)
    arguments: Any = parse_line(model.arguments)
    return load_predictor(model.archive, device, model.overrides, arguments)

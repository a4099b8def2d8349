"""Worker processes, which do all that comes before and after the network, while the first process runs it.

    worker:         read, split, word pieces →                    → entities, edits, JSON
    first process:                             CorefResolver.run

A worker is a fork, so it has the predictor, with any plugin's parts, and runs the very code that one process would.
Only its model's `run` is replaced, by a call to the first process. No worker touches the GPU.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import torch

from coref_ext.common.memory import collection_deferred, release_freed_memory
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import ConllDetails, Document
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.errors import CorefError
from coref_ext.models.resolver import CorefResolver
from coref_ext.modules.encoding.half_batches import in_halves
from coref_ext.predictors.pool import Pool, ask

MOST_BY_DEFAULT = 8  # more would only wait for the first process

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def checked_workers(workers: int | None) -> int | None:
    """The number that a user asked for, if this process can start that many."""
    if workers is not None and (type(workers) is not int or workers < 0):
        raise CorefError(f"workers must be a whole number, 0 or more, not {workers!r}")
    if workers and not hasattr(os, "fork"):
        raise CorefError("workers are forked, which this system cannot do: ask for 0")
    if workers and multiprocessing.current_process().daemon:
        raise CorefError("a daemonic process, such as a worker of Dask or of a pool, cannot have workers: ask for 0")
    return workers


def default_workers(device: torch.device, parts: Iterable[object]) -> int:
    """One for each usable core beside a CUDA GPU. On a CPU, the network has the cores.

    There are none if a plugin made one of the `parts` that they would run, which may keep state or use the GPU, or if
    the program has threads or is a child process. It has then shared out the cores in its own way, and a fork could
    inherit a lock that another thread holds.
    """
    threads = {threading.current_thread(), *(one for one in threading.enumerate() if not one.daemon)}
    is_first = multiprocessing.parent_process() is None and threads == {threading.main_thread()}
    if not (device.type == "cuda" and sys.platform == "linux" and is_first and _are_ours(parts)):
        return 0
    from joblib import cpu_count  # which knows of affinity and of a container's quota

    return 0 if (cores := cpu_count()) == 1 else min(cores, MOST_BY_DEFAULT)


def map_batches(
    model: CorefResolver,
    work: Callable[[Batch], Result],
    batches: Iterable[Batch],
    workers: int,
    more_waiting: Callable[[], bool],
) -> Iterator[Result]:
    """`map(work, batches)`, where `work` uses `model`.

    The first batch is done here: a short input needs no workers, and they inherit what it has imported and compiled.
    """
    batches = iter(batches)
    for number, batch in enumerate(batches):
        if workers and number and more_waiting():
            with closing(Pool(workers, work, partial(_link, model), partial(_set_up_worker, model))) as pool:
                yield from pool.map(chain([batch], batches), more_waiting)
            return
        yield collection_deferred()(work)(batch)


def in_threads(
    model: CorefResolver, work: Callable[[list[Passage]], list[Result]], passages: list[Passage]
) -> list[Result]:
    """`work(passages)`, in two halves side by side where the model gains by that."""
    if not model.predicts_in_threads:
        return work(passages)
    return in_halves(work, passages, [len(one.document.words) for one in passages])


class _LinkedElsewhere(NamedTuple):
    """Stands for the `Batch` that `CorefResolver.run` gives."""

    documents: list[DecodedSpans]

    def linked(self, _singleton_threshold: float | None) -> list[DecodedSpans]:
        return self.documents


def _are_ours(parts: Iterable[object]) -> bool:
    return all(type(part).__module__.startswith("coref_ext.") for part in parts if part is not None)


def _set_up_worker(model: Any) -> None:
    lists = (getattr(part, name, []) for part in model.children() for name in ("features", "selection_features"))
    reads_only_words = _are_ours([model, *model.children(), model.word_encoder.transformer, *chain(*lists)])

    def to_send(passage: Passage) -> Passage:
        """The text and its offsets are the dearest to pickle, and only a plugin's part could want them."""
        passage = _with_windows(model, passage)
        if not reads_only_words:
            return passage
        words = passage.document.with_source(raw=None, prose=None, new_text=None)
        return replace(passage, document=replace(words, conll=ConllDetails()))

    def run(passages: list[Passage], decode: bool = True) -> _LinkedElsewhere:
        found = zip(passages, ask(list(map(to_send, passages))), strict=True)
        return _LinkedElsewhere([_with_document(linked, passage.document) for passage, linked in found])

    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # a fork does not copy its threads
    model.run = run


def _with_windows(model: CorefResolver, passage: Passage) -> Passage:
    if (transformer := model.word_encoder.transformer) is None:
        return passage
    segments = ((start, one.document) for start, one in model.segments.split(passage))
    return replace(passage, windows={(start, start + len(one.words)): transformer.cut(one) for start, one in segments})


def _link(model: CorefResolver, passages: list[Passage]) -> list[DecodedSpans]:
    """The first process's part. It sends no words back: the worker has them."""

    @torch.no_grad()
    def link(own: list[Passage]) -> list[DecodedSpans]:
        return [_with_document(one, Document([])) for one in model.run(own).linked(model.singleton_threshold)]

    release_freed_memory()
    return in_threads(model, link, passages)


def _with_document(linked: DecodedSpans, document: Document) -> DecodedSpans:
    """The same links and parse, for `document`."""
    parse = linked.document.labels.parse
    return replace(linked, document=document if parse is document.labels.parse else document.with_labels(parse=parse))

"""An ordered `map` over forked processes, whose work may `ask` the first process for what only that one has.

The standard library's pool hands out the batches. Questions and results come back over a pipe for each batch, which
ends when the workers die. The pool's own queue would wait for ever for the rest of a dead worker's message.
"""

import gc
import logging
import multiprocessing
import os
import pickle
import signal
import stat
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import Any

from coref_ext.common.memory import collection_deferred
from coref_ext.errors import CorefError

logger = logging.getLogger(__name__)

BATCHES_PER_WORKER = 2  # one in hand and one waiting, which bounds the memory
_QUESTION, _RESULT = b"?", b"="
_FAILED = b""  # in place of a pickle

_open_pools: set["Pool"] = set()
# In a worker: the function to run, each batch's pipe, and that of the batch in hand.
_work: Callable[[Any], Any]
_pipes: list[Connection] = []
_pipe: Connection | None = None


@dataclass
class _Task:
    batch: Any
    slot: int  # the number of its pipe
    held: list[tuple[Any, ...]] = field(default_factory=list)  # the warnings that reading the batch gave
    has_spoken: bool = False
    result: bytes | None = None


class Pool:
    """`workers` forks of this process, each of which first calls `set_up`. Here, `answer` replies to their `ask`.

    A batch that fails in a worker, or cannot be pickled, is done again here. So `work` must have no side effects, and
    any error is the one that a single process would raise.
    """

    def __init__(
        self, workers: int, work: Callable[[Any], Any], answer: Callable[[Any], Any], set_up: Callable[[], object]
    ) -> None:
        self._work, self._answer, self._owner = work, answer, os.getpid()
        with _as_coref_error("could not be started"):
            inherited = _open_streams()
            pipes = [multiprocessing.Pipe() for _ in range(BATCHES_PER_WORKER * workers)]
            self._pipes, theirs = zip(*pipes, strict=True)
            watched, self._lifeline = multiprocessing.Pipe(duplex=False)
            arguments = work, set_up, theirs, watched, self._lifeline, inherited
            self._executor = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, arguments)
            _open_pools.add(self)
            try:
                self._executor.submit(int)  # which forks them all
            except BaseException:
                self.close()
                raise
            finally:
                for pipe in (*theirs, watched):
                    pipe.close()

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        if self in _open_pools and os.getpid() == self._owner:
            _open_pools.remove(self)
            with suppress(OSError):  # they may be dead already
                self._lifeline.send_bytes(b"")
            self._executor.shutdown()
            for pipe in (*self._pipes, self._lifeline):
                pipe.close()

    def map(self, batches: Iterator[Any], more_waiting: Callable[[], bool]) -> Iterator[Any]:
        """Each batch's result, in order. It reads ahead only while `more_waiting` says that this would not block."""
        tasks, started, is_open = deque[_Task](), 0, True
        fault: Exception | None = None
        while True:
            while is_open and len(tasks) < len(self._pipes) and (not tasks or more_waiting()):
                with _holding_warnings() as held:
                    try:
                        task = _Task(next(batches), started % len(self._pipes), held)
                    except Exception as error:  # what came before a fault in the input still gets its results
                        is_open, fault = False, error
                        break
                self._submit(task)
                tasks.append(task)
                started += 1
            if not tasks:
                break
            while tasks[0].result is None:
                self._listen(tasks)
            yield self._finish(tasks.popleft())
        _show(held)
        if fault is not None and not isinstance(fault, StopIteration):
            raise fault

    def _submit(self, task: _Task) -> None:
        if batch := _pickled(lambda: task.batch):
            with _as_coref_error():
                self._executor.submit(_run, task.slot, batch)
        else:
            task.has_spoken, task.result = True, _FAILED

    def _listen(self, tasks: deque[_Task]) -> None:
        """Take one message. No batch is heard before those ahead of it, so `answer` is called as in one process."""
        heard: dict[Any, _Task] = {}
        for task in tasks:
            if task.result is None:
                heard[self._pipes[task.slot]] = task
            if not task.has_spoken:
                break
        with _as_coref_error():
            ready = wait(heard)
            pipe = next(one for one in heard if one in ready)
            message, task = pipe.recv_bytes(), heard[pipe]
        task.has_spoken = True
        if message.startswith(_RESULT):
            task.result = message[1:]
        else:
            answer = _pickled(lambda: self._answer(pickle.loads(message[1:])))
            with _as_coref_error():
                pipe.send_bytes(answer)

    def _finish(self, task: _Task) -> Any:
        _show(task.held)
        outcome = None
        with suppress(Exception):
            outcome = pickle.loads(task.result or _FAILED)
        if outcome is None:
            return self._work(task.batch)
        result, caught = outcome
        for message, filename, line in caught:  # here, the filters decide, and know what has been shown already
            module = _globals_of(filename)
            registry = module.setdefault("__warningregistry__", {})
            warnings.warn_explicit(message, type(message), filename, line, module.get("__name__", filename), registry)
        return result


def in_a_worker() -> bool:
    """Whether this process is one of a `Pool`'s."""
    return _pipe is not None


def ask(question: Any) -> Any:
    """In a worker: what the pool's `answer` makes of `question`."""
    assert _pipe is not None
    _pipe.send_bytes(_QUESTION + pickle.dumps(question))
    return pickle.loads(_pipe.recv_bytes())


def _start(
    work: Callable[[Any], Any],
    set_up: Callable[[], object],
    pipes: list[Connection],
    watched: Connection,
    lifeline: Connection,
    inherited: set[tuple[int, int]],
) -> None:
    global _work, _pipes
    gc.freeze()  # a collection would copy the parent's pages, and might free a tensor on its GPU
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.set_wakeup_fd(-1)  # or the parent's event loop would hear of this process's signals
    _work, _pipes = work, pipes
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor, _ in (
        inherited & _open_streams()
    ):  # or the parent could not close them, and their readers would hang
        os.dup2(nothing, descriptor)

    def watch() -> None:
        watched.poll(None)  # until the parent says stop, or dies
        os._exit(0)

    lifeline.close()
    threading.Thread(target=watch, daemon=True).start()
    set_up()


def _open_streams() -> set[tuple[int, int]]:
    """(descriptor, inode) for this process's pipes and sockets, other than the standard three."""
    found = set()
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):  # the listing's own is closed by now
            status = os.fstat(descriptor)
            if descriptor > 2 and (stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)):
                found.add((descriptor, status.st_ino))
    return found


def _run(slot: int, batch: bytes) -> None:
    def outcome() -> Any:
        with warnings.catch_warnings(record=True, action="always") as caught:
            return _work(pickle.loads(batch)), [(one.message, one.filename, one.lineno) for one in caught or []]

    global _pipe
    _pipe, result = _pipes[slot], _FAILED
    try:
        result = _pickled(outcome)
    finally:  # from a thread, so that the next batch need not wait until the parent has time to read
        threading.Thread(target=_pipe.send_bytes, args=[_RESULT + result], daemon=True).start()


@collection_deferred()
def _pickled(compute: Callable[[], Any]) -> bytes:
    try:
        return pickle.dumps(compute())
    except Exception:
        logger.info("A batch will be done without the workers", exc_info=True)
        return _FAILED


@contextmanager
def _as_coref_error(what: str = "died, perhaps for lack of memory") -> Iterator[None]:
    try:
        yield
    except (BrokenProcessPool, EOFError, OSError) as error:
        raise CorefError(f"a worker process {what}: try fewer workers, or 0") from error


@contextmanager
def _holding_warnings() -> Iterator[list[tuple[Any, ...]]]:
    """Keeps warnings for `_show`. `catch_warnings` would make Python forget which ones it has shown."""
    held: list[tuple[Any, ...]] = []
    show, warnings.showwarning = warnings.showwarning, lambda *arguments: held.append(arguments)
    try:
        yield held
    finally:
        warnings.showwarning = show


def _show(held: list[tuple[Any, ...]]) -> None:
    for arguments in held:
        warnings.showwarning(*arguments)


@cache
def _globals_of(filename: str) -> dict[str, Any]:
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    return next((names for names in modules if names.get("__file__") == filename), {})


def _close_all() -> None:
    for pool in list(_open_pools):
        pool.close()


# Before `atexit`'s functions run, Python waits for each pool's batches, which would be waiting for an answer.
threading._register_atexit(_close_all)  # type: ignore[attr-defined]

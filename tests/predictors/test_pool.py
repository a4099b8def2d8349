import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import closing
from itertools import count, islice

import psutil
import pytest

from coref_ext.errors import CorefError, DataWarning
from coref_ext.predictors.pool import BATCHES_PER_WORKER, Pool, ask, in_a_worker

LARGE = 4_000_000  # bytes: more than a pipe holds


def mapped(work, batches, answer=str, more_waiting=lambda: True, workers=2):
    with closing(Pool(workers, work, answer, int)) as pool:
        yield from pool.map(iter(batches), more_waiting)


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def test_results_and_questions_keep_their_order_when_an_early_batch_is_slow():
    asked = []

    def work(number):
        time.sleep(0.1 * (number == 0))
        return os.getpid(), ask(number) if number % 3 < 2 else None, b"x" * LARGE

    processes, answers, padding = zip(*mapped(work, range(9), lambda one: asked.append(one) or -one), strict=True)
    assert (asked, answers) == ([0, 1, 3, 4, 6, 7], (0, -1, None, -3, -4, None, -6, -7, None))
    assert (len(set(processes) - {os.getpid()}), set(map(len, padding))) == (2, {LARGE})


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    with closing(mapped(abs, numbers)) as results:
        assert list(islice(results, 5)) == list(range(5))
    assert next(numbers) <= 5 + 2 * BATCHES_PER_WORKER


def test_all_results_come_before_a_read_that_would_block():
    results = []

    def batches():
        yield from range(3)
        assert results == [0, 1, 2]
        yield 3

    waiting = iter([True, True])
    for result in mapped(abs, batches(), more_waiting=lambda: next(waiting, False)):
        results.append(result)
    assert results == [0, 1, 2, 3]


def test_workers_do_not_hold_the_programs_pipes_open():
    reading, writing = multiprocessing.Pipe(duplex=False)
    with closing(mapped(abs, count(), workers=1)) as results:
        next(results)
        writing.close()
        assert reading.poll(10)


@pytest.mark.parametrize("place", ["input", "work", "answer"])
def test_an_error_comes_in_its_turn(place):
    class LocalError(Exception):  # which cannot be pickled
        pass

    def step(name, number):
        if (name, number) == (place, 2):
            raise LocalError
        return number

    def answer(number):
        return step("answer", number)

    batches = (step("input", number) for number in range(6))
    results = mapped(lambda number: (ask if in_a_worker() else answer)(step("work", number)), batches, answer)
    assert list(islice(results, 2)) == [0, 1]
    with pytest.raises(LocalError):
        next(results)


def test_what_cannot_be_pickled_is_done_in_this_process():
    lock = threading.Lock()
    results = mapped(lambda batch: (lock if batch == "out" else "", in_a_worker()), ["in", lock, "out"])
    assert list(results) == [("", True), ("", False), (lock, False)]


@pytest.mark.parametrize("action", ["always", "default"])
def test_warnings_are_those_of_one_process(action):
    def work(number):
        warnings.warn(f"work {number % 3}", DataWarning, stacklevel=1)

    def batches():
        for number in range(6):
            warnings.warn(f"read {number}", DataWarning, stacklevel=1)
            yield number
        warnings.warn("the end", DataWarning, stacklevel=1)

    def told(run):
        with warnings.catch_warnings(record=True, action="ignore") as caught:
            warnings.filterwarnings(action, module=__name__)
            work(0)
            list(run(work, batches()))
        return [(str(one.message), one.category, one.filename, one.lineno) for one in caught]

    assert told(mapped) == told(map)
    assert len(told(map)) == {"always": 14, "default": 10}[action]


@pytest.mark.parametrize("when", ["working", "asking", "hearing", "sending"])
def test_a_dead_worker_is_an_error(when):
    def work(number):
        if number == 1:
            if when == "working":
                os.kill(os.getpid(), signal.SIGKILL)
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGKILL]).start()
            if when == "sending":
                return b"x" * LARGE
            ask(b"x" * LARGE if when == "asking" else b"")
        return ask(None)

    def answer(question):
        time.sleep(0.3)  # so the other worker dies in the middle of a message
        return b"x" * LARGE

    with pytest.raises(CorefError, match="a worker process died"):
        list(mapped(work, count(), answer))


# It has no `__main__` guard, and leaves batches unfinished.
PROGRAM = """
import itertools, sys
from coref_ext.predictors.pool import Pool, ask
results = Pool(2, ask, str, int).map(itertools.count(), lambda: True)
print(list(itertools.islice(results, 20))[-1], flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("exit", 0), ("ctrl-c", -signal.SIGINT), ("kill", -signal.SIGKILL)])
def test_workers_end_with_their_parent(ending, status):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job ignores it
    with subprocess.Popen([sys.executable, "-c", restore + PROGRAM], start_new_session=True, **pipes) as program:
        assert program.stdout.readline() == b"19\n"
        assert len(psutil.Process(program.pid).children()) == 2
        if ending == "ctrl-c":
            os.killpg(program.pid, signal.SIGINT)
        elif ending == "kill":
            program.kill()
        errors = program.communicate(timeout=60)[1]  # which ends only once the workers have closed stderr too
    assert (program.returncode, errors.count(b"Traceback")) == (status, ending == "ctrl-c")

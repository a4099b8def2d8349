"""How a command ends on Ctrl-C, SIGTERM or a hang-up: with one line, a shell's status, and no half-written file."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType

_CAUSES = {"SIGINT": "interrupted", "SIGTERM": "terminated", "SIGHUP": "hung up"}


class Stopped(KeyboardInterrupt):
    """Any of these signals. Libraries let it through, and clean up after it, as they do for Ctrl-C."""

    def __init__(self, number: int = signal.SIGINT) -> None:
        super().__init__(number)
        self.cause = _CAUSES[signal.Signals(number).name]
        self.status = 128 + number


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """A signal raises `Stopped`, so every `finally` runs."""
    stops: list[Stopped] = []

    def stop(number: int) -> None:
        # `timeout` sends its signal twice, and the second must not cut the cleaning short. A second Ctrl-C may.
        if number == signal.SIGINT or not isinstance(sys.exception(), Stopped):
            stops.append(Stopped(number))
            raise stops[-1]

    with _handling(stop):
        try:
            yield
        except Exception:
            if stops:  # an extension module turns it into an error of its own, such as ImportError
                raise stops[0] from None
            raise


def exiting_on_signals() -> AbstractContextManager[None]:
    """A signal ends the process at once. For imports, which have nothing to clean, and where torch would abort."""

    def stop(number: int) -> None:
        stopped = Stopped(number)
        with suppress(OSError):
            os.write(2, f"error: {stopped.cause}\n".encode())
        os._exit(stopped.status)

    return _handling(stop)


@contextmanager
def _handling(stop: Callable[[int], None]) -> Iterator[None]:
    process = os.getpid()

    def handle(number: int, _frame: FrameType | None) -> None:
        if os.getpid() == process:
            stop(number)
        else:  # a forked worker ends without a word
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()  # only it may set a handler
    numbers = [number for number in signal.Signals if is_main and number.name in _CAUSES]
    # What is ignored, as under nohup, stays so.
    earlier = {
        one: signal.signal(one, handle) for one in numbers if signal.getsignal(one) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)

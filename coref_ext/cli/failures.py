"""Whatever the user can fix ends as one line on stderr and an exit status, and each warning is one line too."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from coref_ext.common.interrupts import Stopped, unwinding_on_signals
from coref_ext.errors import CorefError, DataWarning

PIPE_CLOSED = 141  # as a shell reports SIGPIPE
# Control characters, line separators, lone surrogates, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would act on written as an escape."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@contextmanager
def clear_failures() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("default", DataWarning)
        warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
        try:
            with unwinding_on_signals():
                yield
                if sys.stdout is not None:
                    sys.stdout.flush()
        except CorefError as error:
            _fail(str(error), 1)
        except BrokenPipeError:
            _fail("the output was closed before everything was written", PIPE_CLOSED)
        except OSError as error:
            _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part), 1)
        except KeyboardInterrupt as error:
            stopped = error if isinstance(error, Stopped) else Stopped()
            _fail(stopped.cause, stopped.status)


def _fail(cause: str, status: int) -> NoReturn:
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    _tell(f"error: {cause}")
    sys.exit(status)


def _tell(line: str) -> None:
    with suppress(OSError):
        print(printable(line), file=sys.stderr, flush=True)

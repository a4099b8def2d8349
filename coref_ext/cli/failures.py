"""Whatever the user can fix ends as one line on stderr and an exit status, and each warning is one line too."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from coref_ext.common.interrupts import Stopped, unwinding_on_signals
from coref_ext.errors import CorefError, DataWarning, InputError, located

PIPE_CLOSED = 141  # as a shell reports SIGPIPE
# Control characters, line separators, lone surrogates, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would act on written as an escape."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@contextmanager
def clear_failures() -> Iterator[None]:
    """Run a command so that its errors and warnings are one line each, with no traceback."""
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


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names `path`, rather than a temporary file beside it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def json_option(text: str, flag: str, complaint: str) -> dict[str, Any]:
    """The JSON object that was given for `flag`. `complaint` is the message for any other JSON value."""
    from coref_ext.formats.json.lines import parse_line

    with located(flag):
        value = parse_line(text)
    if not isinstance(value, dict):
        raise InputError(complaint, flag)
    return value

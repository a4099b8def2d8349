"""The complaints of AllenNLP, jsonnet and torch, as one line for the user."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from allennlp.common.checks import ConfigurationError
from torch.multiprocessing import ProcessRaisedException

from coref_ext.cli.failures import clear_failures, printable
from coref_ext.errors import BuildError, CorefError


@contextmanager
def users_mistakes() -> Iterator[None]:
    """End with one line for whatever the user can fix."""
    with clear_failures(), as_coref_errors():
        yield


def fail_for(faults: Sequence[str]) -> None:
    """Report each error that the command went on past, and fail if there were any."""
    for fault in faults[:-1]:
        print(printable(f"error: {fault}"), file=sys.stderr)
    if faults:
        raise CorefError(faults[-1])


@contextmanager
def as_coref_errors() -> Iterator[None]:
    """Turn the complaints of AllenNLP, jsonnet and torch about a config into a `CorefError`."""
    try:
        yield
    except ConfigurationError as error:
        raise CorefError(" ".join(str(error).split())) from error
    except (TypeError, ValueError) as error:
        if isinstance(error, CorefError) or "ALLENNLP_DEBUG" in os.environ:
            raise
        if str(error).startswith("overrides "):
            raise CorefError(f"--{error}") from error
        if not isinstance(error, BuildError):
            raise
        raise CorefError(str(error)) from error
    except ProcessRaisedException as error:  # the traceback of a distributed worker, as text
        if not (mistake := re.search(r"^(coref_ext\.errors\.\w+|\S+ConfigurationError): (.*)\s*\Z", str(error), re.M)):
            raise
        raise CorefError(mistake[2]) from error
    except RuntimeError as error:
        if isinstance(error.__context__, OSError):  # torch.save's way to report a full disk
            raise error.__context__ from None
        if not str(error).startswith(("STATIC ERROR", "RUNTIME ERROR")):
            raise
        raise CorefError("jsonnet: " + " ".join(str(error).split())) from error

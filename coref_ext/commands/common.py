"""What the subcommands share."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.util import SigTermReceived
from torch.multiprocessing import ProcessRaisedException

from coref_ext.cli.failures import clear_failures
from coref_ext.errors import CorefError, InputError
from coref_ext.formats.jsonl import parse_line
from coref_ext.resources.data import find_source

TERMINATED = 143  # as a shell reports SIGTERM


def option(parser: argparse.ArgumentParser, name: str) -> argparse.Action:
    """One of the stock command's options, to give it another default."""
    return next(action for action in parser._actions if action.dest == name)


def prefer_a_gpu(parser: argparse.ArgumentParser) -> None:
    device = option(parser, "cuda_device")
    device.default, device.help = None, "id of the GPU to use, or -1 for the CPU (default = a GPU if there is one)"


@contextmanager
def users_mistakes() -> Iterator[None]:
    """End with one line for whatever the user can mend."""
    with clear_failures(), as_coref_errors():
        yield


@contextmanager
def as_coref_errors() -> Iterator[None]:
    """AllenNLP, jsonnet and torch each have their own way to complain of a config."""
    try:
        yield
    except ConfigurationError as error:
        raise CorefError(" ".join(str(error).split())) from error
    except (TypeError, ValueError) as error:
        if isinstance(error, CorefError) or "ALLENNLP_DEBUG" in os.environ:
            raise
        if str(error).startswith("overrides "):
            raise CorefError(f"--{error}") from error
        frames = [frame for frame, _ in walk_tb(error.__traceback__) if frame.f_code.co_name == "from_params"]
        if not frames or "cls" not in frames[-1].f_locals:
            raise
        raise CorefError(f"cannot build {frames[-1].f_locals['cls'].__name__} from the config: {error}") from error
    except ProcessRaisedException as error:  # the traceback of a distributed worker, as text
        if not (mistake := re.search(r"^(coref_ext\.errors\.\w+|\S+ConfigurationError): (.*)\s*\Z", str(error), re.M)):
            raise
        raise CorefError(mistake[2]) from error
    except RuntimeError as error:
        if not str(error).startswith(("STATIC ERROR", "RUNTIME ERROR")):
            raise
        raise CorefError("jsonnet: " + " ".join(str(error).split())) from error
    except SigTermReceived:
        sys.exit(TERMINATED)


def log_only_warnings() -> None:
    """AllenNLP logs each config key as it loads a model. Its own variables bring that back."""
    if not {"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"} & set(os.environ):
        logging.getLogger().setLevel(logging.WARNING)


def predictor_arguments(text: str) -> dict[str, Any]:
    try:
        arguments = parse_line(text.strip() or "{}")
    except InputError as error:
        raise InputError(error.cause, "--predictor-args") from None
    if not isinstance(arguments, dict):
        raise InputError('must be a JSON object, such as {"resolve": true}', "--predictor-args")
    return arguments


def check_output(output: str, inputs: Iterable[str | None]) -> None:
    """Refuse, before any long work, an output that is one of the inputs or that cannot be written."""
    path = Path(output)
    for name in filter(None, inputs):
        with suppress(InputError):  # whoever reads this input says what is wrong with it
            if find_source(name).includes(path):
                raise CorefError(f"{output} is also an input: choose another name for the output")
    if path.is_dir():
        raise CorefError(f"{output} is a folder: name a file for the output")
    if not path.exists() and not path.parent.is_dir():
        raise CorefError(f"{output} cannot be written: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CorefError(f"{output} cannot be written: permission denied")

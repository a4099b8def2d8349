"""The options that subcommands share, and their checks."""

import argparse
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from coref_ext.cli.allennlp.mistakes import users_mistakes
from coref_ext.cli.failures import json_option
from coref_ext.cli.model_options import DEVICE_HELP
from coref_ext.errors import CorefError, InputError
from coref_ext.resources.data import find_source
from coref_ext.training.console import wants_the_whole_log


def option(parser: argparse.ArgumentParser, name: str) -> argparse.Action:
    """An option of AllenNLP's own command, to give it another default."""
    return next(action for action in parser._actions if action.dest == name)


def add_device(parser: argparse.ArgumentParser) -> None:
    """Add `--device`, which is also spelt `--cuda-device`, as in AllenNLP's own commands."""
    if theirs := next((action for action in parser._actions if action.dest == "cuda_device"), None):
        theirs.type, theirs.default, theirs.metavar, theirs.help = str, None, "NAME", "the same as --device"
    names = ["--device"] if theirs else ["--device", "--cuda-device"]
    parser.add_argument(*names, dest="cuda_device", metavar="NAME", help=DEVICE_HELP)


@contextmanager
def quiet_command() -> Iterator[None]:
    """Run a command with one-line errors, and without AllenNLP's log of each config key, unless its variables ask."""
    if not wants_the_whole_log():
        logging.getLogger().setLevel(logging.WARNING)
    with users_mistakes():
        yield


def predictor_arguments(text: str) -> dict[str, Any]:
    """The value of `--predictor-args`, parsed."""
    return json_option(text.strip() or "{}", "--predictor-args", 'must be a JSON object, such as {"resolve": true}')


def add_force(parser: argparse.ArgumentParser, files: str) -> None:
    """Add `--force`. `files` describes, for the help, the files whose names the command chooses."""
    parser.add_argument("--force", action="store_true", help=f"replace {files} that are yours or were edited")


def input_files(names: Iterable[str]) -> list[Path]:
    """The files behind these data paths. A bad path is skipped here, and reported when it is read."""
    files = []
    for name in names:
        with suppress(InputError):
            files += find_source(name).files
    return files


def check_output(output: str, inputs: Iterable[str | None]) -> None:
    """Refuse, before any long work, an output that is one of the inputs or that cannot be written."""
    path = Path(output)
    for name in filter(None, inputs):
        with suppress(InputError):  # whoever reads this input says what is wrong with it
            find_source(name).refuse_as_output(output)
    if path.is_dir():
        raise CorefError(f"{output} is a folder: name a file for the output")
    if not path.exists() and not path.parent.is_dir():
        raise CorefError(f"{output} cannot be written: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CorefError(f"{output} cannot be written: permission denied")

"""The options that subcommands share, and their checks."""

import argparse
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from coref_ext.errors import CorefError, InputError
from coref_ext.formats.json.lines import parse_line
from coref_ext.resources.data import find_source


def option(parser: argparse.ArgumentParser, name: str) -> argparse.Action:
    """An option of AllenNLP's own command, to give it another default."""
    return next(action for action in parser._actions if action.dest == name)


def prefer_a_gpu(parser: argparse.ArgumentParser) -> None:
    device = option(parser, "cuda_device")
    device.default, device.help = None, "id of the GPU to use, or -1 for the CPU (default = a GPU if there is one)"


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


def add_force(parser: argparse.ArgumentParser, files: str) -> None:
    """`files` says which files the command names by itself."""
    parser.add_argument("--force", action="store_true", help=f"replace {files} that are yours or were edited")


def input_files(names: Iterable[str]) -> list[Path]:
    """The files behind these data paths. Whoever reads an input says what is wrong with it."""
    files = []
    for name in names:
        with suppress(InputError):
            files += find_source(name).files
    return files


def check_new_archive(output: Path) -> None:
    if os.path.lexists(output):
        raise CorefError(f"{output} exists: choose another name for the output")
    check_output(str(output), [])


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

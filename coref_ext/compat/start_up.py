"""Ctrl-C in the seconds that the `allennlp` command spends on imports ends it with one line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from coref_ext.common.interrupts import exiting_on_signals

FIRST_IMPORTS = ("allennlp", "allennlp.commands")


@contextmanager
def starting_up() -> Iterator[None]:
    """A program that only imports AllenNLP keeps its own handling of signals."""
    program = sys.orig_argv[-len(sys.argv) :][:1]  # the script, or the module after -m
    with exiting_on_signals() if [Path(name).stem for name in program] == ["allennlp"] else nullcontext():
        yield


def guard_plugin_imports(commands: Any) -> None:
    for name in ("parse_args", "import_module_and_submodules"):
        setattr(commands, name, starting_up()(getattr(commands, name)))

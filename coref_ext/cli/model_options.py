"""The options of the commands that load a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer

from coref_ext.cli.failures import json_option
from coref_ext.common import limits
from coref_ext.common.interrupts import exiting_on_signals
from coref_ext.resources.shipped import shipped_model

if TYPE_CHECKING:
    from coref_ext.api import Resolver

Model = Annotated[
    str,
    typer.Option(
        "--model", "-m", metavar="MODEL", help="A shipped model, such as coref://english-fast, or an archive."
    ),
]
DEVICE_HELP = "cpu, cuda, cuda:N, mps, or a GPU's number, where -1 is the CPU. By default, a CUDA GPU if there is one."
Device = Annotated[str | None, typer.Option("--device", "--cuda-device", metavar="NAME", help=DEVICE_HELP)]
WORKERS_HELP = "Processes for the work around the network. By default, one for each core beside a GPU, or else none."
Workers = Annotated[int | None, typer.Option(metavar="N", min=0, help=WORKERS_HELP)]
Overrides = Annotated[
    str, typer.Option(metavar="JSON", show_default=False, help="Changes to the model's config, as for allennlp.")
]


@cache
def import_spacy() -> None:
    """Import spaCy where a signal exits at once: it imports torch, which aborts if a signal raises an exception."""
    with exiting_on_signals():
        import_module("spacy")


def load_model(model: str, device: str | None, overrides: str, workers: int | None = None) -> Resolver:
    """Load the model that `--model`, `--device`, `--overrides` and `--workers` describe."""
    changes = json_option(overrides, "--overrides", 'expected a JSON object, such as {"model.precision": "float32"}')
    with exiting_on_signals():
        from coref_ext.api import load
        from coref_ext.cli.allennlp.mistakes import as_coref_errors

    with as_coref_errors():
        return load(model, device=device, overrides=changes, workers=workers)


def word_limit(model: str, overrides: str, load: Callable[[], Resolver]) -> int:
    """The longest document that the model takes. A shipped model's is known without the seconds that loading takes."""
    return limits.MAX_MODEL_WORDS if shipped_model(model) and overrides == "{}" else load().predictor.max_words

"""Extends AllenNLP's configs, so that a copy of one of our experiments works anywhere."""

from collections.abc import Callable
from typing import Any

from coref_ext.common.patching import around
from coref_ext.resources.shipped import EXPERIMENTS


def find_imports_among_ours(params: Any) -> None:
    """A jsonnet import that is not beside the file is looked for among our experiments."""

    @around(params, "evaluate_file")
    def evaluate_file(original: Callable[..., str], *args: Any, **kwargs: Any) -> str:
        folders = [str(EXPERIMENTS / "ontonotes"), str(EXPERIMENTS)]  # the last wins; the first serves "../lib"
        return original(*args, **{"jpathdir": folders, **kwargs})

"""Numba's compiler, for the decoders' inner loops.

Starting Numba takes most of a second, and several more if its cache is cold. Python runs the same loops over a
sentence or two in less, so it does until they have been given `INTERPRETED_ELEMENTS` in all.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

import numpy as np

from coref_ext.common.memory import collection_paused

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED_ELEMENTS = 4000

_elements_seen = 0
_inner_functions: list[Callable[..., Any]] = []


def compiled(function: Callable[..., Any]) -> Any:
    """Decorates a function that Python calls, to compile it once that pays."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        global _elements_seen  # noqa: PLW0603
        if _elements_seen <= INTERPRETED_ELEMENTS:
            _elements_seen += _elements((*args, *kwargs.values()))
        return (function if _elements_seen <= INTERPRETED_ELEMENTS else native(function))(*args, **kwargs)

    return run


def called_by_compiled(function: Function) -> Function:
    """Decorates a function that a `compiled` one of the same module calls."""
    _inner_functions.append(function)
    return function


@cache
@collection_paused()
def native(function: Callable[..., Any]) -> Any:
    """Numba's version: cached on disk or, in a read-only container, compiled again by each process."""
    from numba import njit
    from numba.extending import register_jitable

    for inner in _inner_functions:
        if inner.__module__ == function.__module__:
            register_jitable(inner)
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # Numba found no folder to write in
        return njit(function)


def _elements(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_elements, value))
    return value.size if isinstance(value, np.ndarray) else 1

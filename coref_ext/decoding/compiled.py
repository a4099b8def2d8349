"""Numba's compiler, for the decoders' inner loops."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Cached on disk or, in a read-only container, compiled again by each process."""
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # Numba found no folder to write in
        return njit(function)

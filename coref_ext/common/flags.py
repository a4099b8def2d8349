"""Switches for code that AllenNLP calls, and that we therefore cannot pass an argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Flag:
    """True inside `with flag():`, for this thread alone."""

    def __init__(self) -> None:
        self._raised = ContextVar("flag", default=False)

    def __bool__(self) -> bool:
        return self._raised.get()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        token = self._raised.set(True)
        try:
            yield
        finally:
            self._raised.reset(token)

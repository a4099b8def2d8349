"""How we change AllenNLP without editing it: wrappers around its functions, and flags that they read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from inspect import getattr_static
from typing import Any


def around(owner: object, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace `owner.name` by the decorated function, which is given the original one as its first argument.

    The replacement keeps the original signature, which `from_params` reads, and the original function as `__wrapped__`.
    """
    is_classmethod = isinstance(getattr_static(owner, name), classmethod)
    original = getattr(owner, name).__func__ if is_classmethod else getattr(owner, name)

    def replace(patch: Callable[..., Any]) -> None:
        @wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            return patch(original, *args, **kwargs)

        setattr(owner, name, classmethod(patched) if is_classmethod else patched)

    return replace


class Flag:
    """True inside `with flag():`, in this thread alone. It reaches code that AllenNLP calls, as no argument can."""

    def __init__(self) -> None:
        self._raised = ContextVar("flag", default=False)

    def __bool__(self) -> bool:
        return self._raised.get()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        """Be true until the block ends."""
        token = self._raised.set(True)
        try:
            yield
        finally:
            self._raised.reset(token)

"""The one way in which a patch changes a function or method."""

from collections.abc import Callable
from functools import wraps
from typing import Any


def around(owner: object, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace `owner.name` by the decorated function, which is given the original one as its first argument.

    The replacement keeps the original signature, which `from_params` reads, and the original function as `__wrapped__`.
    """
    original = getattr(owner, name)

    def replace(patch: Callable[..., Any]) -> None:
        @wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            return patch(original, *args, **kwargs)

        setattr(owner, name, patched)

    return replace

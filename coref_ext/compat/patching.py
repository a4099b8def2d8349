"""The one way in which a mend changes a function or method."""

from collections.abc import Callable
from functools import wraps
from typing import Any


def around(owner: object, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace `owner.name` by the decorated function, which is given the stock one as its first argument.

    The replacement keeps the stock signature, which `from_params` reads, and the stock function as `__wrapped__`.
    """
    stock = getattr(owner, name)

    def replace(mend: Callable[..., Any]) -> None:
        @wraps(stock)
        def mended(*args: Any, **kwargs: Any) -> Any:
            return mend(stock, *args, **kwargs)

        setattr(owner, name, mended)

    return replace

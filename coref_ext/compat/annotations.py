"""`from_params` and the annotations that Python has gained since: `X | None`, and `Literal`."""

from collections.abc import Callable
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from coref_ext.compat.patching import around


def read_current_annotations(from_params: Any) -> None:
    @around(from_params, "remove_optional")
    def remove_optional(stock: Callable[[Any], Any], annotation: Any) -> Any:
        """Stock code takes `X | None` for an unknown type, and hands over the config's dict in place of an X."""
        return stock(Union[get_args(annotation)] if isinstance(annotation, UnionType) else annotation)  # noqa: UP007

    @around(from_params, "construct_arg")
    def construct_arg(
        stock: Callable[..., Any], owner: str, name: str, value: Any, annotation: Any, /, *args: Any, **extras: Any
    ) -> Any:
        if get_origin(annotation) is Literal and value not in get_args(annotation):
            choices = ", ".join(map(repr, get_args(annotation)))
            raise from_params.ConfigurationError(f"{name} of {owner} is {value!r}, but must be one of {choices}")
        return stock(owner, name, value, annotation, *args, **extras)

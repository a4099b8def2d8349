"""Mends to configs: where imports are found, the annotations that Python has gained, and clear errors."""

from collections.abc import Callable
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from coref_ext.compat.patching import around
from coref_ext.compat.recovery import write_config_whole
from coref_ext.errors import unknown_name

# Classes here have **kwargs, but would ignore or reject an unknown key. Others may take any key that way.
NO_USE_FOR_KWARGS = ("coref_ext.", "allennlp.training.gradient_descent_trainer")


def mend_params(params: Any) -> None:
    write_config_whole(params)

    @around(params, "evaluate_file")
    def evaluate_file(stock: Callable[..., str], *args: Any, **kwargs: Any) -> str:
        """An import that is not beside the file is looked for among our experiments, so a copy works anywhere."""
        from coref_ext.resources.shipped import EXPERIMENTS

        folders = [str(EXPERIMENTS / "study"), str(EXPERIMENTS)]  # the last wins; the first serves "../lib"
        return stock(*args, **{"jpathdir": folders, **kwargs})


def mend_from_params(from_params: Any) -> None:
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
        try:
            return stock(owner, name, value, annotation, *args, **extras)
        except TypeError as error:
            if not str(error).startswith(f"Expected {name} to be"):
                raise
            raise wrong_type(f"{owner}: {error} It is {value!r}") from None

    # Callers that catch the stock TypeError still do.
    wrong_type = type("ConfigurationTypeError", (from_params.ConfigurationError, TypeError), {})

    @around(from_params, "create_kwargs")
    def create_kwargs(stock: Callable[..., Any], constructor: Any, owner: type, params: Any, /, **extras: Any) -> Any:
        """Stock code builds everything else first, and suggests nothing."""
        parameters = from_params.infer_constructor_params(owner, constructor)
        known = {name for name, one in parameters.items() if one.kind is not one.VAR_KEYWORD} - {"self"}
        closed = owner.__module__.startswith(NO_USE_FOR_KWARGS) or known >= set(parameters) - {"self"}
        for key in params:
            if closed and key not in known and key != "run_sanity_checks":  # the trainer's old name for a key
                raise from_params.ConfigurationError(unknown_name(f"key of {owner.__name__}", key, known))
        return stock(constructor, owner, params, **extras)

"""Patches to configs: the annotations that Python has gained, and errors that say what is wrong."""

from collections.abc import Callable
from functools import wraps
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from coref_ext.compat.patching import around
from coref_ext.errors import BuildError, BuildTypeError, BuildValueError, CorefError, unknown_name

# Classes here have **kwargs, but would ignore or reject an unknown key. Others may take any key that way.
NO_USE_FOR_KWARGS = ("coref_ext.", "allennlp.training.gradient_descent_trainer")


def patch_from_params(from_params: Any) -> None:
    @around(from_params, "remove_optional")
    def remove_optional(original: Callable[[Any], Any], annotation: Any) -> Any:
        """AllenNLP takes `X | None` for an unknown type, and hands over the config's dict in place of an X."""
        return original(Union[get_args(annotation)] if isinstance(annotation, UnionType) else annotation)  # noqa: UP007

    @around(from_params, "construct_arg")
    def construct_arg(
        original: Callable[..., Any], owner: str, name: str, value: Any, annotation: Any, /, *args: Any, **extras: Any
    ) -> Any:
        if get_origin(annotation) is Literal and value not in get_args(annotation):
            choices = ", ".join(map(repr, get_args(annotation)))
            raise from_params.ConfigurationError(f"{name} of {owner} is {value!r}, but must be one of {choices}")
        try:
            return original(owner, name, value, annotation, *args, **extras)
        except TypeError as error:
            if not str(error).startswith(f"Expected {name} to be"):
                raise
            raise wrong_type(f"{owner}: {error} It is {value!r}") from None

    # Callers that catch AllenNLP's TypeError still do.
    wrong_type = type("ConfigurationTypeError", (from_params.ConfigurationError, TypeError), {})

    @around(from_params, "create_kwargs")
    def create_kwargs(
        original: Callable[..., Any], constructor: Any, owner: type, params: Any, /, **extras: Any
    ) -> Any:
        """AllenNLP builds everything else first, and suggests nothing."""
        parameters = from_params.infer_constructor_params(owner, constructor)
        known = {name for name, one in parameters.items() if one.kind is not one.VAR_KEYWORD} - {"self"}
        closed = owner.__module__.startswith(NO_USE_FOR_KWARGS) or known >= set(parameters) - {"self"}
        for key in params:
            if closed and key not in known and key != "run_sanity_checks":  # the trainer's old name for a key
                raise from_params.ConfigurationError(unknown_name(f"key of {owner.__name__}", key, known))
        return original(constructor, owner, params, **extras)


def name_the_class_in_errors(from_params: Any) -> None:
    """A constructor that chokes on a config's value raises an error that does not say which class it was."""
    original = from_params.FromParams.from_params.__func__

    @wraps(original)
    def build(cls: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(cls, *args, **kwargs)
        except (BuildError, CorefError, from_params.ConfigurationError):
            raise
        except (TypeError, ValueError) as error:
            kind = BuildTypeError if isinstance(error, TypeError) else BuildValueError
            raise kind(f"cannot build {cls.__name__} from the config: {error}") from error

    from_params.FromParams.from_params = classmethod(build)

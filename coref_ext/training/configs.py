"""Extends AllenNLP's configs: an error says what is wrong and where, and a copy of our experiments works anywhere."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from coref_ext.common.patching import around
from coref_ext.errors import BuildError, BuildTypeError, BuildValueError, CorefError, unknown_name
from coref_ext.resources.shipped import EXPERIMENTS

# Classes here have **kwargs, but would ignore or reject an unknown key. Others may take any key that way.
NO_USE_FOR_KWARGS = ("coref_ext.", "allennlp.training.gradient_descent_trainer")
ALLENNLP_SEEDS = ("random_seed", "numpy_seed", "pytorch_seed")
LARGEST_SEED = 2**32 - 1  # NumPy's


def check_keys_and_values(from_params: Any) -> None:
    """Refuse an unknown key, a value of the wrong type, or one that a `Literal` does not list."""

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

    @around(from_params.FromParams, "from_params")
    def build(original: Callable[..., Any], cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(cls, *args, **kwargs)
        except (BuildError, CorefError, from_params.ConfigurationError):
            raise
        except (TypeError, ValueError) as error:
            kind = BuildTypeError if isinstance(error, TypeError) else BuildValueError
            raise kind(f"cannot build {cls.__name__} from the config: {error}") from error


def find_imports_among_ours(params: Any) -> None:
    """A jsonnet import that is not beside the file is looked for among our experiments."""

    @around(params, "evaluate_file")
    def evaluate_file(original: Callable[..., str], *args: Any, **kwargs: Any) -> str:
        folders = [str(EXPERIMENTS / "ontonotes"), str(EXPERIMENTS)]  # the last wins; the first serves "../lib"
        return original(*args, **{"jpathdir": folders, **kwargs})


def let_one_override_set_every_seed(params: Any) -> None:
    """The override `seed` sets AllenNLP's three seeds and our loader's, except any that is overridden by name."""

    @around(params, "with_overrides")
    def with_overrides(change: Callable[..., Any], /, original: Any, overrides_dict: Any, prefix: str = "") -> Any:
        if prefix or "seed" not in overrides_dict or "seed" in original:  # a config's own `seed` is an ordinary key
            return change(original, overrides_dict, prefix)
        others = dict(overrides_dict)
        if type(seed := others.pop("seed")) is not int or not 0 <= seed <= LARGEST_SEED:
            raise CorefError(f"the seed must be a whole number from 0 to {LARGEST_SEED:,}, not {seed!r}")
        config = change(original, dict.fromkeys(ALLENNLP_SEEDS, seed) | others)
        loader = config.get("data_loader")
        is_named = "data_loader.seed" in others or "seed" in (others.get("data_loader") or {})
        if isinstance(loader, dict) and loader.get("type") == "coref_ext" and not is_named:
            loader["seed"] = seed
        return config

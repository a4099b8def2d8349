"""Imports that wait until they are used, so that an absent or slow library costs only those who need it."""

import builtins
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

# Names that their libraries have dropped, and where AllenNLP finds them now.
MOVED = {"transformers.AdamW": "coref_ext.compat.adamw.AdamW"}


class Deferred:
    """Stands for a module, class or function by its dotted name, and imports it when it is first used."""

    def __init__(self, name: str) -> None:
        self._name = MOVED.get(name, name)
        self._package = self._name.partition(".")[0]

    def __repr__(self) -> str:
        return f"<deferred {self._name}>"

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__version__":
            return self._resolve().__version__
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Deferred(f"{self._name}.{attribute}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Import the function or class, and call it."""
        return self._resolve()(*args, **kwargs)

    def __getitem__(self, key: object) -> Any:
        return self._resolve()[key]

    def __instancecheck__(self, instance: object) -> bool:
        return self._package in sys.modules and isinstance(instance, self._resolve())

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        """As a base class: an empty one, which takes the real class as its own base before the first instance."""

        class Unresolved:  # Python cannot rebase a class whose base is `object`.
            pass

        class Base(Unresolved):
            def __new__(cls, *_args: Any, **_kwargs: Any) -> Any:
                Base.__bases__ = (self._resolve(),)
                return super().__new__(cls)

        return (Base,)

    def _resolve(self) -> Any:
        if self._package not in sys.modules and find_spec(self._package) is None:
            message = f"this part of AllenNLP needs {self._package}, which is not installed"
            raise ModuleNotFoundError(message, name=self._package)
        return resolve_name(self._name)


def deferring_import(packages: Collection[str]) -> Callable[..., Any]:
    """A version of `__import__` that defers everything from `packages`."""

    def import_or_defer(
        name: str,
        module_globals: Mapping[str, object] | None = None,
        module_locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        package = name.partition(".")[0]
        if level == 0 and package in packages:
            return Deferred(name if fromlist else package)
        return builtins.__import__(name, module_globals, module_locals, fromlist, level)

    return import_or_defer


def leave_out_allennlp_models(plugins: Any) -> None:
    """Stop the walk over all of allennlp-models, which downloads NLTK data and needs libraries that we do not."""
    plugins.DEFAULT_PLUGINS = tuple(name for name in plugins.DEFAULT_PLUGINS if name != "allennlp_models")

"""Imports that wait until they are used, so that an absent or slow library costs only those who need it."""

import builtins
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

# Names that their libraries have dropped, and where AllenNLP finds them now.
MOVED = {"transformers.AdamW": "coref_ext.compat.adamw.AdamW"}


class Deferred:
    """Stands for a module, class or function by its dotted name, and imports it when it is called or subclassed."""

    def __init__(self, name: str) -> None:
        self.__name = MOVED.get(name, name)
        self.__package = self.__name.partition(".")[0]

    def __repr__(self) -> str:
        return f"<deferred {self.__name}>"

    def __getattr__(self, attribute: str) -> "Deferred":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Deferred(f"{self.__name}.{attribute}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__resolve()(*args, **kwargs)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__resolve())

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        if find_spec(self.__package) is None:
            return (type("Absent", (), {"__init__": lambda *_args, **_kwargs: self.__resolve()}),)
        return (self.__resolve(),)

    def __resolve(self) -> Any:
        if find_spec(self.__package) is None:
            raise ModuleNotFoundError(
                f"this part of AllenNLP needs {self.__package}. Run: pip install {self.__package}", name=self.__package
            )
        return resolve_name(self.__name)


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

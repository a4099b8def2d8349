"""Coreference resolution for AllenNLP. Start with `coref_ext.load().resolve(text)`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coref_ext.api import Resolver, load
    from coref_ext.collection.api import Collection
    from coref_ext.containers.opening import open_file

__all__ = ["Collection", "Resolver", "load", "open_file"]
_MODULES = {"Collection": "collection.api", "open_file": "containers.opening"}


def __getattr__(name: str) -> Any:
    """Imported only when asked for: the API loads torch, which reading and scoring never need."""
    if name in __all__:
        return getattr(import_module(f"coref_ext.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

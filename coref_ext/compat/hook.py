"""Applies the mends to AllenNLP's modules as they load. The finder in `coref_ext.pth` calls `find_spec`."""

import builtins
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType

from coref_ext.compat.deferred import deferring_import
from coref_ext.compat.mends import AFTER_IMPORT, DEFERRED_IMPORTS


class MendingLoader(SourceFileLoader):
    """Runs a module's own source, with its imports deferred and its mend applied afterwards."""

    def exec_module(self, module: ModuleType) -> None:
        if self.name in DEFERRED_IMPORTS:
            # Only this module sees the changed `import`: sys.modules and the libraries themselves stay as they are.
            vars(module)["__builtins__"] = vars(builtins) | {
                "__import__": deferring_import(DEFERRED_IMPORTS[self.name])
            }
        super().exec_module(module)
        if self.name in AFTER_IMPORT:
            resolve_name(f"coref_ext.compat.{AFTER_IMPORT[self.name]}")(module)


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """How to load a module that needs mending. For any other, None leaves it to Python."""
    if name not in DEFERRED_IMPORTS and name not in AFTER_IMPORT:
        return None
    spec = PathFinder.find_spec(name, path)
    if spec is not None and spec.origin is not None:
        spec.loader = MendingLoader(name, spec.origin)
    return spec

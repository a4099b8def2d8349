"""Changes AllenNLP's modules as they load: first the patches of `compat/`, and then our own extensions.

The finder in `coref_ext.pth` calls `find_spec`. AllenNLP is then half imported, so no module that the tables name
may import it at its top: each function is given the module that it changes.
"""

import builtins
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from coref_ext.common.interrupts import exiting_on_signals
from coref_ext.common.memory import collection_paused
from coref_ext.compat import require_allennlp
from coref_ext.compat.deferred import deferring_import
from coref_ext.compat.patches import AFTER_IMPORT, DEFERRED_IMPORTS

# Features for which AllenNLP has no hook of its own, in the form of `AFTER_IMPORT`.
EXTENSIONS = {
    "allennlp.commands": ["import_hook:guard_plugin_imports", "import_hook:add_our_commands"],
    "allennlp.commands.train": ["training.trainer:evaluate_on_test_alone", "training.console:report_the_run"],
    "allennlp.common.from_params": [
        "training.configs:check_keys_and_values",
        "training.configs:name_the_class_in_errors",
    ],
    "allennlp.common.logging": ["training.console:keep_the_log_off_the_console"],
    "allennlp.common.params": [
        "training.recovery:write_config_whole",
        "training.configs:find_imports_among_ours",
        "training.configs:let_one_override_set_every_seed",
    ],
    "allennlp.common.plugins": ["import_hook:make_us_a_default"],
    "allennlp.common.registrable": ["training.archives.allennlp_hooks:guard_class_names"],
    "allennlp.common.tqdm": ["training.console:use_our_bars"],
    "allennlp.models.archival": ["training.archives.allennlp_hooks:extend_archival"],
    "allennlp.nn.util": ["training.archives.allennlp_hooks:read_our_weights"],
    "allennlp.training.gradient_descent_trainer": ["training.console:report_epochs", "training.trainer:extend_trainer"],
    "allennlp.training.moving_average": ["training.recovery:keep_averaging_the_model"],
    "allennlp.training.util": ["training.recovery:recover_an_empty_folder"],
}


class PatchingLoader(SourceFileLoader):
    """Runs a module's own source, with its imports deferred, and then changes it."""

    @collection_paused()
    def exec_module(self, module: ModuleType) -> None:
        """Run the module, and then each change that the tables list for it."""
        if self.name in DEFERRED_IMPORTS:
            # Only this module sees the changed `import`: sys.modules and the libraries themselves stay as they are.
            vars(module)["__builtins__"] = vars(builtins) | {
                "__import__": deferring_import(DEFERRED_IMPORTS[self.name])
            }
        with _starting_up() if self.name in ("allennlp", "allennlp.commands") else nullcontext():
            super().exec_module(module)
            for change in (*AFTER_IMPORT.get(self.name, ()), *EXTENSIONS.get(self.name, ())):
                resolve_name(f"coref_ext.{change}")(module)


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """How to load a module that we change. For any other, None leaves it to Python."""
    if not any(name in table for table in (DEFERRED_IMPORTS, AFTER_IMPORT, EXTENSIONS)):
        return None
    spec = PathFinder.find_spec(name, path)
    if spec is not None and spec.origin is not None:
        spec.loader = PatchingLoader(name, spec.origin)
    return spec


def make_us_a_default(plugins: Any) -> None:
    """Add our plugin to AllenNLP's defaults, so that it needs no flag and no plugins file."""
    plugins.DEFAULT_PLUGINS = ("coref_ext.plugin", *plugins.DEFAULT_PLUGINS)


def add_our_commands(_commands: Any) -> None:
    """Register our subcommands. It must be now, since arguments are parsed before plugins load."""
    require_allennlp()
    import_module("coref_ext.cli.allennlp")


@contextmanager
def _starting_up() -> Iterator[None]:
    """In the `allennlp` command, a signal exits at once with one line. Other programs keep their own handlers."""
    program = sys.orig_argv[-len(sys.argv) :][:1]  # the script, or the module after -m
    with exiting_on_signals() if [Path(name).stem for name in program] == ["allennlp"] else nullcontext():
        yield


def guard_plugin_imports(commands: Any) -> None:
    """Let Ctrl-C end the `allennlp` command with one line while it imports plugins."""
    for name in ("parse_args", "import_module_and_submodules"):
        setattr(commands, name, _starting_up()(getattr(commands, name)))

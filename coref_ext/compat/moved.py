"""Released modules and names that have moved, and the import finder through which their old paths still work.

An old path gives the very same object as the new one, so `isinstance`, pickles and AllenNLP's registry agree.
Paths in the tables are relative to `coref_ext`.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

PREFIX = "coref_ext."

# Packages that are gone. They held nothing but the modules listed below.
PACKAGES = {"engines", "integrations.html"}

MODULES = {
    "compat.archives": "archives.allennlp_hooks",
    "compat.hook": "import_hook",
    "compat.mends": "compat.patches",
    "engines.build": "encoders.engine_choice",
    "engines.copies": "encoders.copies",
    "engines.engine": "encoders.engine",
    "engines.int8_linear": "encoders.int8_linear",
    "engines.lanes": "encoders.half_batches",
    "engines.precision": "encoders.precision",
    "engines.quantize": "encoders.quantize",
    "engines.torch_engine": "encoders.torch_engine",
    "formats.losses": "formats.data_loss",
    "integrations.html.layout": "view.layout",
    "integrations.html.page": "view.page",
    "integrations.spacy_docs": "formats.spacy_docs",
    "modules.feature_cache": "encoders.feature_cache",
    "modules.highway_lstm": "encoders.highway_lstm",
    "modules.losses": "objectives.losses",
    "modules.pair_loss": "objectives.pair_loss",
    "modules.pretrained": "encoders.pretrained",
    "modules.transformers": "encoders.transformers",
    "modules.windows": "encoders.windows",
    "modules.word_encoder": "encoders.word_encoder",
    "modules.word_vectors": "encoders.word_vectors",
    "text.rewrite": "rewriting.rewriter",
}

# For a module, by today's path: the names that it once had, and where each is now.
NAMES = {
    "archives.allennlp_hooks": {"mend_archival": "archives.allennlp_hooks.extend_archival"},
    "compat.configs": {
        "mend_from_params": "compat.configs.patch_from_params",
        "mend_params": "training.experiments.find_imports_among_ours",
    },
    "compat.plugins": {
        "add_our_commands": "import_hook.add_our_commands",
        "make_us_a_default": "import_hook.make_us_a_default",
    },
    "compat.pretrained": {
        "mend_embedder": "compat.pretrained.patch_embedder",
        "mend_loading": "compat.pretrained.patch_loading",
        "mend_tokenizer": "compat.pretrained.patch_tokenizer",
    },
    "compat.recovery": {
        "make_trainer_recoverable": "training.recovery.make_trainer_recoverable",
        "recover_an_empty_folder": "training.recovery.recover_an_empty_folder",
        "write_config_whole": "training.recovery.write_config_whole",
    },
    "compat.training": {
        "BEGUN": "training.trainer.BEGUN",
        "check_before_training": "training.trainer.check_before_training",
        "evaluate_on_test_alone": "training.trainer.evaluate_on_test_alone",
        "mend_trainer": "training.trainer.extend_trainer",
        "mend_util": "compat.training.accept_bfloat16",
        "validate_every_document": "training.trainer.validate_every_document",
    },
    "encoders.half_batches": {"in_lanes": "encoders.half_batches.in_halves"},
    "import_hook": {"MendingLoader": "import_hook.PatchingLoader"},
    "text.names": {"Entity": "text.names.NamedCluster", "Mention": "text.names.ParsedMention"},
    "view.page": {"Mention": "view.page.MarkedMention"},
}


class MovedNamesFinder:
    """A finder for `sys.meta_path`. It leaves to Python every module that the tables do not name."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        own = name.removeprefix(PREFIX) if name.startswith(PREFIX) else None
        if own in PACKAGES or own in MODULES:
            return ModuleSpec(name, _OldPathLoader(), is_package=own in PACKAGES)
        if own in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _OldNamesLoader(name, spec.origin)
            return spec
        return None


class _OldPathLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        if new := MODULES.get(module.__name__.removeprefix(PREFIX)):
            sys.modules[module.__name__] = import_module(PREFIX + new)  # `import` returns what stands here afterwards


class _OldNamesLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._old_name

    def _old_name(self, name: str) -> Any:
        new = NAMES[self.name.removeprefix(PREFIX)].get(name)
        if new is None:
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        home, _, attribute = new.rpartition(".")
        return getattr(import_module(PREFIX + home), attribute)

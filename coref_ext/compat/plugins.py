"""How AllenNLP comes to know our classes and commands, with no flag and no plugins file."""

from importlib import import_module
from typing import Any

from coref_ext.compat import require_allennlp


def make_us_a_default(plugins: Any) -> None:
    """Replace the walk over all of allennlp-models, which downloads NLTK data and needs libraries that we do not."""
    others = [name for name in plugins.DEFAULT_PLUGINS if name != "allennlp_models"]
    plugins.DEFAULT_PLUGINS = ("coref_ext.plugin", *others)


def add_our_commands(_commands: Any) -> None:
    """Arguments are parsed before plugins load, so a subcommand can be replaced only now."""
    require_allennlp()
    import_module("coref_ext.commands")

"""The patch to AllenNLP's default plugins."""

from typing import Any


def leave_out_allennlp_models(plugins: Any) -> None:
    """Stop the walk over all of allennlp-models, which downloads NLTK data and needs libraries that we do not."""
    plugins.DEFAULT_PLUGINS = tuple(name for name in plugins.DEFAULT_PLUGINS if name != "allennlp_models")

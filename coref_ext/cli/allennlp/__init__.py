"""Our subclasses of AllenNLP's subcommands. Importing `allennlp.commands` imports this package."""

import logging

# Replacing a subcommand and finding a plugin would each be announced on every run.
for _name in ("allennlp.common.registrable", "allennlp.common.plugins"):
    logging.getLogger(_name).setLevel(logging.WARNING)

from coref_ext.cli.allennlp import archives, evaluate, evaluator, inspection, predict, predict_shards, train  # noqa: E402

__all__ = ["archives", "evaluate", "evaluator", "inspection", "predict", "predict_shards", "train"]

"""Importing this module registers our classes. AllenNLP does so by itself, as a default plugin."""

import allennlp_models.coref  # noqa: F401

"""Importing this module registers our classes. AllenNLP does so by itself, as a default plugin."""

import allennlp_models.coref  # noqa: F401

import coref_ext.dataset_readers.loader
import coref_ext.dataset_readers.reader
import coref_ext.dataset_readers.variations.people
import coref_ext.dataset_readers.variations.typography
import coref_ext.models.resolver
import coref_ext.modules.encoding.frozen
import coref_ext.modules.encoding.lee_layers
import coref_ext.predictors.predictor
import coref_ext.training.checkpointer  # noqa: F401

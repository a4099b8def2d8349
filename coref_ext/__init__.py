"""Coreference resolution for AllenNLP."""

"""Corpus formats: a module for each, reading and writing Documents. `table.py` lists them."""

"""Tests the papers' claims on OntoGUM: trains each row that has no result, then writes the tables and the plot."""

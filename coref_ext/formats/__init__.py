"""File formats: one module for each, reading and writing Documents."""

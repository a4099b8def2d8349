"""Measurements: `speed`, `accuracy`, and the `study` of the papers' claims."""

"""Metrics, error types and significance, on Documents."""

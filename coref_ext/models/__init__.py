"""The registered model, and what it reports."""

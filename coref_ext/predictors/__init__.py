"""From JSON lines and documents to results."""

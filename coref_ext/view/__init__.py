"""Documents and their entities as one self-contained HTML page."""

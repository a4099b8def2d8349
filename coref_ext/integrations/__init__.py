"""spaCy, Dask and the HTML view."""

"""spaCy, Dask and LangChain."""

"""Entities across documents, starting from `Collection` in `api.py`; and the people of one book."""

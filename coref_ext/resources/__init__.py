"""Where data and models come from: paths, and `coref://` names."""

from coref_ext.resources.data import read_data

__all__ = ["read_data"]

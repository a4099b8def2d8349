"""Training text as people type it: copies of a window with other case, punctuation, length or people."""

from coref_ext.dataset_readers.variations import people, typography  # noqa: F401
from coref_ext.dataset_readers.variations.variation import Variation

__all__ = ["Variation"]

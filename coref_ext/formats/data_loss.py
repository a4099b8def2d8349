"""Counts of what could not be kept, so that nothing is lost in silence."""

import warnings
from collections import Counter

from coref_ext.document import Document
from coref_ext.errors import DataWarning

_FIELD_NAMES = {"annotations": "types or heads", "mentions": "given 'mentions'", "pronoun_choice": "GAP labels"}


class Losses:
    """What one source or output lost, by kind. A kind reads well before a colon and a count.

    Tags and parses play no part in training or scoring, so readers count them only when `copying` to another file.
    """

    def __init__(self, copying: bool = False) -> None:
        self.copying = copying
        self.counts: Counter[str] = Counter()

    def add(self, kind: str, count: int = 1) -> None:
        """Count `count` more of this kind. A condition will do for the count."""
        if count:
            self.counts[kind] += count

    def add_fields(self, document: Document, *fields: str) -> None:
        """Count those of these fields that `document` has, for a format with no place for them."""
        held = vars(document) | vars(document.labels)
        for field in fields:
            kind = f"documents whose {_FIELD_NAMES.get(field, field)} this format cannot hold"
            self.add(kind, bool(held[field]))

    def warn(self, source: str) -> None:
        """Give a `DataWarning` for each kind."""
        for kind, count in self.counts.items():
            warnings.warn(f"{source}: {kind}: {count:,}", DataWarning, stacklevel=3)

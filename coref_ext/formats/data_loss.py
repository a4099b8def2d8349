"""Counts of what could not be kept, so that nothing is lost in silence."""

import warnings
from collections import Counter

from coref_ext.errors import DataWarning


class Losses:
    """What one source or output lost, by kind. A kind reads well before a colon and a count."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, kind: str, count: int = 1) -> None:
        if count:
            self.counts[kind] += count

    def warn(self, source: str) -> None:
        for kind, count in self.counts.items():
            warnings.warn(f"{source}: {kind}: {count:,}", DataWarning, stacklevel=3)

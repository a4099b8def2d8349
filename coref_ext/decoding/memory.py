"""Which earlier spans a block of a long document can link to."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from itertools import islice

import numpy as np

from coref_ext.decoding import ROOT


class EntityMemory:
    """Remembers the spans of finished blocks, and recalls a bounded number for the next:

    - the `recent` latest spans, linked or not, since an entity's first mention looks like any other span;
    - the first and the latest mention of the `entities` most recently mentioned entities;
    - however far back, the latest spans that share a key (their text, a name in them) with a span of the new block.
    """

    SPANS_PER_KEY = 2

    def __init__(self, recent: int, entities: int) -> None:
        self._recent = recent
        self._entities = entities
        self._first_mention: list[int] = []
        self._latest_mention: OrderedDict[int, int] = OrderedDict()
        self._by_key: dict[str, deque[int]] = {}

    def recall(self, keys: Sequence[Sequence[str]]) -> np.ndarray:
        """The earlier spans to put before a block whose spans have these keys, ascending."""
        seen = len(self._first_mention)
        recalled = set(range(max(0, seen - self._recent), seen))
        for entity in islice(reversed(self._latest_mention.items()), self._entities):
            recalled.update(entity)
        for key in {key for span_keys in keys for key in span_keys}:
            recalled.update(self._by_key.get(key, ()))
        return np.array(sorted(recalled), dtype=np.int64)

    def remember(self, keys: Sequence[Sequence[str]], heads: np.ndarray) -> None:
        """Add a block's spans. `heads` count over the whole document."""
        for span_keys, head in zip(keys, heads.tolist(), strict=True):
            span = len(self._first_mention)
            first = span if head == ROOT else self._first_mention[head]
            self._first_mention.append(first)
            if head != ROOT:
                self._latest_mention[first] = span
                self._latest_mention.move_to_end(first)
            for key in span_keys:
                self._by_key.setdefault(key, deque(maxlen=self.SPANS_PER_KEY)).append(span)


def recall_keys(words: Sequence[str]) -> list[str]:
    """A span's whole text, and each capitalised word of a span short enough to be a name."""
    names = [word for word in words if word[:1].isupper()] if len(words) <= 4 else []
    return list({" ".join(words).lower(), *names})

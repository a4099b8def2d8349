"""How common a word is in English, from the default model's vocabulary, which is sorted by frequency.

The figures do not depend on a collection, so they serve for two documents as well as for a million.
"""

import gzip
import json
from functools import cache, lru_cache
from math import log

from coref_ext.resources.shipped import MODELS

_WORD_START = "Ġ"
_UNLISTED = 100_000  # the rank of a word that the vocabulary lacks
_WHOLE_WORDS = 20_000  # many rarer entries are only the starts of words
_COMMONEST = 400  # these words say nothing of a topic


@cache
def ranks() -> dict[str, int]:
    """The vocabulary's words, the commonest first."""
    tokenizer = json.loads(gzip.decompress((MODELS / "english/encoder/tokenizer.json.gz").read_bytes()))
    return {piece[1:]: rank for piece, rank in tokenizer["model"]["vocab"].items() if piece.startswith(_WORD_START)}


def rank(word: str) -> int:
    """The word's place in the vocabulary, as it is spelt: about 600 for "John", and 6,000 for "Lopez"."""
    return ranks().get(word, _UNLISTED)


@lru_cache(maxsize=200_000)
def rarity(word: str) -> float:
    """From 0, for the commonest words, to 1. `word` is in lower case, and stands for all its spellings."""
    best = min(rank(word), rank(word.title()), rank(word.upper()))
    return max(0.0, log(best / _COMMONEST) / log(_UNLISTED / _COMMONEST))


@lru_cache(maxsize=200_000)
def topicality(word: str) -> float:
    """A word's rarity, or 0 for punctuation and the shortest words."""
    return rarity(word) if len(word) > 2 and word.isalnum() else 0.0


def is_ordinary(word: str) -> bool:
    """Whether the word is about as common without its capital: "Museum", but not "Apple" or "Leeds"."""
    return rank(word.lower()) < min(2 * rank(word), _WHOLE_WORDS)


def is_plural(word: str) -> bool:
    """Whether it is a commoner word with an "s": "Americans", but not "Jones"."""
    return word.endswith("s") and rank(word[:-1]) < rank(word) < _UNLISTED

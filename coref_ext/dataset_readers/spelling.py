"""How a word is spelt on its way into an encoder. Documents keep their words as written."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

import regex

from coref_ext.document import Document
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS, is_punctuation
from coref_ext.text.sentences import ends_with_stop
from coref_ext.text.words import is_code

TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "/.": ".",
    "/?": "?",
}
LONGEST_WORD = 100  # characters; the rest of a URL or a hash tells an encoder nothing

_INVISIBLE = regex.compile(r"[\u00ad\u034f\u200b\u2060\ufeff]")
_LIGATURES = str.maketrans({chr(point): unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)})
_TYPEWRITER = str.maketrans("“”„‟«»‘’‚‛ʼ‐‑", '""""""\'\'\'\'\'--')
_IDENTIFIER = re.compile(r"[\w.$@/-]{2,30}(?:\(\))?")
_SOME_CODE = "X"
_SHOUTED_WORDS = 4  # fewer words in capitals may all be acronyms
_SHOUTED_SHARE = 0.8


def _unescaped(word: str) -> str:
    """The word without treebank escapes or lone surrogates, and never empty."""
    return TREEBANK_ESCAPES.get(word) or word[:LONGEST_WORD].encode(errors="replace").decode().strip() or "_"


def encoder_words(document: Document, rarity: Callable[[str], float]) -> list[str]:
    """Each word in the form that the encoder knows best. `rarity` says how strange a spelling is to it."""
    spelling = _as_given if document.source.format is None else _as_typed
    spelt = {word: spelling(word) for word in set(document.words)}
    words = list(map(spelt.__getitem__, document.words))
    sentences = [(start, stop) for start, stop in pairwise(document.sentence_bounds) if _is_upper(words[start:stop])]
    if sum(stop - start for start, stop in sentences) < _SHOUTED_SHARE * len(words):
        if document.source.format is None:  # a corpus's odd sentence in capitals is as it was in training
            return words
        sentences = [(start, stop) for start, stop in sentences if _count_words(words[start:stop]) >= _SHOUTED_WORDS]
    if sentences:
        _recase(words, sentences, rarity)
    return words


def break_marks(document: Document) -> dict[int, str]:
    """Punctuation to add after the last word of a block of raw text, where it would run on into the next.

    A heading gets a colon: with a full stop or a line break, it is still often taken to name what follows.
    """
    marks: dict[int, str] = {}
    if document.source.format is not None and document.source.blocks is not None:
        for start, stop, kind in document.source.blocks[:-1]:
            ending = "".join(document.words[max(start, stop - 4) : stop])
            if kind in ("heading", "byline") and not ending.endswith((":", "?", "!")):
                marks[stop - 1] = ":"
            elif not ends_with_stop(ending) and not ending.endswith((":", ",", ";")):
                marks[stop - 1] = "."
    return marks


def _as_given(word: str) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", _INVISIBLE.sub("", word).translate(_LIGATURES))
    return _unescaped(word)


@lru_cache(maxsize=50_000)
def _as_typed(word: str) -> str:
    if is_code(word):
        name = word[1:-1]
        is_english = is_pronoun(name) or name.lower() in FUNCTION_WORDS
        return name if _IDENTIFIER.fullmatch(name) and not is_english else _SOME_CODE
    return _as_given(unicodedata.normalize("NFKC", word).translate(_TYPEWRITER))


def _is_upper(words: list[str]) -> bool:
    text = " ".join(words)
    return text == text.upper()


def _count_words(words: list[str]) -> int:
    return sum(word.isalpha() and word.isupper() for word in words)


def _recase(words: list[str], sentences: list[tuple[int, int]], rarity: Callable[[str], float]) -> None:
    """Gives sentences in capitals their usual case: that of the rest of the text, or else the encoder's likeliest."""
    usual = {
        word.upper(): word
        for before, word in pairwise(words)
        if not is_punctuation(before) and word != word.upper() and word.lower() not in FUNCTION_WORDS
    }
    usual["I"] = "I"
    for start, stop in sentences:
        opens = True
        for index in range(start, stop):
            word = words[index]
            if word.isupper() and word not in TREEBANK_ESCAPES:
                if word not in usual:
                    is_clitic = word[0] in "'’" or word in ("N'T", "N’T")
                    is_common = is_clitic or word.lower() in FUNCTION_WORDS or is_pronoun(word.lower())
                    usual[word] = word.lower() if is_common else min(word.lower(), word.capitalize(), word, key=rarity)
                words[index] = usual[word].capitalize() if opens and usual[word].islower() else usual[word]
            opens = opens and is_punctuation(word)

"""Finds the words of raw text: spaCy's English tokenizer, with its rules adjusted to split as OntoGUM does.

Any other language has spaCy's own tokenizer.
"""

import os
import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, count
from typing import Any

import regex

from coref_ext.errors import InputError
from coref_ext.text.lang.en.tokenizer import BOUND_PREFIX, CLITIC, UNIT, special_cases

# spaCy's work on a run without spaces grows faster than the run's length, so longer runs are cut.
LONGEST_WORD = 256
# spaCy keeps every string it meets, so its tokenizer is renewed once it holds this many.
_MOST_STRINGS = 30_000
_MOST_FOREIGN_STRINGS = 300_000  # some take seconds to build

_VISIBLE = r"[^\p{Z}\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]"
_SELECTORS = r"\ufe00-\ufe0f\U000e0020-\U000e01ef"  # these choose the look of the character before them
_JOINERS = r"\u00ad\u034f\u200c\u200d\u2060"  # these stand inside words and emoji
# ASCII is among the visible characters, and is named first since it is the quickest to test for.
_RUN = regex.compile(rf"(?V1)[!-~{_VISIBLE}][!-~{_VISIBLE}{_SELECTORS}{_JOINERS}]{{0,{LONGEST_WORD - 1}}}")
_TRIMMED = regex.compile(rf"{_VISIBLE}(?:.*{_VISIBLE})?[{_SELECTORS}]*")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")

_MARKS = rf"[\p{{M}}\p{{Emoji_Modifier}}{_SELECTORS}]*"
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|\p{{So}}{_MARKS}(?:\u200d\p{{S}}{_MARKS})*"
_SYMBOL = rf"\.{{2,}}|-{{2,}}|[!?]+|\*+|_+|=+|``|''|{_EMOJI}|[\p{{P}}\p{{S}}]{_MARKS}"
_PREFIX = regex.compile(rf"(?![#@]\p{{L}}|[-+.]\d|['’]\d\ds?\b|{CLITIC})(?:{_SYMBOL})")
# Matched backwards from the end. A full stop stays on an initial, and on letters like "U.S."
_SUFFIX = regex.compile(
    rf"(?r)(?:{CLITIC}|{UNIT}|(?:{_SYMBOL})(?<!^(?:[A-HJ-Z]\.|(?:\p{{L}}\.){{2,}}|\p{{L}}{{1,3}}-|[A-Z](?:\+\+|#))))"
)
_INFIX = regex.compile(
    "|".join(
        [
            rf"\.{{2,}}|-{{2,}}|{_EMOJI}|{CLITIC}\b",
            r"[—–―…\[\](){}<>=;\"“”«»|。、，！？；：「」『』（）،؛؟]|[!?]+",
            rf"(?<=[\p{{L}}\p{{M}}.])(?<!{BOUND_PREFIX})[-‐‑](?=\w)|(?<=\d)[-‐‑](?=\p{{L}})",
            r"(?<!\d)[,:/]|[,:/](?!\d)|,(?!\d{3}\b)|(?<=\d)\+",
            r"(?<=\p{Ll}{2}|[\"”)\]])\.(?=\p{Lu}|\P{L})",
            r"(?<=s)['’](?!\w)|(?<!\w)['‘’](?!\d)",
        ]
    )
)
_ADDRESS = regex.compile(r"(?:[a-z]{2,10}://|www\.|doi:|[\w.+-]++@\w|[\w.-]+\.(?:com|org|net|edu|gov)/)[^\"<>—]*$")

_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child must not inherit it from a thread that holds it
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def find_words(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """The (start, end) of each word. Spaces, control characters and zero-width characters are no words."""
    offsets: list[tuple[int, int]] = []
    foreign, place = None if language == "en" else language, 0
    for chunk in text.split(" "):
        size = len(chunk)
        for start, end in (_remembered_words if size <= LONGEST_WORD else _words_of)(chunk, foreign):
            offsets.append((place + start, place + end))
        place += size + 1
    return offsets


def word_at(words: Sequence[str], index: int) -> str:
    """The word at `index` in lower case, or "" past either end."""
    return words[index].lower() if 0 <= index < len(words) else ""


def places_of(wanted: Container[str], words: Iterable[str]) -> Iterator[int]:
    """The index of each of `words` that is `wanted`, found at the speed of C."""
    return compress(count(), map(wanted.__contains__, words))


def is_code(word: str) -> bool:
    """Whether `word` stands for a span of inline code, which the readers of markup give in backticks."""
    return len(word) > 2 and word[0] == word[-1] == "`"


def is_address(word: str) -> bool:
    """Whether `word` is a URL or an email address."""
    return not word.isalnum() and _ADDRESS.match(word) is not None


def _words_of(chunk: str, foreign: str | None) -> tuple[tuple[int, int], ...]:
    """The words between two plain spaces, where there may still be a tab or a line break."""
    runs = ((run.start(), _split(run[0], foreign)) for run in _RUN.finditer(chunk))
    return tuple((place + start, place + end) for place, words in runs for start, end in words)


_remembered_words = lru_cache(maxsize=50_000)(_words_of)


@lru_cache(maxsize=50_000)
def _split(run: str, foreign: str | None) -> tuple[tuple[int, int], ...]:
    """The words of a run of visible characters."""
    with _lock:
        if not foreign and run.isalpha() and run not in special_cases() and _TRIMMED.fullmatch(run):
            return ((0, len(run)),)
        tokenizer = _foreign_tokenizer(foreign) if foreign else _tokenizer()
        if len(tokenizer.vocab.strings) > (_MOST_FOREIGN_STRINGS if foreign else _MOST_STRINGS):
            (_foreign_tokenizer if foreign else _tokenizer).cache_clear()
        # spaCy stores UTF-8, which has no lone surrogates.
        tokens = tokenizer(_SURROGATE.sub("\ufffd", run))
        bounds = [(token.idx, token.idx + len(token)) for token in tokens]
    if not run.isascii():
        bounds = [word.span() for start, end in bounds if (word := _TRIMMED.search(run, start, end))]
    return tuple(bounds)


@cache
def _foreign_tokenizer(language: str) -> Any:
    import spacy

    try:
        return spacy.blank(language).tokenizer
    except ImportError as error:
        cause = "spaCy has none" if "E048" in str(error) else " ".join(str(error).split())
        raise InputError(
            f'no tokenizer for the language "{language}" ({cause}): give the words as \'sentences\', or use "xx"'
        ) from None


@cache
def _tokenizer() -> Any:
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    # A bare vocabulary works out no lexical attributes, which is most of the cost of a new word.
    return Tokenizer(
        Vocab(),
        rules=special_cases(),
        prefix_search=_PREFIX.match,
        suffix_search=_SUFFIX.match,
        infix_finditer=_INFIX.finditer,
        url_match=_ADDRESS.match,
    )

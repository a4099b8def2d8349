"""Which language each block of a document is in, so that English rules touch only English."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

import pycld2

from coref_ext.document import Block, Document
from coref_ext.errors import InputError
from coref_ext.text.lang import language_code
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS

_FEW_WORDS = 5  # With no leaning to English, "She is fast" passes for Norwegian.
_WITH_HE_OR_HER = ("es", "gl", "pt", "de", "lb", "nl", "da", "no", "nn")  # and what a few of their words pass for
_UNKNOWN = ("un", "und", "xx", "zxx", "mul")


class Languages(NamedTuple):
    """The languages of one document."""

    main: str  # the language of most words
    foreign: list[Block]  # the blocks that are not English


def languages_of(document: Document) -> Languages:
    """A language that the document or its markup declares wins. A block too short to tell follows the whole text."""
    return document.derived(_languages)


def _languages(document: Document) -> Languages:
    words = document.words
    blocks = document.source.blocks or [Block(0, len(words))]
    if document.language is not None:
        return Languages(document.language, [] if document.language == "en" else blocks)
    declared = dict(document.source.prose.languages) if document.source.prose else {}
    plain = [_without_names(words[start:stop]) for start, stop, _ in blocks]
    whole = _identify([*chain(*plain)]) or "en"
    hint = None if whole == "en" else whole
    is_whole = len(blocks) == 1 and not hint
    found = [
        declared.get(block.start) or (not is_whole and _identify(own, hint)) or whole
        for block, own in zip(blocks, plain, strict=True)
    ]
    sizes: Counter[str] = Counter()
    for block, language in zip(blocks, found, strict=True):
        sizes[language] += block.stop - block.start
    foreign = [block for block, language in zip(blocks, found, strict=True) if language != "en"]
    return Languages(sizes.most_common(1)[0][0], foreign)


def declared_language(tag: str | None) -> str | None:
    """The code for a page's `lang`. A tag that names no language, such as Word's "X-NONE", gives None."""
    with suppress(InputError):
        if tag and (code := language_code(tag)) not in _UNKNOWN:
            return code
    return None


def _without_names(words: Sequence[str]) -> list[str]:
    """The words that show a language: "Hi, I'm Miyuki" is no less English for its name."""
    return [
        word
        for before, word in pairwise([".", *words])
        if (not word.istitle() or before in ".!?" or word == "I")
        and (word.isalpha() or (word[:1].isalpha() and word.isprintable()))
    ]


def _identify(kept: list[str], hint: str | None = None) -> str | None:
    """None where the words are too few to be sure of, unless there is a `hint` to lean on."""
    english = (word for word in map(str.lower, kept) if word in FUNCTION_WORDS or is_pronoun(word))
    first = next(english, None)
    # One of these alone is no reason to lean to English: "Ya he comido", "Komm her".
    if not hint and first in ("he", "her") and all(word == first for word in english):
        guess = pycld2.detect(" ".join(kept), isPlainText=True, bestEffort=True)[2][0][1]
        hint = guess if guess in _WITH_HE_OR_HER else None
    prior = hint or ("en" if len(kept) < _FEW_WORDS else "")
    _, _, [(_, code, *_), *_] = pycld2.detect(
        " ".join(kept), isPlainText=True, hintLanguageHTTPHeaders=prior, bestEffort=bool(hint)
    )
    return "en" if code in ("en", "sco") else declared_language(code)  # casual English often passes for Scots

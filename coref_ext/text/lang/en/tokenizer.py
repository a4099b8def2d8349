"""Where English words are split: clitics, units, hyphens and special cases, as in OntoGUM."""

from functools import cache
from typing import Any

import regex

from coref_ext.common.memory import collection_paused
from coref_ext.text.lang.en.abbreviations import LEADING, TRAILING

CLITIC = r"(?<=[\p{L}\p{M}.\d])(?i:n['’]t|['’](?:s|m|d|ll|re|ve))"
UNIT = r"(?<=\d)(?:[kcm]?m|[km]?g|ml|lbs?|oz|ft|mph|[KMGT]B|[ap]m)"
# OntoGUM splits at a hyphen, unless it follows a prefix that is no word by itself.
BOUND_PREFIX = (
    r"\b(?i:anti|bi|co|counter|cross|de|e|ex|extra|hyper|inter|intra|macro|micro|mid|mini|mis|multi|neo|non|post|pre"
    r"|pro|proto|pseudo|re|semi|socio|sub|super|trans|tri|uh|ultra)"
)


@cache
@collection_paused()
def special_cases() -> dict[str, list[dict[Any, str]]]:
    """spaCy's special cases, less those that misread ordinary text, and a few more."""
    from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS
    from spacy.symbols import ORTH

    def is_wanted(text: str) -> bool:
        if text.lower() in ("id", "wed", "and/or") or regex.search(CLITIC + "$", text):
            return False
        # Most emoticons are also plain punctuation, as in "(see below):".
        return bool(regex.fullmatch(r"['’]?\p{L}[\p{L}.'’/]*|[:;]-?[()DP]", text))

    splits = {
        text: [token[ORTH] for token in tokens] for text, tokens in TOKENIZER_EXCEPTIONS.items() if is_wanted(text)
    }
    wholes = [f"{word}." for word in LEADING | TRAILING] + ["s/he"]
    clitics = [mark + letters for mark in "'’" for letters in ("s", "m", "d", "ll", "re", "ve")]
    wholes += clitics + [clitic.upper() for clitic in clitics]
    splits |= {text: [text] for text in wholes}
    for parts in (("wan", "na"), ("lot", "ta"), ("out", "ta")):
        splits |= {first + parts[1]: [first, parts[1]] for first in (parts[0], parts[0].title())}
    return {text: [{ORTH: part} for part in parts] for text, parts in splits.items()}

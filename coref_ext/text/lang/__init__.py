"""Language codes, and the word lists that the model's parts go by: one module for each language that has any."""

import re

from coref_ext.errors import InputError
from coref_ext.text.lang import en, es, fr, nb
from coref_ext.text.lang.word_lists import WordLists

NO_LISTS = WordLists()
_LISTS = {"en": en.LISTS, "es": es.LISTS, "fr": fr.LISTS, "nb": nb.LISTS, "nn": nb.LISTS}
_ALIASES = {"eng": "en", "english": "en", "no": "nb", "iw": "he", "jw": "jv"}


def language_code(tag: str) -> str:
    """The code of a tag such as "fr", "pt-BR" or "nb_NO"."""
    code = re.split("[-_]", tag.strip().lower(), maxsplit=1)[0]
    code = _ALIASES.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f'the language must be a code such as "en", "fr" or "nb", not {tag[:60]!r}')
    return code


def is_english(language: str | None) -> bool:
    """Whether a language code means English, as no code does."""
    return language in (None, "en")


def word_lists(language: str | None) -> WordLists:
    """The word lists of a language, which are empty for one that has no module here."""
    return _LISTS.get(language or "en", NO_LISTS)

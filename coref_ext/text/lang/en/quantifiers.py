"""Quantified mentions. In "no student forgot her book", "her" is no one in particular, so it gets no name."""

from collections.abc import Sequence

from coref_ext.document import Span
from coref_ext.text.lang.en.phrases import up_to_head
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS, INDEFINITES
from coref_ext.text.lang.word_lists import word_set

_BINDERS = word_set("no every each any either neither none whoever whichever whatever which what")
# Said again, these pick out a new set: "Some guests left. Some guests were tired."
_AMOUNTS = word_set(
    """some many most few fewer several all more much various multiple numerous certain enough half lots plenty dozens
    hundreds thousands"""
)
_DEGREES = word_set(
    "not almost nearly virtually hardly only just very too so how at least about quite a such good great"
)
_SHARES = word_set("lot couple number majority minority handful bunch percent %")


def is_quantified(words: Sequence[str], span: Span) -> bool:
    """Whether the mention is like "no student", "any of the files" or "someone", or is what such a word counts."""
    phrase = words[span.first : span.last + 1]
    # A title is a name, whatever it starts with: "No Country for Old Men".
    if len(phrase) > 1 and phrase[0].istitle() and phrase[1].istitle():
        return False
    lowered = [word.lower() for word in phrase]
    first, second, third = [*_without_degrees(lowered), "", "", ""][:3]
    if first == "all" and second == "of":
        second = third
    if first == "all" and second in ("the", "these", "those"):
        return False
    if first in _BINDERS or first in _AMOUNTS or first in INDEFINITES or (first in _SHARES and second == "of"):
        return True
    if "or" in lowered and lowered.index("or") <= len(up_to_head(phrase)):
        return True  # "a teacher or parent"
    return _is_counted(words, span.first)


def _without_degrees(words: list[str]) -> list[str]:
    start = next((index for index, word in enumerate(words) if word not in _DEGREES), 0)
    return words[start:]


def _is_counted(words: Sequence[str], first: int) -> bool:
    """Whether a quantifier just before `first` was left out of the mention: "no [student]", "any of [the files]"."""
    before = [word.lower() for word in words[max(0, first - 3) : first]]
    third, second, last = ["", "", "", *before][-3:]
    if last in ("no", "every", "each", "any", "neither"):
        return words[first].islower() and words[first] not in FUNCTION_WORDS
    return last == "of" and (second in _BINDERS or (second == "one" and third in _BINDERS))

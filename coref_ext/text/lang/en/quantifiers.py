"""Quantified mentions. In "no student forgot her book", "her" is no one in particular, so it gets no name."""

from coref_ext.document import Span
from coref_ext.text.lang.en.phrases import Phrases
from coref_ext.text.lang.en.word_classes import INDEFINITES
from coref_ext.text.lang.word_lists import word_set

_BINDERS = word_set("no every each any either neither none whoever whichever whatever which what")
# Said again, these pick out a new set: "Some guests left. Some guests were tired."
_AMOUNTS = word_set(
    """some many most few fewer several all more much various multiple numerous certain enough half lots plenty dozens
    hundreds thousands"""
)
_SHARES = word_set("lot couple number majority minority handful bunch percent %")


def is_quantified(phrases: Phrases, core: Span) -> bool:
    """Whether the mention is like "no student", "any of the files" or "someone", or is what such a word counts."""
    syntax, words, head = phrases.syntax, phrases.words, phrases.head(core)
    if core.first < core.last and words[core.first].istitle() and words[core.first + 1].istitle():
        return False  # a title: "No Exit"
    phrase = [word.lower() for word in words[core.first : core.last + 1]]
    if phrase[0] == "all" and not {"the", "these", "those"}.isdisjoint(phrase[1:3]):
        return False
    # The determiner may be outside the mention: "no [student]".
    modifiers = syntax.dependents(head, "det", "det:predet", "amod")
    counting = {phrase[0], *(words[one].lower() for one in (head, *modifiers))}
    if syntax.is_guessed and phrases.tags[core.first] == "RB":  # "almost all drivers"
        counting.update(phrase[1:2])
    is_share = words[head].lower() in _SHARES and "of" in phrase
    is_known = phrase[0] == "the" or (not is_share and syntax.dependent(head, "nummod") is not None)  # "some 60 men"
    if counting & (_BINDERS | INDEFINITES) or ((counting & _AMOUNTS or is_share) and not is_known):
        return True
    if syntax.is_guessed and "or" in words[core.first : core.last]:
        return True
    conjuncts = (one for one in syntax.dependents(head, "conj") if one <= core.last)
    if any(words[word] == "or" for one in conjuncts for word in syntax.dependents(one, "cc")):
        return True  # "a teacher or parent"
    before = [word.lower() for word in words[max(0, core.first - 3) : core.first] if word != "one"]
    return len(before) > 1 and before[-1] == "of" and before[-2] in _BINDERS  # "any of [the files]"

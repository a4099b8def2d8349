"""Pronouns that stay whatever they are linked to: a dummy "it", a question tag, and those in set phrases."""

import re

from coref_ext.text.lang.en.word_classes import AUXILIARIES, NEGATIONS
from coref_ext.text.syntax import SUBJECTS, Syntax
from coref_ext.text.words import word_at

# Matched against the nearby words in lower case, parted by spaces, with the pronoun in <>.
_PHRASES = [
    r"(?:when|if) <it> (?:comes|came) to(?! an? )|as <it> were|damn <it>|that 's <it>|so be <it>|take <it> easy",
    r"<it> depends [.,]|<it> (?:is|was|'s) time|<it>(?: [\w']+){0,3} (?:rain|snow)(?:ing|ed)|of <(?:its|their)> kind",
    r"in <(?:its|their)> entirety",
    r"<(?:his|her|your|their)> (?:royal )?(?:majesty|highness|excellency|holiness|lordship|ladyship|honou?r [,.])",
    r"oh <my>|<my> (?:god|goodness|gosh|dear|lord)|(?:thank|bless) <you>|let <us>|excuse <me>|<you> 're welcome",
    r"(?:<you> (?:know|see)|<i> mean|mind <you>|as <they> say|if <you> (?:like|will)) [,.]",
    r"<(?:you|we|us)> (?:guys|folks|people|two|three)|<(?:he|she|they|him|them)> who",
    r"""(?:call|name)(?:s|d|ed)? <(?:it|them)> [`"“]\S*|["“‘'] <\w+> ["”’']""",  # a word is under discussion
]
_SET_PHRASE = re.compile(f" (?:{'|'.join(_PHRASES)}) ")
# What a learned parse shows and a guess does not: an "it" that may stand for a later clause, and "at its hardest".
_UNPARSED = [
    r"<it>(?: \S+){0,2} (?:turn(?:s|ed)? out|(?:seem|appear|happen|follow|look)(?:s|ed)? (?:that|like|as))",
    r"<it>(?: \S+)? (?:takes?|took|costs?|help(?:s|ed)?|hurts?|pays|makes sense)(?: \S+){0,4} to",
    r"<it> (?:is|was|'s)(?: \S+)? (?:why|how|what|when|where|because)",
    r"(?:mak(?:es?|ing)|made|finds?|found|thinks?|thought|consider\w*) <it>(?: \w+){1,3} (?:to|that|for)",
    r"at <(?:its|his|her|their)> (?:\w+(?<!qu)est|worst|most)",
]
_MAY_BE_SET_PHRASE = re.compile(f" (?:{'|'.join(_PHRASES + _UNPARSED)}) ")
_EITHER = ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"})
_AROUND = 4  # words
_CLAUSAL_SUBJECTS = ("csubj", "csubj:pass")


def is_idiom(syntax: Syntax, pronoun: int) -> bool:
    """Whether a pronoun refers to nothing, or would not survive as a name."""
    word = syntax.words[pronoun].lower()
    phrases, reach = (_MAY_BE_SET_PHRASE, _AROUND + 3) if syntax.is_guessed else (_SET_PHRASE, _AROUND)
    before, after = syntax.words[max(0, pronoun - reach) : pronoun], syntax.words[pronoun + 1 : pronoun + 1 + reach]
    nearby = " ".join(["", *before, f"<{word}>", *after, ""]).lower().replace("’", "'")
    for side in (-1, 1) if " or " in nearby or " / " in nearby else ():
        link, other = word_at(syntax.words, pronoun + side), word_at(syntax.words, pronoun + 2 * side)
        if link in ("or", "/") and {word, other} in _EITHER:
            return True
    if phrases.search(nearby):
        return True
    return any(test(syntax, pronoun) for test in (_is_dummy, _is_tag, _is_aside, _owns_no_noun))


def _is_dummy(syntax: Syntax, pronoun: int) -> bool:
    """Whether "it" holds the place of a clause: "it helps to ask", "makes it easy to ask", "it's because I asked"."""
    relation, head = syntax.relations[pronoun], syntax.heads[pronoun]
    if syntax.words[pronoun].lower() != "it" or relation == "expl":
        return relation == "expl"
    if relation == "obj":
        return any(syntax.dependents(one, *_CLAUSAL_SUBJECTS) for one in syntax.dependents(head, "xcomp"))
    if relation == "nsubj:outer":
        return bool(syntax.dependents(head, "nsubj", "nsubj:pass", "expl"))
    return relation in SUBJECTS and (syntax.tags[head] == "WRB" or bool(syntax.dependents(head, *_CLAUSAL_SUBJECTS)))


def _is_tag(syntax: Syntax, pronoun: int) -> bool:
    """Whether it follows an auxiliary that has no predicate, as in "Mara won, didn't she?"."""
    verb = pronoun - 1 - (word_at(syntax.words, pronoun - 1) in NEGATIONS)
    is_inverted = word_at(syntax.words, verb) in AUXILIARIES and word_at(syntax.words, verb - 1) == ","
    return is_inverted and syntax.heads[verb] < pronoun and syntax.relations[pronoun] != "obj"


def _is_aside(syntax: Syntax, pronoun: int) -> bool:
    """Whether it is in a "you know" or an "I mean" that has no complement."""
    phrase = " ".join(syntax.words[pronoun : pronoun + 2]).lower()
    return phrase in ("you know", "i mean") and syntax.relations[pronoun + 1] in ("parataxis", "discourse")


def _owns_no_noun(syntax: Syntax, pronoun: int) -> bool:
    """Whether a possessive has a superlative or "own" in place of a noun: "at its best", "on her own"."""
    if syntax.tags[pronoun] != "PRP$" or pronoun + 1 == len(syntax.words):
        return False
    word, head = syntax.words[pronoun + 1].lower(), syntax.heads[pronoun + 1]
    if word == "most":
        return head > pronoun and syntax.tags[head] == "JJ" and syntax.relations[head] not in ("amod", "dep")
    is_adjective = syntax.tags[pronoun + 1] in ("JJS", "RBS") or word in ("own", "best")
    return is_adjective and syntax.relations[pronoun + 1] not in ("amod", "advmod", "compound")

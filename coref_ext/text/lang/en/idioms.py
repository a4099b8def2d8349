"""Pronouns that stay whatever they are linked to: a dummy "it", and those in set phrases."""

import re
from collections.abc import Sequence

from coref_ext.text.lang.en.word_classes import AUXILIARIES, FUNCTION_WORDS
from coref_ext.text.lang.word_lists import word_set


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


# Each pattern is matched against the sentence's words in lower case, parted by spaces, with the pronoun in <>.
_ADVERBS = rf"(?:(?:\w+ly|{_any('not n.t also still never always often even just now then so very too quite rather')}"
_ADVERBS += rf"|{_any('more most less much far pretty therefore thus however perhaps sometimes indeed all no')}) )*"
_HELPERS = _any("will would may might must can could should ca wo 'll 'd has have had does did 's")
_BE = rf"(?:{_HELPERS} )?{_ADVERBS}{_any('''is was 's be been becomes? became seems? seemed remains?''')} {_ADVERBS}"
_OF_A_FACT = _any(
    """(?:im)?possible probable (?:un)?clear obvious evident apparent true certain doubtful important
    (?:un)?necessary essential vital crucial critical imperative advisable recommended preferable best wise natural
    surprising strange odd unfortunate (?:un)?fair (?:un)?reasonable (?:un)?common (?:un)?usual rare customary ok okay
    (?:il)?legal tempting"""
)
_REPORTED = _any(
    """said believed thought known estimated reported expected assumed hoped argued claimed suggested noted agreed
    decided announced found shown understood rumou?red revealed felt alleged proposed required discovered"""
)
_OBJECT = _any("the a an this that these those my your his her its our their him them me us it some any what how why")
_IT = rf"<it> (?:{_HELPERS} )?{_ADVERBS}"
_DUMMY_IT = [
    rf"<it> {_BE}{_OF_A_FACT} (?:for (?:\S+ ){{1,4}})?(?:not )?(?:that|whether|if|how|why|what|to (?!{_OBJECT} )\w+) ",
    rf"<it> {_BE}(?:{_REPORTED}|(?:un)?likely) (?:that|whether) ",
    # "It is easy to use" is about something. "It is easy to use the tool" is not.
    rf"<it> {_BE}(?:an? )?(?:\w+ )?{_any('easy easier hard harder difficult good better nice safe fun useful idea')} "
    rf"(?:for (?:\S+ ){{1,3}})?to \w+ {_OBJECT} ",
    rf"<it> {_BE}(?:time (?:to|for|that)|worth \w+ing (?:that|{_OBJECT})|up to (?:you|me|us|them|him|her) to) ",
    rf"<it> {_BE}(?:a pity|a shame|no wonder|no use|raining|snowing|\w+ o'clock|midnight|noon|too late to) ",
    rf"<it> {_BE}(?:why|because|how|as if|as though|(?:the case|not|just) that|a (?:matter|question) of) ",
    rf"<it> {_BE}(?:he|she|i|we|they|you) (?:who|that) ",
    rf"{_IT}(?:seem|appear|happen|follow|occur)\w* (?:to \w+ )?(?:that|as if|as though|i|we) ",
    rf"{_IT}(?:stop|start|beg[aiu]n|kept|keep)\w* (?:to )?(?:rain|snow)(?:ing)? ",
    rf"{_IT}(?:turn\w* out (?:that|,)|rain(?:s|ed)?|snow(?:s|ed)?|makes? sense to) ",
    rf"{_IT}(?:takes?|took|taken) (?:\S+ ){{0,4}}"
    rf"{_any('time while long seconds? minutes? hours? days? weeks? months? years?')} (?:to|for) ",
    rf" (?:makes?|made|making|finds?|found|thinks?|thought|considers?) <it> {_ADVERBS}"
    rf"(?:{_OF_A_FACT}|easy|easier|hard|harder|difficult|simple) (?:that|for|to \w+ (?![.,] ))",
    r" (?:when|if) <it> (?:comes|came) to (?!an? )",
    r" (?:as <it> were|damn <it>|that 's <it>|so be <it>|<it> depends [.,]|<it> 's just that|take <it> easy) ",
]
_SET_PHRASES = [
    r" <(?:he|she|they|him|them)> who ",
    r" <(?:his|her|your|their)> (?:royal )?(?:majesty|highness|excellency|holiness|lordship|ladyship|honou?r [,.]) ",
    r" (?:oh <my>|<my> (?:god|goodness|gosh|dear|lord)|thank <you>|let <us>|excuse <me>|bless <you>) ",
    r" (?:<you> (?:know|see)|<i> mean|mind <you>|as <they> say) [,.] ",
    r" , (?:<you> know|<i> mean) ",
    r" <(?:you|we|us)> (?:guys|folks|people|two|three) ",
    r" (?:<you> 're welcome|if <you> (?:like|will) [,.]|<i> mean (?:i|you|we|it|they|there|if|like|um|uh)) ",
    r" (?:of <(?:its|their)> kind|(?:do|does|did|done|doing|tr(?:y|ies|ied)) <\w+> best) ",
    r""" (?:call|name)(?:s|d|ed)? <(?:it|them)> [`"“]\S* """,
    rf" on <\w+> own (?:\W|\w+ly|{_any(' '.join(sorted(FUNCTION_WORDS)))}) ",
    # The word itself is under discussion.
    r""" ["“‘'] <\w+> ["”’'] """,
]
_PATTERNS = re.compile("|".join(_DUMMY_IT + _SET_PHRASES))
_EITHER = ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"})
_NOT = word_set("n't not")
_BEFORE, _AFTER = 4, 12


def is_idiom(sentence: Sequence[str], index: int) -> bool:
    """Whether the pronoun at `index` refers to nothing, or would not survive as a name."""
    before = [word.lower().replace("’", "'") for word in sentence[max(0, index - _BEFORE) : index]]
    after = [word.lower().replace("’", "'") for word in sentence[index + 1 : index + _AFTER]]
    pronoun = sentence[index].lower()
    for link, other in ([*after, "", ""][:2], [*before[::-1], "", ""][:2]):
        if link in ("or", "/") and {pronoun, other} in _EITHER:
            return True
    return _is_tag(before, after) or bool(_PATTERNS.search(" ".join(["", *before, f"<{pronoun}>", *after, ""])))


def _is_tag(before: list[str], after: list[str]) -> bool:
    """As in "Mara won, didn't she?"."""
    comma, auxiliary = ["", "", *(word for word in before if word not in _NOT)][-2:]
    return comma == "," and auxiliary in AUXILIARIES and "?" in [word for word in after[:2] if word not in _NOT][:1]

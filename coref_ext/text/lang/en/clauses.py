"""Shallow patterns over words: who says a quotation, who is addressed, and what is a verb's subject and object."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from coref_ext.document import Span
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.pronouns import POSSESSIVES, SUBJECTS, is_pronoun
from coref_ext.text.lang.en.proper_names import POSSESSIVE
from coref_ext.text.lang.en.word_classes import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    MEDIAL_ADVERBS,
    PREPOSITIONS,
    RELATIVES,
    is_manner_adverb,
    is_past,
    is_plural,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set

_HELPERS = AUXILIARIES | MEDIAL_ADVERBS | word_set("'d ’d 'll ’ll 've ’ve")
_CLAUSE_OPENERS = CONJUNCTIONS | word_set("that when as then before after until since where how why now yet")
_BREAKS = word_set(", ; : ! ? . — -- – … ... - \" “ ” ' ‘ ’ `` ''")
_QUOTATION_MARKS = word_set("\" ” ' ’ ''")
_ENDS = word_set(". ! ? ; \" “ ” ‘ ' ``")
_BEFORE_KIN = lexicon.EPITHETS | word_set("own late")
_ALIAS = re.compile(r"(who is |who was )?((also|better|later|now) )?(known as|called)|born|n[eé]e|alias|aka|now")
_TURN_OPENERS = lexicon.GREETINGS | AUXILIARIES | word_set("i we you my what why how sure")
_TALKING = lexicon.SPEECH_VERBS | word_set("talked talks listened")
_INTRODUCTIONS = [
    phrase.split() for phrase in ("i am", "i 'm", "i ’m", "my name is", "my name 's", "my name ’s", "call me", "i ,")
]
_NUMBERED = word_set("chapter part volume book act scene war type class phase title section")
_PREDICATE = 5  # words from a subject to its object
_NOT_IN_HEAD = PREPOSITIONS | RELATIVES | word_set(", ( that")


class Clauses:
    """Tests of grammar over one document. `words` are in lower case, and a place outside the text reads as "."."""

    def __init__(self, words: Sequence[str], sentence_bounds: Sequence[int]) -> None:
        self.words = [*map(str.lower, words), *"." * 8]
        self.starts = set(sentence_bounds)

    def _up_to_head(self, span: Span) -> list[str]:
        return list(takewhile(lambda word: word not in _NOT_IN_HEAD, self.words[span.first : span.last + 1]))

    def gender_of(self, span: Span) -> Gender | None:
        """What a description's head noun shows. A list is plural."""
        head = self._up_to_head(span)
        if "and" in head[1:]:
            after = head[head.index("and", 1) + 1 :]
            return Gender.PLURAL if after and (after[0] in DETERMINERS or after[0] in POSSESSIVES) else None
        if len(head) > 1 and head[-1] in POSSESSIVE:
            head.pop()
        return lexicon.NOUN_GENDERS.get(head[-1]) if head else None

    def is_plural(self, span: Span) -> bool:
        """Whether a description is a list, or has a plural head noun."""
        head = self._up_to_head(span)
        return bool(head) and ("and" in head or (is_plural(head[-1]) and head[-1] not in POSSESSIVE))

    def is_place(self, name: Span) -> bool:
        """Whether a name stands where a place's or a thing's would."""
        before = self.words[name.first - 1]
        is_goal = before in ("to", "from", "of", "on") and self.words[name.first - 2] not in _TALKING
        return is_goal or before in lexicon.LOCATIVES or self.words[name.first] == "the"

    def is_possessive(self, span: Span) -> bool:
        """Whether a mention owns what follows it, like "his" or "Ann's"."""
        last = self.words[span.last]
        return last in POSSESSIVES or last in POSSESSIVE or self.words[span.last + 1] in ("'s", "’s")

    def may_be_possessive(self, span: Span) -> bool:
        """Whether a mention is possessive, or ends in "her"."""
        return self.is_possessive(span) or self.words[span.last] == "her"

    def follows_the(self, index: int) -> bool:
        """Whether the definite article stands just before a word."""
        return self.words[index - 1] == "the"

    def verb_after(self, span: Span) -> int:
        """Where the verb would stand, past auxiliaries and adverbs, if `span` were its subject."""
        index = span.last + 1
        while index < span.last + 5 and (self.words[index] in _HELPERS or is_manner_adverb(self.words[index])):
            index += 1
        return index

    def speaks(self, span: Span) -> bool:
        """Whether a verb of speech follows: "Ann quietly said", or "Ann, the mayor, said"."""
        if self.words[span.last + 1] != ",":
            return self.words[self.verb_after(span)] in lexicon.SPEECH_VERBS
        aside = list(takewhile(lambda word: word not in _ENDS, self.words[span.last + 1 : span.last + 20]))
        return any(comma == "," and word in lexicon.SPEECH_VERBS for comma, word in pairwise(aside))

    def goes_on_to_speak(self, span: Span) -> bool:
        """Whether a subject's second verb introduces a quotation: `Ann turned to him and said, "`."""
        if span.first not in self.starts or not is_past(self.words[self.verb_after(span)]):
            return False
        rest = list(takewhile(lambda word: word not in _ENDS, self.words[span.last + 1 : span.last + 20]))
        return rest[-3:-2] == ["and"] and rest[-2] in lexicon.SPEECH_VERBS and rest[-1] in (",", ":")

    def is_inverted_subject(self, span: Span) -> bool:
        """Whether a mention follows its verb of speech: `," said Ann`."""
        return self.words[span.first - 1] in lexicon.SPEECH_VERBS and self.words[span.first - 2] in _BREAKS

    def tag_subject(self, quotation: Span) -> int | None:
        """Where the subject starts, if a reporting clause follows the quotation."""
        index = quotation.last + 2
        if is_dashed := self.words[index] in (",", "—", "--", "-", "("):
            index += 1
        word = self.words[index]
        if self.words[quotation.last] == "." and not is_dashed and word not in lexicon.SPEECH_VERBS:
            return None
        if is_manner_adverb(word) and is_past(self.words[index + 1]):
            index += 1
        if self.words[index] in lexicon.SPEECH_VERBS or (is_past(self.words[index]) and index not in self.starts):
            return index + 1 + (self.words[index + 1] in ("on", "in", "out"))
        return index

    def is_tag(self, quotation: Span, subject: Span) -> bool:
        """Whether the mention at `tag_subject` does report the quotation."""
        if self.speaks(subject):
            return True
        if not self.is_speech(quotation) or self.is_possessive(subject):
            return False
        before = self.words[subject.first - 1]
        is_inverted = is_past(before) or before in lexicon.SPEECH_VERBS or before in ("on", "in", "out")
        return is_inverted or (self.words[quotation.last] == "," and is_past(self.words[self.verb_after(subject)]))

    def is_speech(self, quotation: Span) -> bool:
        """Whether it is punctuated as an utterance, and not as a title or a borrowed phrase."""
        before = self.words[quotation.first - 2]
        return quotation.first - 1 in self.starts or (before in _BREAKS and not before.isalnum())

    def leads_in(self, index: int) -> bool:
        """Whether the narration that ends here announces a quotation."""
        return self.words[index] in (",", ":", "—", "--") or self.words[index] in lexicon.SPEECH_VERBS

    def is_subject(self, span: Span) -> bool:
        """Whether a mention starts a clause, and a verb or an aside follows it."""
        first, before, after = self.words[span.first], self.words[span.first - 1], self.words[span.last + 1]
        if span.first == span.last and is_pronoun(first):
            return first in SUBJECTS
        opens = span.first in self.starts or before in _CLAUSE_OPENERS or is_punctuation(before)
        has_verb = after in _HELPERS or after == "," or (after.isalpha() and after not in FUNCTION_WORDS)
        return opens and has_verb and not self.is_possessive(span)

    def object_of(self, subject: Span) -> int | None:
        """Where the object starts, in a clause like "Ann had not seen her" or "Ann looked at her"."""
        verb = self.verb_after(subject)
        word = self.words[verb]
        if not word.isalpha() or word in FUNCTION_WORDS or word in lexicon.LINKING_VERBS or is_pronoun(word):
            return None
        is_naming = word in lexicon.NAMING and verb > subject.last + 1  # "she was called Ann"
        if is_naming or not self.starts.isdisjoint(range(subject.last + 1, verb + 2)):
            return None
        return verb + 1 + (self.words[verb + 1] in ("at", "to"))

    def does_with(self, subject: Span, other: Span) -> bool:
        """Whether `other` is the subject's object or companion: "Tom met Ann", "Tom went home with Ann"."""
        start = self.object_of(subject)
        if start is None or not start <= other.first < start + 5 or self.is_possessive(other):
            return False
        is_same_sentence = self.starts.isdisjoint(range(start, other.first + 1))
        return other.first == start or (is_same_sentence and self.words[other.first - 1] == "with")

    def is_object(self, span: Span) -> bool:
        """Whether a mention after a verb is all of its object: "saw her", but not "saw her dog" or "said Ann had"."""
        word, after = self.words[span.first], self.words[span.last + 1]
        if span.first == span.last and is_pronoun(word):
            if word != "her":
                return word in lexicon.OBJECT_PRONOUNS
            if self.words[span.last + 2] == "-":
                return False
        return not self.is_possessive(span) and (
            after in (".", ",", ";", "!", "?") or after in DETERMINERS or after in ("to", "with", "in", "for", "and")
        )

    def is_vocative(self, span: Span) -> bool:
        """Whether a name is set off as in "Thanks, Ann." or "My dear Ann, come in."."""
        if self.words[span.first].startswith("@") or self.words[span.first - 1] == "@":
            return True
        index = span.first
        while index not in self.starts and self.words[index - 1] in lexicon.EPITHETS:
            index -= 1
        before, after = self.words[index - 1], self.words[span.last + 1]
        is_greeted = before in lexicon.GREETINGS or self.words[index - 2 : index] == ["thank", "you"]
        if not (index in self.starts or before in _BREAKS or is_greeted) or before == "-":
            return False
        following = self.words[span.last + 2]
        if after == ",":  # not an apposition, nor a list
            return following not in RELATIVES - {"where", "when", "why"} and (
                following not in ("a", "an", "the", "and", "or") or index in self.starts or is_greeted
            )
        is_alone = index in self.starts or before not in (",", "—", "--")
        return after in ("!", "?", "—", "--", ";") or (after == "." and (is_greeted or not is_alone))

    def is_appeal(self, span: Span) -> bool:
        """Whether a vocative has a greeting, a "you" or a closing quote beside it, and so is no item of a list."""
        near = self.words[max(0, span.first - 6) : span.last + 6]
        is_greeted = self.words[span.first - 1 - (self.words[span.first - 1] == ",")] in lexicon.GREETINGS
        return is_greeted or "you" in near or "your" in near or self.words[span.last + 2] in _QUOTATION_MARKS

    def sole_kin(self, span: Span) -> tuple[Span, str] | None:
        """For "her poor father" or "Ann's father", the possessor and the relation."""
        last = span.last - (self.words[span.last] in POSSESSIVE)
        relation = lexicon.SOLE_KIN.get(self.words[last])
        if relation is None:
            return None
        index = last - 1
        while index > span.first and self.words[index] in _BEFORE_KIN:
            index -= 1
        is_owned = self.words[index] in POSSESSIVES or self.words[index] in POSSESSIVE or self.words[index] == "her"
        return (Span(span.first, index), relation) if is_owned and index >= span.first else None

    def share_a_word(self, one: Span, other: Span) -> bool:
        """Whether two mentions have a content word in common, singular or plural."""
        first, second = (
            {word.removesuffix("s") for word in self.words[start : last + 1] if word not in FUNCTION_WORDS}
            for start, last in (one, other)
        )
        return any(word.isalnum() for word in first & second)

    def is_verb(self, span: Span) -> bool:
        """Whether a mention is only an auxiliary or a verb of speech."""
        word = self.words[span.first]
        return span.first == span.last and (word in lexicon.SPEECH_VERBS or word in AUXILIARIES - lexicon.ALSO_NAMES)

    def addressed_gender(self, index: int) -> Gender | None:
        """What a word like "sir" shows of the listener, where it stands between commas."""
        gender = lexicon.NOUN_GENDERS.get(self.words[index])
        is_personal = gender in (Gender.MALE, Gender.FEMALE)
        return gender if is_personal and self.is_vocative(Span(index, index)) else None

    def is_self_introduction(self, span: Span) -> bool:
        """Whether the speaker gives this name as their own: "I am Ann", "My name is Ann"."""
        if self.is_possessive(span):
            return False
        phrase = next((one for one in _INTRODUCTIONS if self.words[span.first - len(one) : span.first] == one), None)
        return phrase is not None and (phrase[-1] != "," or span.first - 2 in self.starts)

    def are_aliases(self, one: Span, other: Span) -> bool:
        """Whether the text gives one name for the other: "Ann Hale, also known as Red Annie"."""
        if not 1 < other.first - one.last < 8:
            return False
        between = [word for word in self.words[one.last + 1 : other.first] if word not in _BREAKS and word != "("]
        is_aside = self.words[one.last + 1] in (",", "(") and self.words[other.last + 1] in (",", ")", ".", ";")
        return is_aside and _ALIAS.fullmatch(" ".join(between)) is not None

    def starts_turn(self, index: int) -> bool:
        """Whether a sentence opens as a line of a script or a chat does, or with the dash of dialogue."""
        opening = self.words[index : index + 8]
        is_labelled = any(word in (":", ">") and after in _TURN_OPENERS for word, after in pairwise(opening))
        return is_labelled or opening[0] in ("—", "–", "―")

    def is_speaker(self, index: int) -> bool:
        """Whether a word like "I" is the pronoun, and not as in "Chapter I" or "the mine"."""
        word, before = self.words[index], self.words[index - 1]
        if word == "mine":
            return before not in DETERMINERS and before not in POSSESSIVES
        after = self.words[index + 1]
        is_numeral = before in _NUMBERED or after == ")" or before == after == "."
        return word != "i" or not is_numeral

    def is_one_listener(self, index: int) -> bool:
        """Whether a "you" may be one person: not "you both", nor the filler ", you know,"."""
        before, (word, after, then) = self.words[index - 1], self.words[index : index + 3]
        is_filler = after in ("know", "see") and then in _BREAKS and before not in AUXILIARIES
        if word == "your":
            return after not in ("honor", "honour", "majesty", "highness", "lordship")
        return word != "you" or not (is_filler or after in ("all", "both", "two", "guys", "people") or before == "of")

    def is_speakers_object(self, index: int) -> bool:
        """Whether the word is the "you" of "I will send you the notes", and not of "I think you can"."""
        word, after = self.words[index : index + 2]
        if word != "you" or not (after in DETERMINERS or after in POSSESSIVES or is_punctuation(after)):
            return False
        before = range(max(0, index - _PREDICATE), index)
        return any(self.words[one] == "i" and self.object_of(Span(one, one)) == index for one in before)

    def spokesman_of(self, name: Span) -> int | None:
        """Where the "we" stands that means this name, as in "At Acme, we" or "we at Acme"."""
        if self.words[name.first - 1] != "at":
            return None
        if self.words[name.first - 2] == "we":
            return name.first - 2
        index = name.last + 1 + (self.words[name.last + 1] == ",")
        opens = name.first - 1 in self.starts or self.words[name.first - 2] == "here"
        return index if opens and self.words[index] == "we" and not is_past(self.words[index + 1]) else None

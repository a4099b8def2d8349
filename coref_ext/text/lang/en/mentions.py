"""What kind each mention is, and which names its entity best: a proper name, else a description, else a pronoun."""

import re
from bisect import bisect_right
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from coref_ext.document import Cluster, Document, Span
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.phrases import Phrases, is_capitalised
from coref_ext.text.lang.en.word_classes import COORDINATORS, DEMONSTRATIVES
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.sentences import sentence_around
from coref_ext.text.syntax import SUBJECTS

_ATTACHED_MARKER = re.compile(r"(?<=\w)['’]s$|(?<=s)['’]$")
# Nouns and adjectives that stand in for others, as pronouns do.
_PRO_FORMS = word_set(
    "one thing things stuff guy guys same whole first second third last next latter former following rest kind sort lot"
)
_LONGEST_FULL_NAME = 3


class Kind(IntEnum):
    """What a mention is, from the best name to the worst."""

    PROPER = 0
    DESCRIPTION = 1
    EVENT = 2  # a verb or a clause, to which OntoNotes links "it" and "this"
    FUNCTION_WORDS = 3  # "this", "who", "both of them"
    PRONOUN = 4


class ParsedMention(NamedTuple):
    """A mention, the part of it that names the entity, and what kind of name that is."""

    span: Span
    core: Span
    kind: Kind


def _parsed_clusters(_document: Document) -> dict[tuple[Span, ...], list[ParsedMention]]:
    """Listing the entities and rewriting both read each cluster."""
    return {}


class NamedCluster:
    """The mentions of a cluster, with the one that names it best."""

    def __init__(self, document: Document, cluster: Cluster) -> None:
        self.document, self.phrases = document, document.derived(Phrases)
        words, self._spans = document.words, sorted(span if type(span) is Span else Span(*span) for span in cluster)
        single = [words[first] for first, last in self._spans if first == last]
        self._pronouns = list(map(str.lower, filter(pronouns.is_pronoun, single)))
        self.pronouns = set(self._pronouns)
        known, key = document.derived(_parsed_clusters), tuple(self._spans)
        self.mentions = known.get(key) or known.setdefault(key, list(map(self._mention, self._spans)))

    def words_of(self, span: Span) -> list[str]:
        """The words of `span`."""
        return self.document.words[span.first : span.last + 1]

    def named_by(self, mention: ParsedMention) -> "NamedCluster":
        """The same entity, with another mention for its name."""
        entity = object.__new__(NamedCluster)
        vars(entity).update(vars(self), name=mention, bare_possessives=self.bare_possessives)
        return entity

    def is_label(self, mention: ParsedMention) -> bool:
        """Whether the mention is in a heading, or stands like one before a sentence, and so may name a topic."""
        document, (first, last) = self.document, mention.span
        start, stop = sentence_around(document.sentence_bounds, first)
        if document.words[stop - 1] in (".", "?", "!"):
            return False
        blocks = document.source.blocks
        kind = blocks[bisect_right(blocks, first, key=lambda block: block.start) - 1].kind if blocks else "paragraph"
        if kind not in ("paragraph", "section"):
            return kind == "heading"
        return (first, last + 1) == (start, stop) and is_capitalised("".join(document.words[stop : stop + 1]))

    @property
    def is_singular(self) -> bool:
        """Whether the name surely takes a singular verb."""
        phrase, head = self.words_of(self.name.core), self.phrases.head(self.name.core)
        is_never_they = self.pronouns.isdisjoint(pronouns.PLURAL)
        if is_never_they and not self.pronouns.isdisjoint(pronouns.SINGULAR):
            return True
        if not COORDINATORS.isdisjoint(phrase):
            return False
        if is_never_they and self.name.kind is Kind.PROPER and phrase[0].lower() != "the":
            return True
        return self.phrases.tags[head] in ("NN", "NNP")

    @property
    def is_plural(self) -> bool:
        """Whether the name is surely plural. A proper name or a word like "data" may only look it."""
        head = self.phrases.head(self.name.core)
        word = self.document.words[head]
        return self.phrases.tags[head] == "NNS" and word.isalpha() and not word.endswith(("a", "ics"))

    @cached_property
    def is_mostly_personal(self) -> bool:
        """Whether more of its pronouns are forms of "he", "she" or "I" than of "it"."""
        return sum((word in pronouns.OF_PEOPLE) - (word in pronouns.NEUTER) for word in self._pronouns) > 0

    @cached_property
    def _last_words(self) -> set[str]:
        return {self.document.words[last] for _, last in self._spans}

    @cached_property
    def bare_possessives(self) -> set[str]:
        """The words that a mention makes possessive with an apostrophe alone, like "James'"."""
        words = self.document.words
        return {words[last - 1] for (first, last), _, _ in self.mentions if first < last and words[last] in ("'", "’")}

    @property
    def attached_marker(self) -> str:
        """A possessive marker that ends the name's last word, and is no part of the name."""
        marker = _ATTACHED_MARKER.search(self.document.words[self.name.core.last])
        is_possessive = marker and self.name.kind <= Kind.DESCRIPTION and self._is_owner(self.name.core)
        return marker[0] if marker and is_possessive else ""

    def _mention(self, span: Span) -> ParsedMention:
        words = self.document.words
        if span.first == span.last and pronouns.is_pronoun(words[span.first].replace("’", "'").partition("'")[0]):
            return ParsedMention(span, span, Kind.PRONOUN)
        core = self.phrases.core(span, is_singular=not self.pronouns.isdisjoint(pronouns.SINGULAR))
        kind = self._kind(core)
        ends_in_marker = core.last + 1 == span.last and words[span.last] in ("'s", "’s")
        if ends_in_marker and kind is Kind.PROPER and not self._is_owner(span):
            core = Span(core.first, span.last)
        return ParsedMention(span, core, kind)

    def _is_owner(self, span: Span) -> bool:
        """Whether a marker at the span's end makes it possessive. In "McDonald's is closed" it is part of the name."""
        is_possessor = self.phrases.relations[self.phrases.head(span)] in ("nmod:poss", "compound")
        return is_possessor or not self.pronouns.isdisjoint(pronouns.GENDERED)

    def _kind(self, core: Span) -> Kind:
        phrases, head = self.phrases, self.phrases.head(core)
        word, tag = phrases.words[head], phrases.tags[head]
        if core.first == core.last and (pronouns.is_pronoun(word) or word[:1] in ("'", "’")):
            return Kind.PRONOUN
        if all(map(phrases.is_function_word, range(core.last, core.first - 1, -1))) or phrases.is_greeting(core):
            return Kind.FUNCTION_WORDS
        # Whatever its tag, a person's lone word with a capital is a name, unless a mention has it in lower case.
        is_person = core.first == core.last and word.istitle() and not self.pronouns.isdisjoint(pronouns.OF_PEOPLE)
        if phrases.is_name(core) or (is_person and word.lower() not in self._last_words):
            return Kind.PROPER
        if phrases.syntax.is_guessed and core.first == core.last and word.endswith("ing"):
            return Kind.EVENT  # may be the verb of "marking a function"
        is_gerund = tag == "VBG" and head == core.first < core.last  # "merging them"
        subjects = phrases.syntax.dependents(head, *SUBJECTS)
        has_subject = subjects and any(core.first <= one <= core.last for one in subjects)
        is_verb = tag.startswith("VB") and not is_gerund and word.isalpha() and word[1:].islower()  # not code
        return Kind.EVENT if has_subject or is_verb else Kind.DESCRIPTION

    def is_vague(self, core: Span) -> bool:
        """Whether a description tells a reader no more than a pronoun does: "the one", "that thing", "the two"."""
        words, tags = self.document.words, self.phrases.tags
        if core.first == core.last and words[core.first].lower() in ("people", "folks"):
            return True
        for index in range(core.first, core.last + 1):
            if tags[index] in ("IN", "WP", "WDT"):
                break
            is_number = tags[index] == "CD" and (words[index].isalpha() or len(words[index]) < 3)
            if not (self.phrases.is_function_word(index) or words[index].lower() in _PRO_FORMS or is_number):
                return False
        return True

    @cached_property
    def name(self) -> ParsedMention:
        """The mention that names the entity best."""
        nouns = [one for one in self.mentions if one.kind <= Kind.DESCRIPTION]
        is_plain_choice = len(nouns) == 1 and not self.is_label(nouns[0])
        best = nouns[0] if is_plain_choice else min(self.mentions, key=self.rank)
        if best.kind is not Kind.PROPER:
            return best
        # "Mara Lopez" says more than "Mara".
        short = set(self.words_of(best.core))
        for mention in self.mentions:
            phrase = self.words_of(mention.core)
            is_plain = all(word.istitle() for word in phrase) and len(phrase) <= _LONGEST_FULL_NAME
            if mention.kind is Kind.PROPER and is_plain and short < set(phrase) and phrase[0] != "The":
                # A heading may be a person's full name, but "Meet Mara" and "Installing Ruff" are not.
                is_person = not self.pronouns.isdisjoint(pronouns.GENDERED) and phrase[-1] in short
                is_phrase = self.phrases.tags[mention.core.first] != "NNP"
                if not self.is_label(mention) or (is_person and not is_phrase):
                    return mention
        return best

    def rank(self, mention: ParsedMention) -> tuple[int, ...]:
        """A key to sort mentions by: the lowest makes the best name."""
        if mention.kind <= Kind.DESCRIPTION and self.is_label(mention):
            # "She" says less than "Early Life", but is not false.
            return (Kind.EVENT if self.pronouns.isdisjoint(pronouns.GENDERED) else len(Kind),)
        phrase = self.words_of(mention.core)
        first = phrase[0].lower()
        if mention.kind is Kind.PRONOUN:
            return mention.kind, first not in pronouns.SUBJECTS, pronouns.is_reflexive(first)
        is_long = len(phrase) > 6
        if mention.kind is Kind.PROPER:
            is_shouted = len(phrase[-1]) > 5 and phrase[-1].isupper()
            return mention.kind, is_long, sum(map(is_capitalised, phrase)) > 4, is_shouted
        # "the one" and "that thing" say less than "a red door".
        is_definite = first == "the" or first == "her" or first in pronouns.POSSESSIVES
        return mention.kind, self.is_vague(mention.core), is_long, not is_definite, first in DEMONSTRATIVES

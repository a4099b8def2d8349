"""What kind each mention is, and which names its entity best: a proper name, else a description, else a pronoun."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from copy import copy
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from coref_ext.document import Cluster, Document, Span
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.phrases import COORDINATORS, core_of, is_capitalised, is_greeting, looks_proper, up_to_head
from coref_ext.text.lang.en.word_classes import (
    ARTICLES,
    AUXILIARIES,
    DEMONSTRATIVES,
    FUNCTION_WORDS,
    MEDIAL_ADVERBS,
    MODALS,
    NUMBERS,
    ONLY_VERBS,
    PREPOSITIONS,
    is_past,
    is_plural,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.sentences import sentence_around
from coref_ext.text.words import word_at

_CLITICS = word_set("'s 'm 're 've 'd 'll ’s ’m ’re ’ve ’d ’ll")
_CLAUSE_OPENERS = word_set("i me he him she it we us they them how why whether")
_PLURAL_DETERMINERS = word_set("these those both many several few all most")
_OTHER_PRONOUNS = word_set("one ya y'all y’all ye thou thee thy 'em ’em em")
_NEVER_OWNED = AUXILIARIES | PREPOSITIONS | ARTICLES
_ATTACHED_MARKER = re.compile(r"(?<=\w)['’]s$|(?<=s)['’]$")
_EMPTY = NUMBERS | word_set(
    """thing things stuff guy guys same whole first second third last next latter former rest kind sort lot bit own self
    being doing having following"""
)
_SINGULAR_ENDINGS = ("ics", "news", "series", "species", "means", "data", "media", "as", "os", "lens", "quarters")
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


class NamedCluster:
    """The mentions of a cluster, with the one that names it best."""

    def __init__(self, document: Document, cluster: Cluster) -> None:
        self.document = document
        spans = sorted(Span(*span) for span in cluster)
        words = document.words
        self.pronoun_counts = Counter(
            words[first].lower() for first, last in spans if first == last and pronouns.is_pronoun(words[first])
        )
        self.pronouns = set(self.pronoun_counts)
        self._has_singular_pronoun = not self.pronouns.isdisjoint(pronouns.SINGULAR)
        self._word_counts = Counter(word for first, last in spans for word in words[first : last + 1])
        self.mentions = [self._mention(span) for span in spans]
        self.name = self._best()

    def words_of(self, span: Span) -> list[str]:
        """The words of `span`."""
        return self.document.words[span.first : span.last + 1]

    def named_by(self, mention: ParsedMention) -> "NamedCluster":
        """The same entity, with another mention for its name."""
        entity = copy(self)
        entity.name, entity.bare_possessives = mention, self.bare_possessives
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
        phrase = self.words_of(self.name.core)
        if self._has_singular_pronoun and self.pronouns.isdisjoint(pronouns.PLURAL):
            return True
        if not COORDINATORS.isdisjoint(phrase):
            return False
        if self.name.kind is Kind.PROPER and phrase[0].lower() != "the" and self.pronouns.isdisjoint(pronouns.PLURAL):
            return True
        words = up_to_head(phrase)
        # A participle may follow the head: "people living abroad".
        nouns = (word for word, after in pairwise(words) if is_plural(word) and after.endswith(("ing", "ed")))
        head = next(nouns, words[-1])
        is_nation = head.endswith(("ese", "ish", "ench")) and is_capitalised(phrase[-1])
        is_counted = words[0] in _PLURAL_DETERMINERS or (words[0] in NUMBERS and words[0] != "one")
        is_adjective = head in ("rich", "poor", "young", "old", "elderly", "dead", "homeless", "lot", "majority")
        return not (is_plural(head) or is_nation or is_counted or is_adjective)

    @property
    def is_plural(self) -> bool:
        """Whether the name is surely plural. A proper name or a word like "physics" may only look it."""
        phrase = self.words_of(self.name.core)
        words = up_to_head(phrase)
        if self.name.kind is Kind.PROPER or words[-1] not in phrase:  # the head has a capital
            return False
        is_other = words[0] in ("a", "an", "this", "that", "one") or words[-1].endswith(_SINGULAR_ENDINGS)
        return is_plural(words[-1]) and words[-1].isalpha() and not is_other

    @cached_property
    def bare_possessives(self) -> set[str]:
        """The words that a mention makes possessive with an apostrophe alone, like "James'"."""
        words = self.document.words
        return {words[last - 1] for (first, last), _, _ in self.mentions if first < last and words[last] in ("'", "’")}

    @property
    def attached_marker(self) -> str:
        """A possessive marker that ends the name's last word, and is no part of the name."""
        marker = _ATTACHED_MARKER.search(self.document.words[self.name.core.last])
        is_possessive = marker and self.name.kind <= Kind.DESCRIPTION and not self._owns_nothing(self.name.core)
        return marker[0] if marker and is_possessive else ""

    def _mention(self, span: Span) -> ParsedMention:
        core = core_of(self.document.words, span, is_singular=self._has_singular_pronoun)
        kind = self._kind(core)
        ends_in_marker = core.last + 1 == span.last and self.document.words[span.last] in ("'s", "’s")
        if kind is Kind.PROPER and ends_in_marker and self._owns_nothing(span):
            core = Span(core.first, span.last)
        return ParsedMention(span, core, kind)

    def _owns_nothing(self, span: Span) -> bool:
        """In "McDonald's is closed" the marker is part of the name."""
        following = "".join(self.document.words[span.last + 1 : span.last + 2])
        is_followed_by_no_noun = following in _NEVER_OWNED or following in (".", ",", "")
        return is_followed_by_no_noun and self.pronouns.isdisjoint(pronouns.GENDERED)

    def _kind(self, core: Span) -> Kind:
        phrase = self.words_of(core)
        first = phrase[0]
        if len(phrase) == 1 and (pronouns.is_pronoun(first.replace("’", "'").split("'")[0]) or first in _CLITICS):
            return Kind.PRONOUN
        is_first_name = first in ("Will", "May")
        if not is_first_name and (all(map(_says_nothing, phrase)) or is_greeting(phrase)):
            return Kind.FUNCTION_WORDS
        is_clause = first.lower() in _CLAUSE_OPENERS and first != "US" and COORDINATORS.isdisjoint(phrase)
        if len(phrase) == 1 and self._is_verb(core.first):
            return Kind.EVENT
        is_common = len(phrase) == 1 and first.istitle() and first.lower() in self._word_counts  # elsewhere, no capital
        if looks_proper(phrase) and not is_common:
            return Kind.PROPER
        return Kind.EVENT if is_clause else Kind.DESCRIPTION

    def _is_verb(self, index: int) -> bool:
        """Whether a mention of one word is a verb, by the words on either side."""
        words = self.document.words
        word, following = [*words[index : index + 2], ""][:2]
        if not self.pronouns <= pronouns.NEUTER or self._word_counts[word] > 1:
            return False
        has_object = following in ARTICLES or following in ("it", "them", "him", "me", "us", "your", "his", "their")
        before = word_at(words, index - 1)
        if is_capitalised(word):
            return has_object and is_punctuation(before)  # an order: "Stir the soup"
        if before in MEDIAL_ADVERBS and index > 1:
            before = words[index - 2].lower()
        after_subject = before in pronouns.SUBJECTS - {"it"} or before in MODALS or before in _CLITICS
        is_inflected = is_past(word) or (is_plural(word) and bool(self.pronouns) and not word.endswith(("ics", "ews")))
        is_governed = before in ("to", "na", "do", "does", "did") or (before in AUXILIARIES and word.endswith("ing"))
        return has_object or after_subject or is_inflected or is_governed

    def _best(self) -> ParsedMention:
        best = min(self.mentions, key=self.rank)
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
                is_phrase = phrase[0].lower() in ONLY_VERBS | FUNCTION_WORDS or phrase[0].endswith("ing")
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
        return mention.kind, is_vague(phrase), is_long, not is_definite, first in DEMONSTRATIVES


def is_vague(phrase: Sequence[str]) -> bool:
    """Whether a description tells a reader no more than a pronoun does: "the one", "that thing"."""
    words = up_to_head(phrase)
    if len(phrase) == 1 and words[0] in ("people", "folks"):
        return True
    if any(len(word) > 1 and word.isupper() for word in phrase) or phrase[0] in ("Will", "May"):
        return False
    is_count = words[0] in NUMBERS or (words[0].isdigit() and len(words[0]) < 3)
    return all(word in _EMPTY or word in FUNCTION_WORDS or pronouns.is_pronoun(word) for word in words[is_count:])


def _says_nothing(word: str) -> bool:
    lowered = word.lower()
    if len(word) > 1 and word.isupper():
        return False  # "WHO", "US"
    return lowered in FUNCTION_WORDS or lowered in _OTHER_PRONOUNS or pronouns.is_pronoun(word) or is_punctuation(word)

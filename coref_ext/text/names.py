"""The best name for an entity: a proper name, else a description, else a pronoun."""

from enum import IntEnum
from typing import NamedTuple

from coref_ext.document import Cluster, Document, Span
from coref_ext.text import pronouns
from coref_ext.text.phrases import COORDINATORS, core_of, head_of, is_capitalised, looks_proper
from coref_ext.text.word_classes import (
    AUXILIARIES,
    DEMONSTRATIVES,
    FUNCTION_WORDS,
    MEDIAL_ADVERBS,
    MODALS,
    NUMBERS,
    is_past,
    is_plural,
    is_punctuation,
    word_set,
)

_CLITICS = word_set("'s 'm 're 've 'd 'll ’s ’m ’re ’ve ’d ’ll")
_LONGEST_FULL_NAME = 4


class Kind(IntEnum):
    """What a mention is, from the best name to the worst."""

    PROPER = 0
    DESCRIPTION = 1
    VERB = 2  # OntoNotes links "it" and "this" to the verb of an event
    FUNCTION_WORDS = 3  # "this", "who", "both of them"
    PRONOUN = 4


class Mention(NamedTuple):
    """A mention, the part of it that names the entity, and what kind of name that is."""

    span: Span
    core: Span
    kind: Kind


class Entity:
    """The mentions of a cluster, with the one that names it best."""

    def __init__(self, document: Document, cluster: Cluster) -> None:
        self.document = document
        spans = sorted(Span(*span) for span in cluster)
        words = document.words
        self.pronouns = {
            words[first].lower() for first, last in spans if first == last and pronouns.is_pronoun(words[first])
        }
        self._has_singular_pronoun = not self.pronouns.isdisjoint(pronouns.SINGULAR)
        self._lower_case = {word for first, last in spans for word in words[first : last + 1] if word.islower()}
        self.mentions = [self._mention(span) for span in spans]
        self.name = self._best()

    def words_of(self, span: Span) -> list[str]:
        """The words of `span`."""
        return self.document.words[span.first : span.last + 1]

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
        head = head_of(phrase).lower()
        return not (
            is_plural(head) or head in FUNCTION_WORDS or head in NUMBERS or head.endswith(("ese", "ish", "ench"))
        )

    def _mention(self, span: Span) -> Mention:
        core = core_of(self.document.words, span, is_singular=self._has_singular_pronoun)
        kind = self._kind(core)
        if kind is Kind.PROPER and core.last + 1 == span.last and self._marker_is_part_of_name(span):
            core = Span(core.first, span.last)
        return Mention(span, core, kind)

    def _marker_is_part_of_name(self, span: Span) -> bool:
        """In "McDonald's is closed" the marker has nothing to own."""
        marker, following = [*self.document.words[span.last : span.last + 2], ""][:2]
        owns_nothing = following in FUNCTION_WORDS - {"own", "many", "most", "only", "other"} or following in (
            ".",
            ",",
            "",
        )
        return marker in ("'s", "’s") and owns_nothing and self.pronouns.isdisjoint(pronouns.GENDERED)

    def _kind(self, core: Span) -> Kind:
        phrase = self.words_of(core)
        first = phrase[0]
        if len(phrase) == 1 and (pronouns.is_pronoun(first.replace("’", "'").split("'")[0]) or first in _CLITICS):
            return Kind.PRONOUN
        is_first_name = first in ("Will", "May")
        if not is_first_name and all(map(_says_nothing, phrase)):
            return Kind.FUNCTION_WORDS
        if looks_proper(phrase) and not self._is_common_noun(phrase):
            return Kind.PROPER
        return Kind.VERB if len(phrase) == 1 and self._is_verb(core.first) else Kind.DESCRIPTION

    def _is_common_noun(self, phrase: list[str]) -> bool:
        """Whether a word with a capital is written without one in another mention."""
        return len(phrase) == 1 and phrase[0].istitle() and phrase[0].lower() in self._lower_case

    def _is_verb(self, index: int) -> bool:
        words = self.document.words
        word = words[index]
        if is_capitalised(word) or not self.pronouns <= {"it", "its", "itself"}:
            return False
        if index and words[index - 1] in MEDIAL_ADVERBS:
            index -= 1
        before = words[index - 1].lower() if index else ""
        after_subject = before in pronouns.SUBJECTS or before in MODALS or before in _CLITICS
        return is_past(word) or after_subject or (before in AUXILIARIES and word.endswith("ing"))

    def _best(self) -> Mention:
        best = min(self.mentions, key=self._rank)
        if best.kind is not Kind.PROPER:
            return best
        # "Mara Lopez" says more than "Mara".
        short = set(self.words_of(best.core))
        for mention in self.mentions:
            phrase = self.words_of(mention.core)
            is_plain = all(word.istitle() for word in phrase) and len(phrase) <= _LONGEST_FULL_NAME
            if mention.kind is Kind.PROPER and is_plain and short < set(phrase) and phrase[0] != "The":
                return mention
        return best

    def _rank(self, mention: Mention) -> tuple[int, ...]:
        phrase = self.words_of(mention.core)
        first = phrase[0].lower()
        if mention.kind is Kind.PRONOUN:
            return mention.kind, first not in pronouns.SUBJECTS, pronouns.is_reflexive(first)
        is_long = len(phrase) > 6
        if mention.kind is Kind.PROPER:
            is_shouted = len(phrase[-1]) > 5 and phrase[-1].isupper()
            return mention.kind, is_long, is_shouted
        # "the one" and "that thing" say less than "a red door".
        head = head_of(phrase).lower()
        is_vague = head in NUMBERS or head in FUNCTION_WORDS or head in ("thing", "things", "guy", "guys")
        is_definite = first == "the" or first == "her" or first in pronouns.POSSESSIVES
        return mention.kind, is_vague, is_long, not is_definite, first in DEMONSTRATIVES


def _says_nothing(word: str) -> bool:
    lowered = word.lower()
    if len(word) > 1 and word.isupper():
        return False  # "WHO", "US"
    return lowered in FUNCTION_WORDS or lowered == "one" or pronouns.is_pronoun(word) or is_punctuation(word)


def name_of(document: Document, cluster: Cluster) -> str:
    """The best name among the mentions of `cluster`, as the text writes it, on one line."""
    return " ".join(document.text_of(Entity(document, cluster).name.core).split()) if cluster else ""

"""The spans that entities are built from: what kind each is, and its candidate antecedents."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.document import Span, spans_from
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.text.lang.en import lexicon, pronouns
from coref_ext.text.lang.en.clauses import Clauses
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.reporting import ReportingClauses
from coref_ext.text.quotations import nested_quotations, paragraph_starts

PERSONAL = frozenset({Gender.MALE, Gender.FEMALE})
_NEGLIGIBLE = 1e-3
_MOST_MODIFIERS = 8  # words before a mention's head


class Role(IntEnum):
    """Whether a mention is a phrase, or a form of "he", "she", "it" or "they"; of "I"; of "you"; or of "we"."""

    PHRASE = 0
    THIRD_PERSON = 1
    SPEAKER = 2
    LISTENER = 3
    SPEAKERS_GROUP = 4


_ROLES = {
    **dict.fromkeys(lexicon.PRONOUN_GENDERS, Role.THIRD_PERSON),
    **dict.fromkeys(pronouns.ONE_SPEAKER, Role.SPEAKER),
    **dict.fromkeys(lexicon.ADDRESSED, Role.LISTENER),
    **dict.fromkeys(pronouns.SPEAKERS_GROUP, Role.SPEAKERS_GROUP),
}


class MentionTable:
    """The model's spans, then those that rules add. A mention is an index into these lists."""

    def __init__(self, decoded: DecodedSpans) -> None:
        self.document = document = decoded.document
        self.clauses = Clauses(document)
        self._typed = decoded.typed
        self.may_add = document.mentions is None
        self.spans: list[Span] = []
        self.roles: list[Role] = []
        self.third_person: dict[int, Gender] = {}  # the gender of each form of "he", "she", "it" and "they"
        self.starting: dict[int, list[int]] = defaultdict(list)
        self._extend(spans_from(*decoded.spans.T.tolist()))
        self.probabilities: list[float] = decoded.mention_probabilities.tolist()
        self.antecedents: list[int] = decoded.links.antecedents.tolist()
        # Spans with one name at their head are one mention: the others hand their links to it.
        self.replaced: dict[int, int] = {}
        self.in_tree = {*np.flatnonzero(decoded.links.antecedents != ROOT).tolist(), *self.antecedents}

        # All the candidates in one list, and where each mention's start.
        _, candidates, masses = decoded.links
        kept = np.flatnonzero(masses > _NEGLIGIBLE)
        self._rows = np.searchsorted(kept, masses.shape[1] * np.arange(len(masses) + 1)).tolist()
        self._links = kept // masses.shape[1], candidates.take(kept), masses.take(kept)
        self._candidates, self._masses = self._links[1].tolist(), self._links[2].tolist()

        self.paragraphs = paragraph_starts(document)
        self.quotations = [one for one in nested_quotations(document, self.paragraphs) if not self._is_alias(one.span)]
        # For each word, its innermost quotation or -1, and its sentence.
        self.quotation_at = [-1] * len(document.words)
        for number, ((first, last), _, _) in enumerate(self.quotations):
            self.quotation_at[first : last + 1] = [number] * (last + 1 - first)
        self.sentence_at: list[int] = []
        for number, sentence in enumerate(document.sentences):
            self.sentence_at += [number] * len(sentence)
        self.reporting = ReportingClauses(self.clauses, self.paragraphs, self.quotation_at)
        # For each quotation, the word that the narration gives it to, if any.
        self.reporters = [self.reporting.speaker(quoted.span) for quoted in self.quotations]
        self._reporting_words = set(self.reporters)

    def _is_alias(self, quoted: Span) -> bool:
        """Whether the marks hold a name and no more: `known as "Red"`, or `Ann "Red" Hale`."""
        tags, (first, last) = self.clauses.tags, quoted
        is_name = all(tag in ("NNP", ".", ",") for tag in tags[first : last + 1])
        is_inside = tags[first - 2] == tags[last] == tags[last + 2] == "NNP"
        return is_name and (first in self.clauses.renamed or is_inside)

    def _extend(self, spans: list[Span]) -> None:
        lowered, words = self.clauses.words, self.document.words
        self.roles += [Role.PHRASE] * len(spans)
        for mention, (first, last) in enumerate(spans, len(self.spans)):
            self.starting[first].append(mention)
            if first == last and lowered[first] in _ROLES and words[first] not in pronouns.ACRONYMS:
                self.roles[mention] = _ROLES[lowered[first]]
                if lowered[first] in lexicon.PRONOUN_GENDERS:
                    self.third_person[mention] = lexicon.PRONOUN_GENDERS[lowered[first]]
        self.spans += spans

    def add(self, span: Span) -> int:
        """Adds a mention that the model's pruning dropped, and returns its index."""
        self._extend([span])
        self.probabilities.append(0.0)
        self.antecedents.append(ROOT)
        self._rows.append(self._rows[-1])
        return len(self.spans) - 1

    def find(self, span: Span) -> int | None:
        """The mention with exactly this span, if there is one."""
        return next((mention for mention in self.starting.get(span.first, ()) if self.spans[mention] == span), None)

    def starting_in(self, start: int, stop: int) -> list[int]:
        """The mentions whose first word is from `start` up to `stop`."""
        return [mention for index in range(start, stop) for mention in self.starting.get(index, ())]

    def best_at(self, index: int) -> int | None:
        """The likeliest mention that starts at a word. A possessive gives way to the phrase that it starts."""

        def rank(mention: int) -> tuple[bool, float]:
            return not self.clauses.is_possessive(self.spans[mention]), self.probabilities[mention]

        found = [self.replaced.get(mention, mention) for mention in self.starting.get(index, ())]
        return max(found, key=rank, default=None)

    def headed_by(self, word: int) -> int | None:
        """The likeliest mention whose head is this word, or is in one name with it."""
        syntax = self.clauses.syntax
        heads = {word, *syntax.dependents(word, "flat")}
        if syntax.relations[word] in ("compound", "flat", "nmod:desc"):
            heads.add(syntax.heads[word])
        near = [self.replaced.get(one, one) for one in self.starting_in(word - _MOST_MODIFIERS, word + 1)]
        found = [one for one in near if self.spans[one].last >= word and syntax.head_of(self.spans[one]) in heads]
        return max(found, key=self.probabilities.__getitem__, default=None)

    def candidates(self, mention: int) -> Iterator[tuple[int, float]]:
        """(antecedent, probability) for all but the negligible."""
        start, stop = self._rows[mention], self._rows[mention + 1]
        others = self._candidates[start:stop]
        return zip(map(self.replaced.get, others, others), self._masses[start:stop])  # noqa: B905 (`strict` is slow)

    def masses_within(self, entities: np.ndarray, wanted: np.ndarray) -> list[float]:
        """Each mention's mass on its `wanted` entity, where `entities` numbers those that the mentions are in."""
        mentions, others, masses = self._links
        entities = entities.copy()
        entities[list(self.replaced)] = entities[list(self.replaced.values())]
        return np.bincount(mentions, masses * (entities[others] == wanted[mentions]), len(self.spans)).tolist()

    def antecedent(self, mention: int) -> int:
        """The antecedent that the model chose, or ROOT."""
        chosen = self.antecedents[mention]
        return self.replaced.get(chosen, chosen)

    def is_quoted(self, name: Span) -> bool:
        """Whether the narration gives a quotation to this name."""
        return not self._reporting_words.isdisjoint(range(name.first, name.last + 1))

    def depth(self, mention: int) -> int:
        """How many quotations a mention is inside."""
        number = self.quotation_at[self.spans[mention].first]
        return 0 if number < 0 else self.quotations[number].depth

    def sentence(self, mention: int) -> int:
        """The index of the mention's sentence."""
        return self.sentence_at[self.spans[mention].first]

    def gender(self, mention: int) -> Gender | None:
        """The gender that the mention's own words show."""
        if (role := self.roles[mention]) is Role.PHRASE:
            return self.clauses.gender_of(self.spans[mention])
        return Gender.PLURAL if role is Role.SPEAKERS_GROUP else self.third_person.get(mention)

    def type_of(self, spans: list[Span]) -> str | None:
        """The entity type that the model gives these spans together. None, if it has learned no types."""
        return None if self._typed is None else self._typed.type_of(spans)

    def is_he_or_she(self, mention: int) -> bool:
        """Whether the mention is a form of "he" or "she"."""
        return self.third_person.get(mention) in PERSONAL

    def is_they(self, mention: int) -> bool:
        """Whether the mention is a form of "they"."""
        return mention in self.third_person and self.third_person[mention] is Gender.PLURAL

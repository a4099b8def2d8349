"""Which noun phrases a name can replace without deleting a fact.

"The company" only points to its entity. "The Swedish company" and "the company that sued" say something of their own.
"""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise

from coref_ext.document import Document, Span
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.referents import Candidate, Referent
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.lexicon import LEGAL_FORMS, PARENTS_TITLES, TITLES
from coref_ext.text.lang.en.mentions import Kind
from coref_ext.text.lang.en.word_classes import (
    ARTICLES,
    COORDINATORS,
    DEMONSTRATIVES,
    POSSESSIVE_MARKERS,
    PREPOSITIONS,
    is_plural,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.names import as_read
from coref_ext.text.syntax import SUBJECTS, Syntax
from coref_ext.text.words import find_words, word_at

_DEFINITE = DEMONSTRATIVES | {"the"}
_SAYS_NOTHING = ARTICLES | DEMONSTRATIVES | POSSESSIVE_MARKERS | LEGAL_FORMS | PARENTS_TITLES.keys() | {"ms", "miss"}
_OPENING_QUOTES, _CLOSING_QUOTES = word_set("\" “ ‘ ' ``"), word_set("\" ” ’ ' ''")
# The relations in which a phrase refers. In others it may be a role, a title, a gloss or a form of address.
_ARGUMENTS = (*SUBJECTS, "obj", "iobj", "obl", "obl:agent", "nmod", "nmod:poss")
# The dependents that a name takes as well as a noun does.
_NEUTRAL = ("case", "cc", "cc:preconj", "conj", "punct", "advmod", "mark")


class NounPhrases:
    """Compares the noun phrases of one document with their entities' names."""

    def __init__(self, document: Document, candidates: list[Candidate]) -> None:
        self.document, self.words, self.syntax = document, document.words, Syntax.of(document)
        self._entity_at = {self.syntax.head_of(one.mention.core): one.referent.key for one in candidates}
        # Where each wording is first used.
        self._first_use = {self._wording(core): core.first for (_, core, _), _, _ in reversed(candidates)}

    def gains_by_name(self, candidate: Candidate, options: RewriteOptions) -> bool:
        """Whether the options ask for this description or proper name, and its entity's name says all that it does."""
        (span, core, kind), referent, _ = candidate
        head = self.syntax.head_of(core)
        name = referent.fixed_name or as_read(self.document, referent.span or core)
        phrase = as_read(self.document, core)
        if phrase.lower() == name.lower() or not self._refers(span, core, head):
            return False
        own, named = _content(phrase), _content(name)
        if self._word(core.last) in POSSESSIVE_MARKERS or _is_one_part(self._word(core.last), name):
            return False
        if not (named - own).isdisjoint(self._neighbours(span)):
            return False  # "[Washington], D.C."
        if self.syntax.relations[head] == "compound":
            # "The [Rath] children" are a family's, and "[U.S.] citizens" are not "the United States citizens".
            gains_article = name.lower().startswith("the ") and self._word(core.first - 1) != "the"
            if referent.is_person or gains_article:
                return False
        is_proper = referent.span is None or referent.entity.name.kind is Kind.PROPER
        if is_proper and not named <= own and self._only_points(core, head, named):
            # "The Court" that was there before "the Montana Supreme Court" is a name of its own, and another court.
            is_earlier = referent.span is not None and self._first_use[self._wording(core)] < referent.span.first
            return not (kind is Kind.PROPER and is_earlier) and self._agrees(head, referent)
        if not options.all_mentions:
            return False
        if kind is Kind.PROPER:
            is_respelt = referent.span is not None and self._wording(core) == self._wording(referent.span)
            # A surname that comes before the full name is often a relative's.
            is_later = referent.span is None or referent.span.first < core.first
            is_short = is_later and self._is_short_for(phrase, name, referent)
            return is_proper and (is_respelt or is_short or _is_acronym(phrase, name))
        is_definite = self._word(core.first) in _DEFINITE
        is_fuller = own < named and named.isdisjoint(pronouns.SPEAKER)  # whose "my job" is, depends on the place
        return is_definite and is_fuller and not self._is_modified(core, head)

    def _is_short_for(self, phrase: str, name: str, referent: Referent) -> bool:
        """Whether part of a name means the whole: "Vassar" for "Vassar College", or a surname that nobody shares."""
        own, whole = _content_words(phrase), _content_words(name)
        is_version = any(word[0].isdigit() for word in whole[len(own) :])  # "Python" is not "Python 2"
        is_pair = referent.is_person and not COORDINATORS.isdisjoint(name.split())
        if is_version or is_pair or not Counter(own) < Counter(whole):
            return False
        has_surname = referent.span is not None and self.syntax.dependents(self.syntax.head_of(referent.span), "flat")
        if not (referent.is_person or (has_surname and not self.syntax.is_guessed)):  # in a guess, all names are flat
            return whole[: len(own)] == own  # "Australia" is not "Western Australia"
        return len(own) != 1 or self._first_names.get(own[0], set()) <= set(whole)

    @cached_property
    def _first_names(self) -> dict[str, set[str]]:
        """For each later word of a name, the words that stand before it somewhere, less any titles."""
        found = defaultdict[str, set[str]](set)
        for index, relation in enumerate(self.syntax.relations):
            if relation == "flat" and index and self.syntax.tags[index - 1] == "NNP":
                found[self._word(index)] |= _content(self.words[index - 1]) - TITLES
        return found

    def _neighbours(self, span: Span) -> set[str]:
        """The word on each side of the span, past any comma or article, as `_content` has them."""
        after = span.last + 1 + (self._word(span.last + 1) in (",", *ARTICLES))
        return _content(f"{self._word(span.first - 1)} {self._word(after)}") - PREPOSITIONS - COORDINATORS

    def _word(self, index: int) -> str:
        return word_at(self.words, index)

    def _wording(self, core: Span) -> tuple[str, ...]:
        return tuple(map(self._word, range(core.first, core.last + 1)))

    def _refers(self, span: Span, core: Span, head: int) -> bool:
        """Whether the phrase is used to refer. In "Mara is the pilot" or "known as Lopez", its own words matter."""
        syntax = self.syntax
        first = head
        while syntax.relations[first] == "conj" and syntax.heads[first] >= 0:
            first = syntax.heads[first]
        relation, above = syntax.relations[first], syntax.heads[first]
        if relation == "compound":  # "the [IQA] website", but not "the [Lopez] Foundation"
            if above < 0 or not self.words[above].islower() or syntax.tags[head] != "NNP":
                return False
        elif relation not in _ARGUMENTS and not (syntax.is_guessed and relation == "dep"):
            return False
        if self._is_quoted(span) or self._is_quoted(Span(head, head)) or self._word(core.first - 1) in ("as", "("):
            return False
        if "[" in self.words[core.first : core.last + 1]:
            return False  # an editor's: "the [Act]"
        if syntax.dependents(head, "appos", "cop", *SUBJECTS):
            return False
        is_equated = relation in SUBJECTS and syntax.dependents(above, "cop") and not syntax.dependents(above, "case")
        return not (is_equated and self._entity_at.get(above, above) == self._entity_at.get(head))

    def _is_quoted(self, span: Span) -> bool:
        return self._word(span.first - 1) in _OPENING_QUOTES and self._word(span.last + 1) in _CLOSING_QUOTES

    def _only_points(self, core: Span, head: int, named: set[str]) -> bool:
        """Whether the phrase is a definite noun whose other words are all in the name, or a defined term."""
        if self._is_modified(core, head):
            return False
        if core.first == core.last:
            return self.words[head] in self._defined_terms
        others = " ".join(self.words[index] for index in range(core.first, core.last + 1) if index != head)
        is_noun = self.syntax.tags[head].startswith("NN") and self.words[head].isalpha()
        is_acronym = self.words[head].isupper()
        return self._word(core.first) in _DEFINITE and is_noun and not is_acronym and _content(others) <= named

    def _is_modified(self, core: Span, head: int) -> bool:
        """Whether words outside the core say which one is meant. A clause that is set off by a comma does not."""
        syntax = self.syntax
        outside = (one for one in syntax.dependents(head) if not core.first <= one <= core.last)
        modifiers = [one for one in outside if syntax.relations[one] not in _NEUTRAL]
        if modifiers and min(modifiers) < core.first:
            return True
        is_followed = syntax.tags[core.last + 1 : core.last + 2] in (["WDT"], ["WP"], ["WP$"])
        following = self._word(core.last + 1)
        return following != "," and (bool(modifiers) or is_followed or following == "of")

    def _agrees(self, head: int, referent: Referent) -> bool:
        """Whether the name can have the noun's verb. A plural often means parts: "the players", "the States"."""
        if self.syntax.tags[head] in ("NNS", "NNPS") or is_plural(self._word(head)):
            return self.syntax.relations[head] not in SUBJECTS and self.words[head] in self._defined_terms
        return referent.is_singular or self.syntax.relations[head] not in SUBJECTS

    @cached_property
    def _defined_terms(self) -> set[str]:
        """The words that a contract defines as in: Acme Inc. ("Seller")."""
        quoted = (index for index in range(len(self.words)) if self._is_quoted(Span(index, index)))
        return {self.words[one] for one in quoted if self.words[one].istitle() and self._word(one + 2) == ")"}


def _content(phrase: str) -> set[str]:
    return set(_content_words(phrase))


def _content_words(phrase: str) -> list[str]:
    """The words that say something, in lower case."""
    words = (phrase[start:end].lower().rstrip(".") for start, end in find_words(phrase, None))
    return [word for word in words if not is_punctuation(word) and word not in _SAYS_NOTHING]


def _is_one_part(word: str, name: str) -> bool:
    """Whether the word ends only an owner or a member in the name: "the [Department]'s Checklist", "[Ann] and Tom"."""
    words = [name[start:end].lower() for start, end in find_words(name, None)]
    return any(one == word and after in POSSESSIVE_MARKERS | COORDINATORS for one, after in pairwise(words[:-1]))


def _is_acronym(phrase: str, name: str) -> bool:
    """Whether the phrase is like "the WHO" for "the World Health Organization"."""
    letters = phrase.removeprefix("the ").removeprefix("The ").replace(".", "")
    initials = "".join(word[0] for word in name.removeprefix("The ").split() if word[0].isupper() or word.isdigit())
    return len(letters) > 1 and letters == initials

"""The mentions that a name can take the place of, with no harm to the sentence."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

from coref_ext.document import Document, Span
from coref_ext.rewriting.noun_phrases import NounPhrases
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.referents import Candidate, Referent, fits
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.idioms import is_idiom
from coref_ext.text.lang.en.mentions import Kind
from coref_ext.text.lang.en.spelling import Spelling
from coref_ext.text.lang.en.word_classes import COPULAS, DEMONSTRATIVES
from coref_ext.text.syntax import SUBJECTS, Syntax
from coref_ext.text.words import word_at

_EQUATING = COPULAS | {",", "("}  # between two mentions, these say that they are one
_OBJECTS = ("obj", "iobj", "obl")
_OTHER_CLAUSES = ("conj", "parataxis", "advcl", "nsubj:outer")


class Targets:
    """Chooses which of a document's candidates to replace."""

    def __init__(self, document: Document, candidates: dict[Span, Candidate]) -> None:
        self.document, self.words, self.syntax = document, document.words, Syntax.of(document)
        self.spelling, self._word = Spelling(document), partial(word_at, document.words)
        self.candidates = sorted(candidates.values(), key=lambda one: (one.mention.core.first, -one.mention.core.last))
        self._pronouns = {one.mention.core.first: one for one in self.candidates if one.mention.kind is Kind.PRONOUN}
        nouns = [(one.referent.number, one.mention.span) for one in self.candidates if _is_noun(one)]
        self._noun_starts = {(number, span.first) for number, span in nouns}
        self._noun_ends = {(number, span.last): span.first for number, span in nouns}
        self._by_head = {(one.referent.key, self.syntax.head_of(one.mention.core)): one for one in self.candidates}

    def chosen(self, options: RewriteOptions) -> Iterator[Candidate]:
        """The mentions that the options ask for, in order, the outer before the inner."""
        covered_up_to: dict[int | None, int] = defaultdict(lambda: -1)
        for candidate in self.candidates:
            (span, core, kind), referent, _ = candidate
            # A mention inside another of its own entity: "the red [door]", "the woman with [her] dog".
            is_inside = core.first <= covered_up_to[referent.number]
            if _is_noun(candidate):
                covered_up_to[referent.number] = max(covered_up_to[referent.number], core.last)
            is_respelt = referent.fixed_name and core == referent.span
            if (name := referent.span) and core.first <= name.last and name.first <= core.last and not is_respelt:
                continue
            # "She is Mara" and "Mara, a doctor" would say nothing with the name on both sides.
            link = self._word(span.last + 1)
            introduces = (referent.number, span.last + 2) in self._noun_starts and link in _EQUATING
            if kind is Kind.PRONOUN:
                is_wanted = options.speaker_pronouns or self._word(core.first) not in pronouns.SPEAKER
                is_wanted = is_wanted and not (introduces and link != ",")
                if is_wanted and self._is_replaceable(candidate) and not self._is_in_own_clause(candidate):
                    yield candidate
            elif options.wants_nouns and not is_inside and not introduces and self._says_less(candidate, options):
                yield candidate

    def pronoun_at(self, index: int) -> Candidate | None:
        """The pronoun at a word, if it has a name. Some are replaced only where they stand inside another name."""
        candidate = self._pronouns.get(index)
        return candidate if candidate and self._is_replaceable(candidate) else None

    def follows_own_verb(self, pronoun: int, referent: Referent) -> bool:
        """Whether the word before the pronoun is a verb with the same entity for its subject."""
        return any((referent.key, one) in self._by_head for one in self.syntax.dependents(pronoun - 1, "nsubj"))

    def _may_be_in_own_clause(self, candidate: Candidate) -> bool:
        """For a guess, which misses many verbs: whether no subject stands between the entity and its "with him"."""
        syntax, pronoun, referent = self.syntax, candidate.mention.core.first, candidate.referent
        if self._word(pronoun) in pronouns.BARE_THINGS and (referent.number, pronoun - 1) in self._noun_ends:
            return syntax.relations[pronoun - 1] not in _OBJECTS and bool(syntax.dependents(pronoun - 1, "case"))
        if not syntax.dependents(pronoun, "case") or self._word(pronoun) in pronouns.POSSESSIVES | pronouns.SPEAKER:
            return False
        start, _ = self.spelling.sentence_of(pronoun)
        for word in range(pronoun - 1, start - 1, -1):
            if (referent.key, word) in self._by_head and syntax.relations[word] != "nmod:poss":
                return True
            if syntax.relations[word] in SUBJECTS:
                break
        return False

    def _is_in_own_clause(self, candidate: Candidate) -> bool:
        """Whether the pronoun's clause has its entity already. Then a name reads badly, or else the link is wrong."""
        syntax, pronoun, key = self.syntax, candidate.mention.core.first, candidate.referent.key
        relation, predicate = syntax.relations[pronoun], syntax.heads[pronoun]
        if syntax.is_guessed and self._may_be_in_own_clause(candidate):
            return True
        if relation in _OBJECTS and self._word(pronoun) not in pronouns.POSSESSIVES | pronouns.SPEAKER:
            # "Dalia brings with her ten years of work", "clone gyp underneath it"
            others = [_subject_over(syntax, pronoun), *syntax.dependents(predicate, *_OBJECTS)]
            return any((key, other) in self._by_head for other in others if other != pronoun)
        if relation in SUBJECTS and self._word(pronoun) in pronouns.BARE_THINGS:
            # "It is the way to test Undici", "in Node it has one"
            phrases = (
                word for word in _clause_of(syntax, predicate) if word > pronoun or syntax.dependents(word, "case")
            )
            return any(_is_noun(self._by_head[key, word]) for word in phrases if (key, word) in self._by_head)
        return False

    def _says_less(self, candidate: Candidate, options: RewriteOptions) -> bool:
        """Whether a mention that is no pronoun would gain by its entity's name, and lose nothing."""
        (span, core, _), referent, _ = candidate
        if (referent.number, span.first - 2) in self._noun_ends and self._word(span.first - 1) in _EQUATING:
            return False
        if _is_noun(candidate):
            return self._noun_phrases.gains_by_name(candidate, options)
        syntax, word = self.syntax, core.first
        is_demonstrative = word == core.last and self._word(word) in DEMONSTRATIVES
        # In "do that", "half of those" and "that is why", it seldom means just what a noun phrase does.
        is_subject = syntax.relations[word] in SUBJECTS and not syntax.dependents(syntax.heads[word], "cop")
        is_relative = (referent.number, word - 1) in self._noun_ends
        return options.all_mentions and is_demonstrative and is_subject and not is_relative

    @cached_property
    def _noun_phrases(self) -> NounPhrases:
        return NounPhrases(self.document, self.candidates)

    def _is_replaceable(self, candidate: Candidate) -> bool:
        index = candidate.mention.core.first
        word = self.words[index]
        if not pronouns.is_pronoun(word) or pronouns.is_reflexive(word) or not fits(word.lower(), candidate.referent):
            return False
        is_glued = self.spelling.is_glued
        for link in (index - 1, index + 1):
            if self._word(link) in ("-", "/") and is_glued(link) and is_glued(link + 1):
                return False  # "she-wolf"
        return not is_idiom(self.syntax, index)


def _subject_over(syntax: Syntax, pronoun: int) -> int | None:
    """The subject of an object's verb, which may be shared: "[Ann] came and sat", "Ann told [Tom] to sit"."""
    predicate = syntax.heads[pronoun]
    while (subject := syntax.dependent(predicate, *SUBJECTS)) is None:
        relation, above = syntax.relations[predicate], syntax.heads[predicate]
        if relation == "xcomp" and (doer := syntax.dependent(above, "iobj", "obj")) is not None:
            return doer
        # "Ann left, taking it with her", but not "Ann fell, leaving her lame", where the fall does so.
        is_participial = (relation, syntax.tags[predicate], syntax.relations[pronoun]) == ("advcl", "VBG", "obl")
        if relation not in ("conj", "xcomp") and not is_participial:
            break
        predicate = above
    return subject


def _clause_of(syntax: Syntax, predicate: int) -> list[int]:
    """The predicate and the words under it, less those of other clauses."""
    words = [predicate]
    for word in words:
        inner = (one for one in syntax.dependents(word) if syntax.relations[one] not in _OTHER_CLAUSES)
        words += [one for one in inner if not syntax.dependents(one, *SUBJECTS)]
    return words


def _is_noun(candidate: Candidate) -> bool:
    return candidate.mention.kind <= Kind.DESCRIPTION

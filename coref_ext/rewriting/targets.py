"""The mentions that a name can take the place of, with no harm to the sentence."""

from collections import defaultdict
from collections.abc import Iterator

from coref_ext.document import Document, Span
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.referents import Reading, fits
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.idioms import is_idiom
from coref_ext.text.lang.en.spelling import Spelling
from coref_ext.text.lang.en.word_classes import CONJUNCTIONS, DEMONSTRATIVES, PREPOSITIONS, RELATIVES, is_punctuation
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.names import Kind, as_read

_LINKS = word_set(", ( is was are were am 's 'm 're ’s ’m ’re")
_CLAUSE_EDGES = CONJUNCTIONS | RELATIVES | word_set("that as after before since until till than like")
_AROUND = 12  # words


class Targets:
    def __init__(self, document: Document, readings: dict[Span, Reading]) -> None:
        self.document, self.words = document, document.words
        self.spelling = Spelling(document)
        self.readings = sorted(readings.values(), key=lambda one: (one.mention.core.first, -one.mention.core.last))
        # The pronouns that have a name. Some are replaced only where they stand inside another name.
        self.pronouns = {
            reading.mention.core: reading
            for reading in self.readings
            if reading.mention.kind is Kind.PRONOUN and self._is_replaceable(reading)
        }
        nouns = [(one.referent.number, one.mention.span) for one in self.readings if _is_noun(one)]
        self._noun_starts = {(number, span.first) for number, span in nouns}
        self._noun_ends = {(number, span.last): span.first for number, span in nouns}

    def chosen(self, options: RewriteOptions) -> Iterator[Reading]:
        """The mentions that the options ask for, in order, the outer before the inner."""
        covered_up_to: dict[int | None, int] = defaultdict(lambda: -1)
        for reading in self.readings:
            (span, core, kind), referent, _ = reading
            # A mention inside another of its own entity: "the red [door]", "the woman with [her] dog".
            is_inside = core.first <= covered_up_to[referent.number]
            if _is_noun(reading):
                covered_up_to[referent.number] = max(covered_up_to[referent.number], core.last)
            if (name := referent.span) and core.first <= name.last and name.first <= core.last:
                continue
            # "She is Mara" and "Mara, a doctor" would say nothing with the name on both sides.
            link = self._word(span.last + 1)
            introduces = (referent.number, span.last + 2) in self._noun_starts and link in _LINKS
            if kind is Kind.PRONOUN:
                is_wanted = options.speaker_pronouns or self._word(core.first) not in pronouns.SPEAKER
                is_needless = (introduces and link != ",") or self._shares_clause_with_noun(reading)
                if core in self.pronouns and is_wanted and not is_needless:
                    yield reading
            elif options.all_mentions and not is_inside and not introduces and self._says_less(reading):
                yield reading

    def _word(self, index: int) -> str:
        return self.words[index].lower() if 0 <= index < len(self.words) else ""

    def _shares_clause_with_noun(self, reading: Reading) -> bool:
        """Whether grammar rules the link out: "It is the way to test Undici", "clone gyp underneath it"."""
        index, number = reading.mention.core.first, reading.referent.number
        pronoun, before = self._word(index), self._word(index - 1)
        if pronoun not in ("it", "they", "them"):
            return False
        if before in PREPOSITIONS - _CLAUSE_EDGES and (number, index - 2) in self._noun_ends:
            return True
        if (first := self._noun_ends.get((number, index - 1))) is not None:
            return self._word(first - 1) in ("in", "on", "for", "with")  # "in Node.js it includes"
        start, stop = self.spelling.sentence_of(index)
        if index == start:
            for later in range(index + 1, min(stop, index + _AROUND)):
                if (number, later) in self._noun_starts:
                    return True
                if self._word(later) in _CLAUSE_EDGES or is_punctuation(self.words[later]):
                    break
        return False

    def _says_less(self, reading: Reading) -> bool:
        """Whether a mention that is no pronoun would gain by its entity's name."""
        (span, core, _), referent, _ = reading
        phrase = as_read(self.document, core).lower()
        name = as_read(self.document, referent.entity.name.core) if referent.span else referent.given or ""
        explains = (referent.number, span.first - 2) in self._noun_ends and self._word(span.first - 1) in _LINKS
        is_demonstrative = phrase in DEMONSTRATIVES and (referent.number, core.first - 1) not in self._noun_ends
        return phrase != name.lower() and not explains and (_is_noun(reading) or is_demonstrative)

    def _is_replaceable(self, reading: Reading) -> bool:
        index = reading.mention.core.first
        word = self.words[index]
        if not pronouns.is_pronoun(word) or pronouns.is_reflexive(word) or not fits(word.lower(), reading.referent):
            return False
        is_glued = self.spelling.is_glued
        for link in (index - 1, index + 1):
            if self._word(link) in ("-", "/") and is_glued(link) and is_glued(link + 1):
                return False  # "she-wolf"
        start, stop = self.spelling.sentence_of(index)
        left = max(start, index - _AROUND)
        return not is_idiom(self.words[left : min(stop, index + _AROUND)], index - left)


def _is_noun(reading: Reading) -> bool:
    return reading.mention.kind <= Kind.DESCRIPTION

"""The text with each pronoun replaced by its entity's name, and all else as it was."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from coref_ext.document import Cluster, Document, Span
from coref_ext.entities.grouping import Grouping
from coref_ext.rewriting.edits import Edit, Patch, Rewritten, patched
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.text import pronouns
from coref_ext.text.agreement import singular_of, singular_verbs, spelt_out
from coref_ext.text.her import is_possessive_her
from coref_ext.text.names import Entity, Kind, Mention
from coref_ext.text.phrases import POSSESSIVE_MARKERS
from coref_ext.text.spelling import Spelling, with_capital
from coref_ext.text.tokenize import with_sentences
from coref_ext.text.word_classes import ARTICLES, AUXILIARIES, DEMONSTRATIVES, word_set

# Past these a name is no help to a reader: its words, and names inside names ("Omar's sister's dog").
_LONGEST_NAME = 20
_DEEPEST_NESTING = 4
_LINKS = word_set(", ( is was are were am 's 'm 're ’s ’m ’re")
_LINE_BREAK = re.compile(r"\s*[\n\r\u2028\u2029]\s*")


def rewritten(document: Document, grouping: Grouping, options: RewriteOptions) -> Rewritten:
    """The edits to `document.as_text`."""
    rewriter = _Rewriter(with_sentences(document), grouping.clusters, options.all_mentions, options.speaker_pronouns)
    return Rewritten(rewriter.source, rewriter.edits())


class _Rewriter:
    def __init__(
        self, document: Document, clusters: Sequence[Cluster], all_mentions: bool, speaker_pronouns: bool
    ) -> None:
        self.document = document
        self.words = document.words
        self.source, self.offsets = document.as_text
        self.all_mentions = all_mentions
        self.speaker_pronouns = speaker_pronouns
        self.spelling = Spelling(document)
        entities = self.numbers = {Entity(document, cluster): n for n, cluster in enumerate(clusters) if cluster}
        self.entities = [
            entity
            for entity in entities
            if entity.name.kind <= Kind.DESCRIPTION and len(entity.words_of(entity.name.core)) <= _LONGEST_NAME
        ]
        self.entity_of_pronoun = {
            mention.core.first: entity
            for entity in self.entities
            for mention in entity.mentions
            if mention.kind is Kind.PRONOUN and self._is_replaceable_pronoun(mention.core.first)
        }
        self.names: dict[tuple[Entity, bool, int], str | None] = {}

    def edits(self) -> list[Edit]:
        edits: list[Edit] = []
        replaced_up_to = -1
        targets = [(mention, entity) for entity in self.entities for mention in self._targets(entity)]
        for mention, entity in sorted(targets, key=lambda pair: (pair[0].core.first, -pair[0].core.last)):
            if mention.core.first <= replaced_up_to:
                continue
            voices_differ = self._voices[mention.core.first] != self._voices[entity.name.core.first]
            name = self._name(entity, voices_differ, _DEEPEST_NESTING)
            if name is not None:
                edits += [Edit(*patch, self.numbers[entity], 1.0) for patch in self._edits(mention, entity, name)]
                replaced_up_to = mention.core.last
        kept: list[Edit] = []
        for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if not kept or kept[-1].end <= edit.start:
                kept.append(edit)
        return kept

    def _word(self, index: int) -> str:
        return self.words[index].lower() if 0 <= index < len(self.words) else ""

    def _is_glued(self, index: int) -> bool:
        """Whether no space stands before the word at `index`."""
        return 0 < index < len(self.words) and self.offsets[index - 1][1] == self.offsets[index][0]

    @cached_property
    def _voices(self) -> list[tuple[str | None, bool]]:
        """For each word, who says it and whether it is quoted: what "my" and "your" depend on."""
        voices, quoted = [], False
        for word, speaker in zip(self.words, self.document.speakers or [None] * len(self.words), strict=True):
            quoted = not quoted if word == '"' else word in ("“", "``") or (quoted and word not in ("”", "''"))
            voices.append((speaker, quoted))
        return voices

    def _is_replaceable_pronoun(self, index: int) -> bool:
        word, before, after = self.words[index], self._word(index - 1), self._word(index + 1)
        if not pronouns.is_pronoun(word) or pronouns.is_reflexive(word):
            return False
        for step in (-1, 1):
            link, other = self._word(index + step), self._word(index + 2 * step)
            is_joined = self._is_glued(index + max(step, 0)) and self._is_glued(index + step + max(step, 0))
            is_either = {word.lower(), other} in ({"he", "she"}, {"him", "her"}, {"his", "her"}, {"his", "hers"})
            if (link in ("-", "/") and is_joined) or (link in ("or", "/") and is_either):
                return False  # "she-wolf", "he or she"
        auxiliary = index - (2 if before in ("n't", "n’t") else 1)
        is_tag = after == "?" and self._word(auxiliary) in AUXILIARIES and self._word(auxiliary - 1) == ","
        is_filler = (word.lower(), after, self._word(index + 2)) in (("you", "know", ","), ("i", "mean", ","))
        return not (is_tag or is_filler or (word.lower(), before) == ("you", "thank"))

    def _targets(self, entity: Entity) -> Iterator[Mention]:
        name = entity.name.core
        name_words = [word.lower() for word in entity.words_of(name)]
        nouns = [mention.span for mention in entity.mentions if mention.kind <= Kind.DESCRIPTION]
        firsts, lasts = {span.first for span in nouns}, {span.last for span in nouns}
        covered_up_to = -1
        for mention in sorted(entity.mentions, key=lambda mention: (mention.core.first, -mention.core.last)):
            first, last = mention.core
            # A mention inside another of its own entity: "the red [door]", "the woman with [her] dog".
            is_inside = first <= covered_up_to or (first <= name.last and name.first <= last)
            if mention.kind <= Kind.DESCRIPTION:
                covered_up_to = max(covered_up_to, last)
            # "She is Mara" and "Mara, a doctor" would say nothing with the name on both sides.
            link = self._word(mention.span.last + 1)
            introduces = mention.span.last + 2 in firsts and link in _LINKS
            if mention.kind is Kind.PRONOUN:
                is_wanted = self.speaker_pronouns or self._word(first) not in pronouns.SPEAKER
                is_inside = name.contains(mention.core)
                if first in self.entity_of_pronoun and is_wanted and not is_inside and not (introduces and link != ","):
                    yield mention
            elif self.all_mentions and not is_inside and not introduces:
                phrase = [word.lower() for word in entity.words_of(mention.core)]
                explains = mention.span.first - 2 in lasts and self._word(mention.span.first - 1) in _LINKS
                is_demonstrative = len(phrase) == 1 and phrase[0] in DEMONSTRATIVES and first - 1 not in lasts
                if phrase != name_words and not explains and (mention.kind <= Kind.DESCRIPTION or is_demonstrative):
                    yield mention

    def _name(self, entity: Entity, voices_differ: bool, depth: int) -> str | None:
        """The name as it stands inside a sentence, its own pronouns replaced. None where that cannot be done."""
        key = entity, voices_differ, depth
        if key not in self.names:
            self.names[key] = self._write_name(entity, voices_differ, depth) if depth else None
        return self.names[key]

    def _write_name(self, entity: Entity, voices_differ: bool, depth: int) -> str | None:
        core = entity.name.core
        edits: list[Patch] = []
        for index in range(core.first, core.last + 1):
            is_speaker = self._word(index) in pronouns.SPEAKER and pronouns.is_pronoun(self.words[index])
            inner = self.entity_of_pronoun.get(index)
            if inner is None or inner is entity:
                if is_speaker and voices_differ:
                    return None  # "my sister" is someone else in another's mouth
            elif not is_speaker or voices_differ or self.speaker_pronouns:
                differ = voices_differ or self._voices[index] != self._voices[inner.name.core.first]
                name = self._name(inner, differ, depth - 1)
                if name is None:
                    return None
                edits += self._pronoun_edits(index, inner, name)
        start, end = entity.name_characters
        if self.spelling.has_capital_by_position(entity):
            edits.append(Patch(start, start + 1, self.source[start].lower()))
        return _LINE_BREAK.sub(" ", patched(self.source, start, end, edits))

    def _edits(self, mention: Mention, entity: Entity, name: str) -> Iterator[Patch]:
        first, last = mention.core
        word = self.words[first]
        if mention.kind is Kind.PRONOUN and word != "I":
            if len(word) > 1 and word.isupper():
                yield from (edit._replace(text=edit.text.upper()) for edit in self._pronoun_edits(first, entity, name))
                return
            name = with_capital(name) if word[0].isupper() else name
        elif self.spelling.opens_sentence(first) and (not word.islower() or first in self.spelling.sentence_starts):
            name = with_capital(name)
        if mention.kind is Kind.PRONOUN:
            yield from self._pronoun_edits(first, entity, name)
            return
        if self._word(first - 1) in ARTICLES and name.lower().startswith("the "):
            name = name[4:]  # "the [IQA] website"
        marker = self._word(last + 1)
        is_marked = mention.span.last == last + 1 or (mention.kind <= Kind.DESCRIPTION and len(marker) == 2)
        if marker in POSSESSIVE_MARKERS and is_marked:
            last, name = last + 1, self.spelling.possessive(name, entity)
        elif self._word(last).endswith(("'s", "’s")) and self._word(last + 1).isalpha() and last == first:
            name = self.spelling.possessive(name, entity)  # the marker was not split from its word
        yield Patch(*self.document.characters(Span(first, last)), name)

    def _pronoun_edits(self, index: int, entity: Entity, name: str) -> Iterator[Patch]:
        """The name in the pronoun's case, and the verb made to fit."""
        pronoun = self._word(index)
        start, end = self.offsets[index]
        bounds = self.document.sentence_bounds
        following = bisect_left(bounds, index + 1)
        left, right = max(bounds[following - 1], index - 4), min(bounds[following], index + 8)
        context, position = self.words[left:right], index - left
        if pronoun in pronouns.POSSESSIVES or (pronoun == "her" and is_possessive_her(context, position)):
            yield Patch(start, end, self.spelling.possessive(name, entity))
            return
        yield Patch(start, end, name)
        if pronoun not in pronouns.SUBJECTS:
            return
        becomes_singular = pronoun in ("i", "you", "we", "they") and entity.is_singular
        if index + 1 < right and (self._word(index + 1)[:1] in ("'", "’") or self._is_glued(index + 1)):
            verb = spelt_out(context, position + 1)
            if verb is not None:
                verb = singular_of(verb) if becomes_singular else verb
                yield Patch(*self.offsets[index + 1], " " + verb if self._is_glued(index + 1) else verb)
                return
        if becomes_singular:
            for place, verb in singular_verbs(context, position):
                yield Patch(*self.offsets[left + place], with_capital(verb) if context[place].istitle() else verb)

"""What each mention could be rewritten as, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Name
from coref_ext.rewriting.confidence import JoinGraph
from coref_ext.rewriting.quantifiers import is_quantified
from coref_ext.text import pronouns
from coref_ext.text.names import Entity, Kind, Mention, as_read, is_vague
from coref_ext.text.phrases import up_to_head, with_restriction
from coref_ext.text.word_classes import is_plural, word_set

# Past these many words a name is no help to a reader.
_LONGEST_NAME = 20
_LONGEST_WITH_CLAUSE = 10
# A pronoun takes the noun that it is nearest to, where the way on from there to the entity's name is less sure.
_SURE = 0.8
_PERSONAL = pronouns.GENDERED | pronouns.ONE_SPEAKER
_NEUTER = word_set("it its itself")
_SINGULAR_ENDINGS = ("ics", "news", "series", "species", "means", "data", "media", "as", "os", "lens", "quarters")


@dataclass(frozen=True, eq=False)
class Referent:
    """An entity under one of its names: the words of `span`, a `given` name, or the names of its `members`."""

    number: int
    entity: Entity
    span: Span | None = None
    given: str | None = None
    members: tuple["Referent", ...] = ()

    @property
    def is_singular(self) -> bool:
        return not self.members and (self.span is None or self.entity.is_singular)


class Reading(NamedTuple):
    """A mention, and what could stand in its place."""

    mention: Mention
    referent: Referent
    confidence: float


def readings(document: Document, grouping: Grouping) -> dict[Span, Reading]:
    """A reading for each mention that has a way to a name, and is not bound by a quantifier."""
    graph = JoinGraph(grouping)
    found: dict[Span, Reading] = {}
    named: dict[int, Referent] = {}
    entities = {number: Entity(document, cluster) for number, cluster in enumerate(grouping.clusters) if cluster}
    for number, entity in entities.items():
        names = _Names(number, entity, grouping.names.get(number), graph)
        if names.main is not None:
            named[number] = names.main
            found |= {reading.mention.span: reading for reading in names.readings()}
    owners = {mention.span: number for number, entity in entities.items() for mention in entity.mentions}
    for span, (numbers, probability) in grouping.plurals.items():
        if numbers and all(number in named for number in numbers):
            number = owners.get(span, numbers[0])
            group = Referent(number, entities[number], members=tuple(named[member] for member in numbers))
            found[span] = Reading(Mention(span, span, Kind.PRONOUN), group, probability)
    return found


class _Names:
    """The names of one entity."""

    def __init__(self, number: int, entity: Entity, name: Name | None, graph: JoinGraph) -> None:
        self.entity, self.graph = entity, graph
        self.mentions = {mention.span: mention for mention in entity.mentions}
        nouns = [one for one in entity.mentions if one.kind <= Kind.DESCRIPTION and not entity.is_label(one)]
        self.quantified = {one.span for one in nouns if is_quantified(entity.document.words, one.core)}
        self.usable = {
            one.span: Referent(number, entity.named_by(one), extent)
            for one in nouns
            if one.span not in self.quantified and (extent := self._extent(one))
        }
        self.main: Referent | None = None
        self.anchors: dict[Span, float] = {}
        if name is not None:
            self._take_given(number, name)
        elif self.usable:
            self._take_best(number)

    def readings(self) -> Iterator[Reading]:
        to_name = self.graph.ways(self.anchors, self.mentions)
        to_noun = self.graph.ways(dict.fromkeys(self.usable, 1.0), self.mentions)
        nouns = (one for one in self.entity.mentions if one.kind <= Kind.DESCRIPTION)
        is_bound = any(one.span in self.quantified for one in [*nouns][:1])
        for mention in self.entity.mentions:
            if mention.kind <= Kind.DESCRIPTION:
                is_bound = mention.span in self.quantified
            if is_bound or self.main is None or mention.span not in to_name:
                continue
            referent, confidence = self.main, to_name[mention.span].confidence
            near = to_noun.get(mention.span)
            if mention.kind is Kind.PRONOUN and near and confidence < _SURE * near.confidence:
                referent, confidence = self.usable[near.anchor], near.confidence
            yield Reading(mention, referent, confidence)

    def _extent(self, mention: Mention) -> Span | None:
        """The words of the mention that would have to be copied. None where they make no name."""
        extent: Span | None = mention.core
        if mention.kind is Kind.DESCRIPTION:
            if is_vague(self.entity.words_of(mention.core)):
                return None
            extent = with_restriction(self.entity.document.words, mention.span, mention.core)
        longest = _LONGEST_NAME if extent == mention.core else _LONGEST_WITH_CLAUSE
        return extent if extent and extent.last - extent.first < longest else None

    def _take_given(self, number: int, name: Name) -> None:
        """The builder's name. A mention spells it, or the text gives it to a speaker."""
        document = self.entity.document
        forms = {form.casefold() for form in (name.text, *name.aliases)}
        for span, referent in self.usable.items():
            written = as_read(document, referent.entity.name.core)
            if written.casefold() in forms or span == name.span:
                self.anchors[span] = 1.0
                if written == name.text and self.main is None:
                    self.main = referent
        for span in self.mentions:
            if span in self.graph.to_given_name:
                self.anchors.setdefault(span, self.graph.to_given_name[span])
        if self.anchors:
            self.main = self.main or Referent(number, self.entity, given=name.text)
        elif self.usable:
            self._take_best(number)

    def _take_best(self, number: int) -> None:
        """The best mention. Others spell it if they have its head or, for a proper name, only its words."""
        entity = self.entity
        self.main = self.usable.get(entity.name.span) or min(self.usable.values(), key=self._rank)
        if entity.name.kind is Kind.PROPER and entity.is_label(entity.name):  # a full name, which the prose shortens
            self.main = Referent(number, entity, entity.name.core)
        name = self.main.entity.name
        head, words = _head(entity, name), set(entity.words_of(name.core))
        for span in self.usable:
            mention = self.mentions[span]
            if name.kind is Kind.PROPER:
                spells = mention.kind is Kind.PROPER and words.issuperset(entity.words_of(mention.core))
            else:
                spells = _head(entity, mention) == head
            if spells:
                self.anchors[span] = 1.0

    def _rank(self, referent: Referent) -> tuple[int, ...]:
        return self.entity.rank(referent.entity.name)


def _head(entity: Entity, mention: Mention) -> str:
    return up_to_head(entity.words_of(mention.core))[-1]


def fits(pronoun: str, referent: Referent) -> bool:
    """Whether the name could be what the pronoun, in lower case, stands for. If not, some link is wrong."""
    if referent.members:
        return pronoun in pronouns.PLURAL | pronouns.LISTENER
    counts = referent.entity.pronoun_counts
    if pronoun in pronouns.SPEAKERS_GROUP:  # a firm may say "we", but one person is not all of it
        return referent.given is None and not any(counts[word] for word in _PERSONAL)
    if pronoun in _NEUTER and sum(counts[word] for word in _PERSONAL) > sum(counts[word] for word in _NEUTER):
        return False
    return pronoun not in pronouns.SINGULAR or referent.span is None or not _is_plural(referent.entity)


def _is_plural(entity: Entity) -> bool:
    """Whether the name is surely plural. A proper name or a word like "physics" may only look it."""
    phrase = entity.words_of(entity.name.core)
    words = up_to_head(phrase)
    if entity.name.kind is Kind.PROPER or words[-1] not in phrase:  # the head has a capital
        return False
    is_other = words[0] in ("a", "an", "this", "that", "one") or words[-1].endswith(_SINGULAR_ENDINGS)
    return is_plural(words[-1]) and words[-1].isalpha() and not is_other

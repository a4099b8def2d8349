"""What each mention could be rewritten as, and how sure that is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Name
from coref_ext.markup.editing import unnamed_speakers
from coref_ext.rewriting.confidence import JoinGraph
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.phrases import up_to_head, with_restriction
from coref_ext.text.lang.en.quantifiers import is_quantified
from coref_ext.text.lang.en.word_classes import ARTICLES, DEMONSTRATIVES, RELATIVES, is_plural
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.names import Kind, NamedCluster, ParsedMention, as_read, is_vague
from coref_ext.text.words import is_code

# Past these many words a name is no help to a reader.
_LONGEST_NAME = 20
_LONGEST_WITH_CLAUSE = 10
# A pronoun takes the noun that it is nearest to, where the way on from there to the entity's name is less sure.
_SURE = 0.9
_HANDLE = re.compile(r"[A-Z]|\S*[a-z][A-Z]\S*|.*[\d_].*")
_PERSONAL = pronouns.GENDERED | pronouns.ONE_SPEAKER
_UNFINISHED = RELATIVES | ARTICLES | word_set("that and or but of")
_REMARK = re.compile(r"(?<=\S) \([^()]*\)$")
_NAMELESS = {"me", "you", "unknown", "unknown speaker", "unidentified speaker"}
_NEUTER = word_set("it its itself")
_SINGULAR_ENDINGS = ("ics", "news", "series", "species", "means", "data", "media", "as", "os", "lens", "quarters")


@dataclass(frozen=True, eq=False)
class Referent:
    """An entity under one of its names: the words of `span`, a `given` name, or the names of its `members`."""

    number: int | None  # None: people who are in no entity
    entity: NamedCluster
    span: Span | None = None
    given: str | None = None
    members: tuple["Referent", ...] = ()
    is_person: bool = False
    gender: str | None = None

    @property
    def key(self) -> object:
        """The same for all the names of one entity."""
        return self.entity.name.span if self.number is None else self.number

    @property
    def is_singular(self) -> bool:
        is_named = self.span is None or self.entity.name.kind is Kind.PROPER
        is_one = self.gender is not None or (self.is_person and is_named)
        return not self.members and (is_one or self.entity.is_singular)


class Reading(NamedTuple):
    """A mention, and what could stand in its place."""

    mention: ParsedMention
    referent: Referent
    confidence: float


def readings(document: Document, grouping: Grouping) -> dict[Span, Reading]:
    """A reading for each mention that has a way to a name, and is not bound by a quantifier."""
    graph = JoinGraph(grouping)
    found: dict[Span, Reading] = {}
    named: dict[int, Referent] = {}
    for number, cluster in enumerate(grouping.clusters):
        if cluster:
            entity = NamedCluster(document, cluster)
            is_person = number in grouping.people or not entity.pronouns.isdisjoint(_PERSONAL)
            nameless = Referent(number, entity, is_person=is_person, gender=grouping.people.get(number))
            names = _Names(nameless, grouping.names.get(number), graph)
            if names.main is not None:
                named[number] = names.main
                found |= {reading.mention.span: reading for reading in names.readings()}

    def member(part: int | Name) -> Referent | None:
        if not isinstance(part, Name):
            return named.get(part)
        return part.span and _Names(Referent(None, NamedCluster(document, [part.span])), None, graph).main

    owners = {span: number for number, cluster in enumerate(grouping.clusters) for span in cluster}
    for span, (parts, probability) in grouping.plurals.items():
        members = tuple(filter(None, map(member, parts)))
        if len(members) == len(parts) > 0:
            group = Referent(owners.get(span), NamedCluster(document, [span]), members=members)
            found[span] = Reading(group.entity.name, group, probability)
    doubtful = _without_speaker(document, grouping)
    return {span: reading for span, reading in found.items() if span.first != span.last or span.first not in doubtful}


def _without_speaker(document: Document, grouping: Grouping) -> set[int]:
    """Each "I", "me" and "my" in a turn or a message whose speaker is not known. A quotation has its own."""
    places = set(unnamed_speakers(document))
    for start, stop, kind in document.source.blocks or []:
        if kind == "turn" and not (document.speakers and document.speakers[start]):
            places.update(range(start, stop))
    for span, _, _ in grouping.quotations:
        places.difference_update(range(span.first, span.last + 1))
    words = document.words
    return {index for index in places if words[index].lower() in pronouns.ONE_SPEAKER}


class _Names:
    """The names of one entity."""

    def __init__(self, nameless: Referent, name: Name | None, graph: JoinGraph) -> None:
        self.nameless, self.entity, self.graph = nameless, nameless.entity, graph
        entity = nameless.entity
        self.mentions = {mention.span: mention for mention in entity.mentions}
        nouns = [one for one in entity.mentions if one.kind <= Kind.DESCRIPTION and not entity.is_label(one)]
        self.quantified = {one.span for one in nouns if is_quantified(entity.document.words, one.core)}
        self.usable = {
            one.span: replace(nameless, entity=entity.named_by(one), span=extent)
            for one in nouns
            if one.span not in self.quantified and (extent := self._extent(one))
        }
        self.main: Referent | None = None
        self.anchors: dict[Span, float] = {}
        if name is not None:
            self._take_given(name)
        if self.main is None and self.usable:
            self._take_best()

    def readings(self) -> Iterator[Reading]:
        to_name = self.graph.ways(self.anchors, self.mentions)
        to_noun = self.graph.ways(dict.fromkeys(self.usable, 1.0), self.mentions)
        nouns = (one for one in self.entity.mentions if one.kind <= Kind.DESCRIPTION)
        is_bound = any(one.span in self.quantified for one in [*nouns][:1])
        for mention in self.entity.mentions:
            if mention.kind <= Kind.DESCRIPTION:
                is_bound = mention.span in self.quantified
            is_speaker = self.entity.words_of(mention.core)[-1].lower() in pronouns.SPEAKER
            if (is_bound and not is_speaker) or self.main is None or mention.span not in to_name:
                continue
            referent, confidence = self.main, to_name[mention.span].confidence
            near = to_noun.get(mention.span)
            if mention.kind is Kind.PRONOUN and not is_speaker and near and confidence < _SURE * near.confidence:
                referent, confidence = self.usable[near.anchor], near.confidence
            yield Reading(mention, referent, confidence)

    def _extent(self, mention: ParsedMention) -> Span | None:
        """The words of the mention that would have to be copied. None where they make no name."""
        extent: Span | None = mention.core
        # One word with a capital may only have opened its sentence: "Methods that change the list".
        may_be_common = mention.core.first == mention.core.last and not self.nameless.is_person
        if mention.kind is Kind.DESCRIPTION or may_be_common:
            if is_vague(self.entity.words_of(mention.core)):
                return None
            extent = with_restriction(self.entity.document.words, mention.span, mention.core)
        if extent is None or _is_no_name(self.entity.words_of(extent)):
            return None
        longest = _LONGEST_NAME if extent == mention.core else _LONGEST_WITH_CLAUSE
        return extent if extent.last - extent.first < longest else None

    def _take_given(self, name: Name) -> None:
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
        # "The wise Ancients" needs its article, which is no part of the name.
        spelt = self.usable.get(name.span) if name.span and self.nameless.gender is None else None
        if spelt and self.main is None and document.words[spelt.entity.name.core.first].lower() == "the":
            self.main = spelt
        # A speaker's label like "SPEAKER_2" or "IsabelRuiz" gives way to what the others call them.
        is_label = _HANDLE.fullmatch(name.text) and name.text not in (one.name for one in document.cast or [])
        is_called = any(self.mentions[span].kind is Kind.PROPER for span in self.usable)
        is_no_name = (
            name.text.lower() in _NAMELESS
        )  # a program's label for its own user, or for a voice it cannot place
        if self.anchors and self.main is None and not (is_no_name or (is_label and is_called and name.span is None)):
            # "The" may only have opened the sentence that the name was taken from.
            text = f"the {name.text[4:]}" if name.span and name.text.startswith("The ") else name.text
            text = _REMARK.sub("", text)  # "Ann Roe (Chair)"
            self.main = replace(self.nameless, given=text, is_person=self.nameless.is_person or name.span is None)

    def _take_best(self) -> None:
        """The best mention. Others spell a description if they have all its words, and a proper name if only those."""
        entity = self.entity
        self.main = min(self.usable.values(), key=self._rank)
        if entity.name.kind is Kind.PROPER and entity.name.span in self.usable:
            self.main = self.usable[entity.name.span]
        elif entity.name.kind is Kind.PROPER and entity.is_label(entity.name):  # a full name, which the prose shortens
            self.main = replace(self.nameless, span=entity.name.core)
        name = self.main.entity.name
        words, content = set(entity.words_of(name.core)), _content(entity, name)
        for span in self.usable:
            mention = self.mentions[span]
            if name.kind is Kind.PROPER:
                spells = mention.kind is Kind.PROPER and words.issuperset(entity.words_of(mention.core))
            else:
                spells = content <= _content(entity, mention)
            if spells:
                self.anchors[span] = 1.0

    def _rank(self, referent: Referent) -> tuple[int, ...]:
        mention = referent.entity.name
        return mention.kind, referent.span != mention.core, *self.entity.rank(mention)


def _is_no_name(phrase: list[str]) -> bool:
    """Whether the words break off ("the students who"), or hold code that is more than an identifier."""
    return phrase[-1] in _UNFINISHED or any(is_code(word) and " " in word for word in phrase)


def _content(entity: NamedCluster, mention: ParsedMention) -> set[str]:
    return {word.lower() for word in entity.words_of(mention.core)} - ARTICLES - DEMONSTRATIVES


def fits(pronoun: str, referent: Referent) -> bool:
    """Whether the name could be what the pronoun, in lower case, stands for. If not, some link is wrong."""
    if referent.members:
        return pronoun in pronouns.PLURAL | pronouns.LISTENER
    counts = referent.entity.pronoun_counts
    if pronoun in pronouns.SPEAKERS_GROUP:  # a firm may say "we", but one person is not all of it
        return not (referent.is_person and referent.is_singular)
    if pronoun in _NEUTER and sum(counts[word] for word in _PERSONAL) > sum(counts[word] for word in _NEUTER):
        return False
    return pronoun not in pronouns.SINGULAR or referent.span is None or not _is_plural(referent.entity)


def _is_plural(entity: NamedCluster) -> bool:
    """Whether the name is surely plural. A proper name or a word like "physics" may only look it."""
    phrase = entity.words_of(entity.name.core)
    words = up_to_head(phrase)
    if entity.name.kind is Kind.PROPER or words[-1] not in phrase:  # the head has a capital
        return False
    is_other = words[0] in ("a", "an", "this", "that", "one") or words[-1].endswith(_SINGULAR_ENDINGS)
    return is_plural(words[-1]) and words[-1].isalpha() and not is_other

"""What each mention could be rewritten as, and how sure that is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Name
from coref_ext.markup.editing import unnamed_speakers
from coref_ext.rewriting.confidence import JoinGraph
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.lexicon import ANONYMOUS_SPEAKERS
from coref_ext.text.lang.en.mentions import Kind, NamedCluster, ParsedMention
from coref_ext.text.lang.en.quantifiers import is_quantified
from coref_ext.text.lang.en.word_classes import ARTICLES, DEMONSTRATIVES
from coref_ext.text.names import as_read
from coref_ext.text.syntax import Syntax
from coref_ext.text.words import is_code

# Past these many words a name is no help to a reader.
_LONGEST_NAME = 20
_LONGEST_WITH_CLAUSE = 10
# A pronoun takes the noun that it is nearest to, where the path from there to the entity's name is less sure.
_SURE = 0.9
_HANDLE = re.compile(r"[A-Z]|\S*[a-z][A-Z]\S*|.*[\d_].*")
_DEFINITE = DEMONSTRATIVES | {"the"}
_REMARK = re.compile(r"(?<=\S) \([^()]*\)$")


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
    spelling: str | None = None  # a collection's name for the entity

    @property
    def fixed_name(self) -> str | None:
        """The name, unless it is to be copied from `span`. A collection's replaces any proper name of the text's."""
        is_named = self.span is None or self.entity.name.kind is Kind.PROPER
        return self.spelling if is_named and self.spelling else self.given

    @property
    def key(self) -> object:
        """The same for all the names of one entity."""
        return self.entity.name.span if self.number is None else self.number

    @property
    def is_singular(self) -> bool:
        """Whether the name takes a singular verb."""
        is_named = self.span is None or self.entity.name.kind is Kind.PROPER
        is_one = self.gender is not None or (self.is_person and is_named)
        return not self.members and (is_one or self.entity.is_singular)


class Candidate(NamedTuple):
    """A mention, and what could stand in its place."""

    mention: ParsedMention
    referent: Referent
    confidence: float


def find_candidates(document: Document, grouping: Grouping, wants_nouns: bool = True) -> dict[Span, Candidate]:
    """A candidate for each mention that has a path to a name, and is not bound by a quantifier.

    Without `wants_nouns`, the entities that no pronoun refers to are skipped.
    """
    graph, words, head_of = JoinGraph(grouping), document.words, Syntax.of(document).head_of
    in_plurals = {part for parts, _ in grouping.plurals.values() for part in parts}
    found: dict[Span, Candidate] = {}
    named: dict[int, Referent] = {}
    for number, cluster in enumerate(grouping.clusters):
        has_pronoun = any(pronouns.is_pronoun(words[head_of(span)]) for span in cluster)
        if cluster and (wants_nouns or has_pronoun or number in in_plurals):
            entity = NamedCluster(document, cluster)
            is_person = number in grouping.people or not entity.pronouns.isdisjoint(pronouns.OF_PEOPLE)
            nameless = Referent(number, entity, is_person=is_person, gender=grouping.people.get(number))
            if known := grouping.identities.get(number):
                nameless = replace(nameless, spelling=known.name)
            names = _Names(nameless, grouping.names.get(number), graph)
            if names.main is not None:
                named[number] = names.main
                found |= {candidate.mention.span: candidate for candidate in names.candidates()}

    def member(part: int | Name) -> Referent | None:
        if not isinstance(part, Name):
            return named.get(part)
        return part.span and _Names(Referent(None, NamedCluster(document, [part.span])), None, graph).main

    owners = {span: number for number, cluster in enumerate(grouping.clusters) for span in cluster}
    for span, (parts, probability) in grouping.plurals.items():
        members = tuple(filter(None, map(member, parts)))
        if len(members) == len(parts) > 0:
            group = Referent(owners.get(span), NamedCluster(document, [span]), members=members)
            found[span] = Candidate(group.entity.name, group, probability)
    unattributed = _without_speaker(document, grouping)
    return {
        span: candidate
        for span, candidate in found.items()
        if span.first != span.last or span.first not in unattributed
    }


def _without_speaker(document: Document, grouping: Grouping) -> set[int]:
    """Each "I", "me" and "my" in a turn or a message whose speaker is not known. A quotation has its own."""
    places = set(unnamed_speakers(document))
    for start, stop, kind in document.source.blocks or []:
        if kind == "turn" and not (document.speakers and document.speakers[start]):
            places.update(range(start, stop))
    for span, *_ in grouping.quotations:
        places.difference_update(range(span.first, span.last + 1))
    words = document.words
    return {index for index in places if words[index].lower() in pronouns.ONE_SPEAKER}


class _Names:
    """The names that one entity could be given. `anchors` are the mentions that spell the `main` one."""

    def __init__(self, nameless: Referent, name: Name | None, graph: JoinGraph) -> None:
        self.nameless, self.entity, self.graph = nameless, nameless.entity, graph
        entity = nameless.entity
        self.mentions = {mention.span: mention for mention in entity.mentions}
        nouns = [one for one in entity.mentions if one.kind <= Kind.DESCRIPTION and not entity.is_label(one)]
        self.quantified = {one.span for one in nouns if is_quantified(entity.phrases, one.core)}
        named = (self._named_by(one) for one in nouns if one.span not in self.quantified)
        self.usable = {referent.entity.name.span: referent for referent in named if referent}
        self.main: Referent | None = None
        self.anchors: dict[Span, float] = {}
        if name is not None:
            self._take_given(name)
        if self.main is None and self.usable:
            self._take_best()

    def candidates(self) -> Iterator[Candidate]:
        to_name = self.graph.best_paths(self.anchors, self.mentions)
        to_noun = self.graph.best_paths(dict.fromkeys(self.usable, 1.0), self.mentions)
        nouns = (one.span for one in self.entity.mentions if one.kind <= Kind.DESCRIPTION)
        is_bound = next(nouns, None) in self.quantified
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
            yield Candidate(mention, referent, confidence)

    def _named_by(self, mention: ParsedMention) -> Referent | None:
        """The entity under the words of this mention that would have to be copied. None where they make no name."""
        phrases, extent = self.entity.phrases, mention.core
        if phrases.relations[phrases.head(extent)] == "xcomp":
            return None  # a role: "she was elected Fellow of Science"
        if phrases.may_be_cut_short(mention.span, extent):
            return None
        if mention.kind is Kind.DESCRIPTION:
            restricted = phrases.with_restriction(mention.span, extent)
            last = (restricted or extent).last
            is_unwieldy = last - extent.first >= _LONGEST_WITH_CLAUSE or phrases.tags[last] in ("IN", "TO")
            determiner = phrases.words[extent.first].lower()
            if determiner in ("a", "an") or (is_unwieldy and determiner in _DEFINITE):
                # Once "a woman with asthma" has been introduced, she is "the woman".
                restricted = phrases.without_phrases(extent)
                mention = mention._replace(core=restricted)
            if restricted is None or self.entity.is_vague(mention.core):
                return None
            extent = restricted
        phrase = self.entity.words_of(extent)
        is_unfinished = phrases.tags[extent.last] in ("WP", "WDT", "CC") or phrase[-1] in ("a", "the", "of", "that")
        is_statement = any(is_code(word) and " " in word for word in phrase)  # code that is more than an identifier
        is_long = len(phrase) > (_LONGEST_NAME if extent == mention.core else _LONGEST_WITH_CLAUSE)
        if is_unfinished or is_statement or is_long:
            return None
        return replace(self.nameless, entity=self.entity.named_by(mention), span=extent)

    def _take_given(self, name: Name) -> None:
        """Takes the entity builder's name, which a mention spells or the text gives to a speaker."""
        document = self.entity.document
        forms = {form.casefold() for form in (name.text, *name.aliases)}
        spellings = defaultdict(list)
        for span, referent in self.usable.items():
            written = as_read(document, referent.entity.name.core)
            determiner, _, rest = written.partition(" ")
            bare = rest if determiner.lower() in _DEFINITE else written
            if not forms.isdisjoint((written.casefold(), bare.casefold())) or span == name.span:
                self.anchors[span] = 1.0
                if name.text in (written, bare):
                    spellings[written.casefold()].append(referent)
        for span in self.mentions:
            if span in self.graph.to_given_name:
                self.anchors.setdefault(span, self.graph.to_given_name[span])
        # A determiner is no part of the name, but is written if the text mostly has one: "this Agreement".
        self.main = max(spellings.values(), key=len, default=[None])[0]
        spelt = self.usable.get(name.span) if name.span and self.nameless.gender is None else None
        if spelt and self.main is None and document.words[spelt.entity.name.core.first].lower() == "the":
            self.main = spelt  # "the wise Ancients"
        # A speaker's label like "SPEAKER_2" or "IsabelRuiz" gives way to what the others call them.
        is_label = _HANDLE.fullmatch(name.text) and name.text not in (one.name for one in document.cast or [])
        is_called = any(self.mentions[span].kind is Kind.PROPER for span in self.usable)
        is_no_name = name.text.lower() in ANONYMOUS_SPEAKERS
        if self.anchors and self.main is None and not (is_no_name or (is_label and is_called and name.span is None)):
            # "The" may only have opened the sentence that the name was taken from.
            text = f"the {name.text[4:]}" if name.span and name.text.startswith("The ") else name.text
            text = _REMARK.sub("", text)  # "Ann Roe (Chair)"
            self.main = replace(self.nameless, given=text, is_person=self.nameless.is_person or name.span is None)

    def _take_best(self) -> None:
        """Takes the best mention as the name, and as anchors those that repeat a description or shorten a name."""
        entity = self.entity
        self.main = min(self.usable.values(), key=self._rank)
        if entity.name.kind is Kind.PROPER and entity.name.span in self.usable:
            self.main = self.usable[entity.name.span]
        elif entity.name.kind is Kind.PROPER and entity.is_label(entity.name):  # a full name, which the prose shortens
            self.main = replace(self.nameless, span=entity.name.core)
        name = self.main.entity.name
        words, content = set(entity.words_of(name.core)), _content(entity, name)
        for span in self.usable:
            mention = self.usable[span].entity.name
            if name.kind is Kind.PROPER:
                spells = mention.kind is Kind.PROPER and words.issuperset(entity.words_of(mention.core))
            else:
                spells = content <= _content(entity, mention)
            if spells:
                self.anchors[span] = 1.0

    def _rank(self, referent: Referent) -> tuple[int, ...]:
        mention = referent.entity.name
        return mention.kind, referent.span != mention.core, *self.entity.rank(mention)


def _content(entity: NamedCluster, mention: ParsedMention) -> set[str]:
    return {word.lower() for word in entity.words_of(mention.core)} - ARTICLES - DEMONSTRATIVES


def fits(pronoun: str, referent: Referent) -> bool:
    """Whether a pronoun, in lower case, agrees with the name. If not, some link is wrong."""
    if referent.members:
        return pronoun in pronouns.PLURAL | pronouns.LISTENER
    if pronoun in pronouns.SPEAKERS_GROUP:  # a firm may say "we", but one person is not all of it
        return not (referent.is_person and referent.is_singular)
    if pronoun in pronouns.NEUTER and referent.entity.is_mostly_personal:
        return False
    return pronoun not in pronouns.SINGULAR or referent.span is None or not referent.entity.is_plural

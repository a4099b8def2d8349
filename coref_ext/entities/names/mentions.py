"""The mentions that spell a name, and what the text shows of each form of name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.document import Span
from coref_ext.entities.mentions import MentionTable, Role
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.proper_names import (
    NameForm,
    after_titles,
    are_alike,
    find_definitions,
    find_names,
    is_head,
    whole_name,
)
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S, DETERMINERS, FUNCTION_WORDS
from coref_ext.text.words import find_words

_BEINGS = (None, "person", "animal")  # the types that a character may have
_PARTIES = {"person", "organization"}
_LONGEST_DESCRIPTION = 60  # words between a name and its defined term


class Occurrence(NamedTuple):
    """A name in the text, and the mentions that it heads, the best first."""

    span: Span  # with any titles
    own: Span  # without them
    mentions: list[int]


@dataclass
class Usage:
    """How one form of name is used."""

    form: NameForm
    occurrences: list[Occurrence] = field(default_factory=list)
    pronouns: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0, 0.0])  # the links' mass, by gender
    type: str | None = None  # the model's
    is_person: bool = False
    is_thing: bool = False  # where the text shows neither, both are false
    takes_article: bool = False
    narrated: int = 0  # occurrences outside quotations
    stands_for: "Usage | None" = None  # of a defined term, the name that the text defines it as
    has_term: bool = False


def find_usages(table: MentionTable) -> dict[NameForm, Usage]:
    """Every name form in the text, with where it occurs, which pronouns link to it, and whether it is a person's."""
    words = table.document.words
    usages: dict[NameForm, Usage] = {}
    by_mention: dict[int, Usage] = {}
    definitions = list(find_definitions(words))
    for name, mentions in _headed(table, [term for _, term in definitions]).items():
        occurrence = _occurrence(table, name, mentions)
        (first, last), (start, _), _ = occurrence
        form = NameForm.of(words[start : last + 1])
        if start > first:
            title = words[start - 1 - (words[start - 1] == ".")].casefold().rstrip(".")
            form = form._replace(title=lexicon.SHORT_TITLES.get(title, title))
        usage = usages.get(form) or usages.setdefault(form, Usage(form))
        usage.occurrences.append(occurrence)
        by_mention.update(dict.fromkeys(mentions, usage))
    for mention, gender in table.third_person.items():
        for other, mass in table.candidates(mention):
            if other in by_mention:
                by_mention[other].pronouns[gender] += mass
    for usage in usages.values():
        _classify(table, usage)
    if definitions:
        _define_terms(table, usages, definitions)
    return usages


def _define_terms(table: MentionTable, usages: dict[NameForm, Usage], definitions: list[tuple[int, Span]]) -> None:
    """A term stands for the name just before it, or for one that is described: `Acme, a firm in Ohio ("Seller")`."""
    words, syntax, done = table.clauses.words, table.clauses.syntax, -1
    ending = {one.span.last: (usage, one.span) for usage in usages.values() for one in usage.occurrences}
    for opening, span in definitions:
        sentence = table.sentence_at[opening]
        before = [end for end in range(max(done, opening - _LONGEST_DESCRIPTION) + 1, opening) if end in ending]
        places = {end: end + 1 + (words[end + 1] == ".") for end in before if table.sentence_at[end] == sentence}
        described = [end for end, after in places.items() if words[after] == "," and words[after + 1] in ("a", "an")]
        ends = described or [end for end, after in places.items() if after == opening]
        done = span.last
        if not ends or span.last not in ending:
            continue
        (party, name), (term, _) = ending[ends[-1]], ending[span.last]
        is_part = words[name.first - 1] == "of" and syntax.relations[syntax.head_of(name)] == "nmod"  # "shares of Acme"
        is_alike = {party.type, term.type} <= _PARTIES or party.type == term.type or are_alike(party.form, term.form)
        if is_alike and not is_part and not (term is party or party.stands_for or term.stands_for or term.has_term):
            term.stands_for, term.is_person, party.has_term = party, party.is_person, True


def _headed(table: MentionTable, terms: list[Span]) -> dict[Span, list[int]]:
    """Each name, with the mentions that it heads."""
    syntax = table.clauses.syntax
    name_at = {word: name for name in find_names(table.document) for word in range(name.first, name.last + 1)}
    for name in _given_names(table, terms):
        if not (name.last in name_at and name_at[name.last].contains(name)):
            name_at |= dict.fromkeys(range(name.first, name.last + 1), name)
    found: dict[Span, list[int]] = {name: [] for _, name in sorted(name_at.items()) if name_at[name.last] == name}
    names = sorted(found, key=attrgetter("last"))
    ends = [name.last for name in names]
    ended = np.searchsorted(ends, np.arange(len(syntax.words) + 1)).tolist()  # how many names end before each word
    for mention, (first, last) in enumerate(table.spans):
        if ended[first] < ended[last + 1] and table.roles[mention] is Role.PHRASE:
            for name in reversed(names[ended[first] : ended[last + 1]]):
                if is_head(syntax, table.spans[mention], name):
                    found[name].append(mention)
                    break
    return found


def _occurrence(table: MentionTable, name: Span, mentions: list[int]) -> Occurrence:
    mentions.sort(key=lambda one: (one in table.in_tree, table.probabilities[one]), reverse=True)
    syntax, best = table.clauses.syntax, table.spans[mentions[0]] if mentions else name
    type = table.type_of([best])
    if type not in _BEINGS:  # "General Motors" has no title
        name = whole_name(syntax, best, name)
        return Occurrence(name, name, mentions)
    start = after_titles(syntax, name)
    if start == name.last or type is None:  # "Duke of York", but not "Ann Hale of Acme"
        name = Span(name.first, whole_name(syntax, best, name).last)
    return Occurrence(name, Span(start, name.last), mentions)


def _given_names(table: MentionTable, terms: list[Span]) -> Iterator[Span]:
    """Defined terms, and the names of speakers and of the cast, which need be no proper nouns: "the doctor", "@ana"."""
    document, lowered, tags = table.document, table.clauses.words, table.clauses.tags
    phrases = {tuple(document.words[first : last + 1]) for first, last in terms}
    for character in document.cast or []:
        for name in (character.name, *character.aliases):
            phrases.add(tuple(name[start:end] for start, end in find_words(name)))
    labels = {label for label in set(document.speakers or []) if label and len(label) > 2}
    bare = {label for label in labels if label.islower() and label not in FUNCTION_WORDS}
    handles = bare | {f"@{label.lower()}" for label in labels}
    if not phrases and not handles:
        return
    # A name's first letter may change its case with its place, but "Will" is not "will".
    phrases |= {(phrase[0].capitalize(), *phrase[1:]) for phrase in phrases if phrase and phrase[0].islower()}
    phrases |= {("the", *phrase[1:]) for phrase in phrases if phrase[:1] == ("The",)}
    lengths = defaultdict(set)
    for phrase in filter(None, phrases):
        lengths[phrase[0]].add(len(phrase))
    done = 0
    for index, word in enumerate(document.words):
        if index < done:
            continue
        if word in lengths:
            found = [size for size in lengths[word] if tuple(document.words[index : index + size]) in phrases]
            # Not the verb of "Will you come?"
            if found and (max(found) > 1 or index not in table.clauses.starts or tags[index] not in ("MD", "VB")):
                done = min(index + max(found), len(document.words))
                yield Span(index + (lowered[index] == "the" and done > index + 1), done - 1)
        elif lowered[index] in handles and lowered[index - 1] not in DETERMINERS:
            yield Span(index, index)


def _classify(table: MentionTable, usage: Usage) -> None:
    """Decides whether the form is a person's: by its type, its title, its pronouns, and whether it speaks or hears."""
    syntax, count = table.clauses.syntax, len(usage.occurrences)
    usage.type = table.type_of(
        [table.spans[one.mentions[0]] if one.mentions else one.span for one in usage.occurrences]
    )
    male, female, neuter, plural = usage.pronouns
    personal, impersonal, articles = male + female, neuter + plural / 2, 0
    for span, _, _ in usage.occurrences:
        head, before = syntax.head_of(span), table.clauses.words[span.first - 1]
        articles += before == "the"
        usage.narrated += table.quotation_at[span.first] < 0
        impersonal += 0.5 * (usage.type not in _BEINGS)
        impersonal += before in lexicon.LOCATIVES and syntax.relations[head] != "nmod:poss"
        personal += 0.4 * (syntax.relations[head] == "vocative")
        personal += table.is_quoted(span)
    usage.takes_article = 2 * articles > count
    is_shown = personal >= max(0.35, 0.08 * count) and personal > impersonal
    is_typed = usage.type == "person" and syntax.tags[span.last] != "NNPS" and neuter < personal + 0.5
    usage.is_person = is_typed or is_shown or bool(usage.form.title) or usage.form.gender is not None
    usage.is_thing = not usage.is_person and impersonal > personal


def choose_mentions(table: MentionTable, usage: Usage) -> list[tuple[int, Occurrence]]:
    """One mention for each occurrence, with its name. A person's is added or widened where the model missed it."""
    found, lowered = [], table.clauses.words
    for occurrence in usage.occurrences:
        name, _, mentions = occurrence
        if not usage.is_person:
            mentions = [one for one in mentions if table.spans[one].first <= name.first]
            # A lone word may owe its capital to its place.
            is_doubtful = usage.type is None and name.last in table.clauses.starts and len(usage.occurrences) == 1
            if is_doubtful or (name.first == name.last and lowered[name.first] in lexicon.CALENDAR):
                continue
        has_article = usage.takes_article and table.clauses.follows_the(name.first)
        whole = Span(name.first - has_article, name.last + (lowered[name.last + 1] in APOSTROPHE_S))
        if not mentions:
            is_modifier = lowered[name.first - 1] in DETERMINERS and not has_article
            if (usage.is_person or usage.has_term) and table.may_add and not is_modifier and table.find(whole) is None:
                found.append((table.add(whole), occurrence))
            continue
        best = mentions[0]
        if table.may_add:
            span = table.spans[best]
            is_off = span.first > name.first or table.clauses.tags[span.first] == "UH"  # "O Mouse"
            wanted = Span(whole.first if is_off else span.first, span.last - (lowered[span.last] == "s"))
            if usage.is_person and wanted != span and wanted.contains(Span(name.last, name.last)):
                same = table.find(wanted)
                best = table.add(wanted) if same is None else same
            for other in mentions:
                if other != best:
                    table.replaced[other] = best
                    if table.antecedents[best] == ROOT and table.antecedents[other] not in mentions:
                        table.antecedents[best] = table.antecedents[other]
        found.append((best, occurrence))
    return found

"""The mentions that spell a name, and what the text shows of each form of name."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from coref_ext.decoding import ROOT
from coref_ext.document import Span
from coref_ext.entities.mentions import MentionTable, Role
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.proper_names import POSSESSIVE, NameForm, Run, find_runs, is_head, with_complement
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S, DETERMINERS, FUNCTION_WORDS
from coref_ext.text.words import find_words

_MOST_MODIFIERS = 8  # words before the name in a mention


@dataclass
class Occurrence:
    """A name in the text, and the spans that it heads, the best first."""

    span: Span
    mentions: list[int]
    is_doubtful: bool


@dataclass
class Usage:
    """How one form of name is used."""

    form: NameForm
    occurrences: list[Occurrence] = field(default_factory=list)
    pronouns: list[float] = field(default_factory=lambda: [0.0] * len(Gender))  # the links' mass, by gender
    is_person: bool = False
    takes_article: bool = False
    narrated: int = 0  # occurrences outside quotations


def find_usages(table: MentionTable) -> dict[NameForm, Usage]:
    """Every name form in the text, with where it occurs, which pronouns link to it, and whether it is a person's."""
    words = table.document.words
    usages: dict[NameForm, Usage] = {}
    by_mention: dict[int, Usage] = {}
    for run in _runs(table):
        occurrence = _occurrence(table, run)
        if occurrence is None or not by_mention.keys().isdisjoint(occurrence.mentions):
            continue
        form = NameForm.of(words[occurrence.span.first : occurrence.span.last + 1])
        usage = usages.get(form) or usages.setdefault(form, Usage(form))
        usage.occurrences.append(occurrence)
        by_mention.update(dict.fromkeys(occurrence.mentions, usage))
    for mention, role in enumerate(table.roles):
        if role is Role.THIRD_PERSON:
            gender = lexicon.PRONOUN_GENDERS[table.clauses.words[table.spans[mention].first]]
            for other, mass in table.candidates(mention):
                if other in by_mention:
                    by_mention[other].pronouns[gender] += mass
    for usage in usages.values():
        _classify(table, usage)
    return usages


def _runs(table: MentionTable) -> Iterator[Run]:
    """The runs of capitals, and the given names that capitals would not show, like "the doctor" and "@ana"."""
    runs = list(_split_runs(table, list(find_runs(table.document))))
    starts = [run.span.first for run in runs]
    covered: set[int] = set()
    for span in _given_names(table):
        place = bisect_left(starts, span.last + 1) - 1
        if place < 0 or not runs[place].span.contains(span):
            covered.update(range(span.first, span.last + 1))
            yield Run(span, False)
    yield from (run for run in runs if run.span.last not in covered)


def _split_runs(table: MentionTable, runs: list[Run]) -> Iterator[Run]:
    """Two names may meet by chance: "After the fall of Troy Helen went home". The model's spans tell where to cut."""
    words = table.document.words
    counts = Counter(tuple(words[first : last + 1]) for (first, last), _ in runs)

    def likelihood(first: int, last: int) -> float:
        found = (one for one in table.starting.get(first, ()) if table.spans[one].last >= last)
        return max((table.probabilities[one] for one in found), default=0.0)

    for run in runs:
        first, last = run.span
        phrase = tuple(words[first : last + 1])
        cut = next((cut for cut in range(first + 1, last + 1) if counts[phrase[cut - first :]] > 1), None)
        is_chance = cut is not None and counts[phrase] == 1 and not NameForm.of(phrase).title
        if cut and is_chance and likelihood(first, last) < max(likelihood(cut, last), 0.9 * run.is_doubtful):
            yield Run(Span(first, cut - 1), run.is_doubtful)
            yield Run(Span(cut, last), False)
        else:
            yield run


def _given_names(table: MentionTable) -> Iterator[Span]:
    document, lowered = table.document, table.clauses.words
    phrases: set[tuple[str, ...]] = set()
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
            if found and (word.lower() not in lexicon.OPENERS or max(found) > 1 or index not in table.clauses.starts):
                done = min(index + max(found), len(document.words))
                yield Span(index + (lowered[index] == "the" and done > index + 1), done - 1)
        elif lowered[index] in handles and lowered[index - 1] not in DETERMINERS:
            yield Span(index, index)


def _occurrence(table: MentionTable, run: Run) -> Occurrence | None:
    words, (name, is_doubtful) = table.document.words, run
    if is_doubtful and name.first < name.last:
        # "Anna Berg wrote", or "Phone Berg"? The model knows.
        whole = [one for one in table.starting.get(name.first, ()) if table.spans[one].last >= name.last]
        is_doubtful = False
        if not any(table.probabilities[one] > 0.05 for one in whole):
            name = Span(name.first + 1, name.last)
            if not words[name.first][:1].isupper():
                return None
    mentions = []
    for mention in table.starting_in(name.first - _MOST_MODIFIERS, name.last + 1):
        span = table.spans[mention]
        if span.last >= name.last and is_head(words, span, Span(max(span.first, name.first), name.last)):
            mentions.append(mention)
    mentions.sort(key=lambda one: (one in table.in_tree, table.probabilities[one]), reverse=True)
    if mentions and name.first < name.last and words[name.last].lower().rstrip(".") in lexicon.FIRM_ENDINGS:
        inner = table.find(Span(name.first, name.last - 1))  # "Acme" in "Acme Labs"
        mentions += [] if inner is None else [inner]
    if mentions:
        name = with_complement(words, table.spans[mentions[0]], name)
    return Occurrence(name, mentions, is_doubtful)


def _classify(table: MentionTable, usage: Usage) -> None:
    """Decides whether the form is a person's: by its title, its pronouns, and whether it speaks or is spoken to."""
    clauses, count = table.clauses, len(usage.occurrences)
    male, female, neuter, plural = usage.pronouns
    personal, impersonal, articles = male + female, neuter + plural / 2, 0
    for occurrence in usage.occurrences:
        first, last = occurrence.span
        has_article = clauses.follows_the(first)
        articles += has_article
        usage.narrated += table.quotation_at[first] < 0
        span = Span(first - has_article, last)
        impersonal += clauses.words[first - 1] in lexicon.LOCATIVES and clauses.words[last + 1] not in POSSESSIVE
        if table.quotation_at[first] >= 0 or table.document.speakers:
            if clauses.is_vocative(span) and not occurrence.is_doubtful:
                personal += 0.4 if clauses.is_appeal(span) else 0.15
            personal += 0.5 * clauses.is_self_introduction(span)
        is_tag = clauses.is_inverted_subject(span) or (_is_beside_quotation(table, span) and clauses.speaks(span))
        if is_tag or (table.quotations and clauses.goes_on_to_speak(span)):
            personal += 0.3 if table.document.words[last].isupper() else 2
    usage.takes_article = 2 * articles > count
    is_shown = personal >= max(0.35, 0.08 * count) and personal > impersonal
    is_titled = bool(usage.form.title) or usage.form.gender is not None
    usage.is_person = (is_titled or is_shown) and not usage.form.is_impersonal


def _is_beside_quotation(table: MentionTable, span: Span) -> bool:
    nearby = table.quotation_at[max(0, span.first - 3) : span.last + 5]
    return max(nearby) != min(nearby)


def choose_mentions(table: MentionTable, usage: Usage) -> list[tuple[int, Span]]:
    """One mention for each occurrence, with its name. A person's is added or widened where the model missed it."""
    found, lowered = [], table.clauses.words
    for occurrence in usage.occurrences:
        name, mentions = occurrence.span, occurrence.mentions
        if not usage.is_person:
            mentions = [one for one in mentions if table.spans[one].first <= name.first]
            if occurrence.is_doubtful:
                continue
        has_article = usage.takes_article and table.clauses.follows_the(name.first)
        whole = Span(name.first - has_article, name.last + (lowered[name.last + 1] in APOSTROPHE_S))
        if not mentions:
            is_modifier = lowered[name.first - 1] in DETERMINERS and not has_article
            if usage.is_person and table.may_add and not is_modifier and table.find(whole) is None:
                found.append((table.add(whole), name))
            continue
        best = mentions[0]
        if table.may_add:
            span = table.spans[best]
            is_off = span.first > name.first or lowered[span.first] in lexicon.GREETINGS - {"dear"}
            wanted = Span(whole.first if is_off else span.first, span.last - (lowered[span.last] == "s"))
            if usage.is_person and wanted != span and wanted.contains(Span(name.last, name.last)):
                same = table.find(wanted)
                best = table.add(wanted) if same is None else same
            for other in mentions:
                if other != best:
                    table.replaced[other] = best
                    if table.antecedents[best] == ROOT and table.antecedents[other] not in mentions:
                        table.antecedents[best] = table.antecedents[other]
        found.append((best, name))
    return found

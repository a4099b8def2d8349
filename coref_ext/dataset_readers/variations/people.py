"""Variations in who the people are, so that a model learns from the text and not from a name or a stereotype."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from more_itertools import consecutive_groups

from coref_ext.dataset_readers.partial_labels import KnownPair
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.variations.variation import Variation, respelt
from coref_ext.document import Cluster, Document, Span
from coref_ext.text.lang.en.counterparts import OCCUPATIONS, OTHER_GENDER
from coref_ext.text.lang.en.lexicon import NOUN_GENDERS, PRONOUN_GENDERS, TITLES, Gender
from coref_ext.text.lang.en.pronouns import GENDERED, is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS, POSSESSIVE_MARKERS, is_punctuation
from coref_ext.text.words import word_at

LONGEST_NAME = 4  # words


@Variation.register("names")
class OtherNames(Variation):
    """Other first names, of people who take the same pronoun in the training data."""

    swaps_genders = False

    def learn(self, documents: Sequence[Document]) -> None:
        """Collects the first names that only ever take "he", or only "she"."""
        seen: dict[str, Counter[Gender]] = defaultdict(Counter)
        for document in documents:
            for cluster in document.clusters or []:
                names = [name for span in cluster if len(name := _name(document, span)) > 1]
                if names and (gender := _gender(document, cluster)) is not None and not _is_title(names[0][0]):
                    seen[names[0][0]][gender] += 1
        self._genders = {name: next(iter(genders)) for name, genders in seen.items() if len(genders) == 1}
        self._names = {one: [name for name, own in self._genders.items() if own == one] for one in Gender}

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """Each person gets one new first name throughout."""
        document = passage.document
        if document.clusters is None:
            return [passage]
        renamed: dict[str, str] = {}
        for cluster in _people(document):
            names = [name for span in cluster if (name := _name(document, span))]
            given = max(names, key=len, default=[""])[0]
            gender = _gender(document, cluster)
            gender = self._genders.get(given) if gender is None else gender
            if given and gender is not None and not _is_title(given):
                choices = self._names[Gender(1 - gender) if self.swaps_genders else gender]
                renamed.setdefault(given, chance.choice(choices or [given]))
        changes = {place: [renamed[word]] for place, word in enumerate(document.words) if word in renamed}
        return [respelt(passage, changes | dict(_other_gender(document) if self.swaps_genders else ()))]


@Variation.register("genders")
class SwappedGenders(OtherNames):
    """Every man a woman, and every woman a man: pronouns, titles, nouns and first names."""

    swaps_genders = True


@Variation.register("occupations")
class Occupations(Variation):
    """An occupation for a person's name, drawn with no regard to the pronoun. `bare` is how often "the" is omitted."""

    def __init__(self, probability: float = 1.0, bare: float = 0.1) -> None:
        super().__init__(probability)
        self.bare = bare

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """So "Mara said she won" becomes "The welder said she won"."""
        document, changes = passage.document, dict[int, list[str]]()
        is_bare, starts = chance.random() < self.bare, set(document.sentence_bounds)
        people = _people(document) if passage.known_pairs is None else _candidates(document, passage.known_pairs)
        people = chance.sample(people, k=len(people))
        for cluster, occupation in zip(people, chance.sample(OCCUPATIONS, k=len(OCCUPATIONS)), strict=False):
            nouns = [span for span in cluster if span.first < span.last or not is_pronoun(document.words[span.first])]
            if not all(_name(document, span) for span in nouns):  # a description would contradict the new one
                continue
            for span in nouns:
                last = span.first + len(_name(document, span)) - 1
                new = [occupation] if is_bare else ["the", occupation]
                if span.first in starts:
                    new[0] = new[0].capitalize()
                changes |= {place: [] for place in range(span.first, last)} | {last: new}
        return [respelt(passage, changes)]


def _people(document: Document) -> list[Cluster]:
    """The entities that take "he" or "she" or have the type of a person, singletons among them."""
    typed = {span for span, one in (document.labels.annotations or {}).items() if one.type == "person"}
    soft_labels = document.labels.soft_labels or {}
    typed |= {span for span, one in soft_labels.items() if one.type == "person" and one.referring > 0.5}
    clusters = document.clusters or []
    linked = [span for cluster in clusters for span in cluster]
    alone = [[span] for span in sorted(typed) if not any(other.contains(span) for other in linked)]
    return [one for one in clusters if _gender(document, one) is not None or typed.issuperset(one)] + alone


def _candidates(document: Document, pairs: list[KnownPair]) -> list[Cluster]:
    """Each named candidate for a "he" or "she", with the other names that have a word of theirs.

    Where two candidates share a word, as relatives do, nothing says which of them another name is, so there are none.
    """
    words = document.words
    spans = {pair.other for pair in pairs if words[pair.pronoun.first].lower() in GENDERED}
    names = list(dict.fromkeys(frozenset(name) for span in sorted(spans) if (name := _name(document, span))))
    if any(one & other for one, other in combinations(names, 2)):
        return []
    places = (place for place in range(len(words)) if _name(document, Span(place, place)))
    runs = [Span(run[0], run[-1]) for run in map(list, consecutive_groups(places))]
    return [[run for run in runs if name.intersection(words[run.first : run.last + 1])] for name in names]


def _gender(document: Document, cluster: Cluster) -> Gender | None:
    words = (document.words[first].lower() for first, last in cluster if first == last)
    genders = {PRONOUN_GENDERS[word] for word in words if word in GENDERED}
    return genders.pop() if len(genders) == 1 else None


def _name(document: Document, span: Span) -> list[str]:
    """The span's words but for a possessive ending, if they are a name and nothing else."""
    words = document.words[span.first : span.last + 1 - (document.words[span.last] in POSSESSIVE_MARKERS)]
    is_name = all(word.istitle() and not is_pronoun(word) and word.lower() not in FUNCTION_WORDS for word in words)
    return words if is_name and len(words) <= LONGEST_NAME and not (len(words) == 1 and _is_plural(words[0])) else []


def _is_plural(word: str) -> bool:
    return NOUN_GENDERS.get(word.lower()) is Gender.PLURAL or word.endswith(("ans", "ers", "nts", "ists"))


def _is_title(word: str) -> bool:
    return word.lower().rstrip(".") in TITLES or word.lower() in OTHER_GENDER


def _is_possessive(document: Document, her: int) -> bool:
    """By the corpus's tag, or without one by whether the next word could open a noun phrase."""
    if document.labels.parse:
        return document.labels.parse.tags[her] == "PRP$"
    word = word_at(document.words, her + 1)
    return not (is_punctuation(word) or is_pronoun(word) or word in FUNCTION_WORDS)


def _other_gender(document: Document) -> Iterator[tuple[int, list[str]]]:
    words = document.words
    for place, word in enumerate(words):
        lower = word.lower()
        if lower == "her":
            other = "his" if _is_possessive(document, place) else "him"
        elif lower == "his" and all(map(is_punctuation, words[place + 1 : place + 2])):
            other = "hers"
        elif lower in OTHER_GENDER and word != "miss":
            other = OTHER_GENDER[lower]
        else:
            continue
        yield place, [other.upper() if word.isupper() else other.capitalize() if word.istitle() else other]

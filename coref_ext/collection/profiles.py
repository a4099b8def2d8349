"""What is known of an entity, from one document or from many: its names, type and gender, and what surrounds it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import sqrt
from typing import Any

from coref_ext.collection.frequencies import is_plural, rarity, topicality
from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.names import Relation, index_keys, parse, relation
from coref_ext.collection.spotting import appositives, names_of, regions_of
from coref_ext.text.lang.en.lexicon import PRONOUN_GENDERS, Gender

_GENDERS = {Gender.MALE: "male", Gender.FEMALE: "female"}
_CLEAR = 3  # so many times the other gender's count
_COMPARED_NAMES = 6
# What one document gives an entity: its chief words and names, and the words nearest the entity's first mentions.
_TOPIC_WORDS, _NEIGHBOURS, _NEAR_WORDS = 20, 12, 12
_REACH, _FIRST_MENTIONS = 8, 4
# An entity of many documents keeps only so many words and neighbours, the most frequent.
_KEPT = {"words": 80, "neighbours": 40, "regions": 6}
_COUNTS = "names", "articles", "types", "genders", "words", "neighbours", "regions"

Counts = dict[str, int]


@dataclass(eq=False)
class Profile:
    """Each count is of appearances: of the entities, in single documents, that this one is made of."""

    appearances: int = 0
    names: Counts = field(default_factory=dict)
    articles: Counts = field(default_factory=dict)  # of each name, after "the"
    types: Counts = field(default_factory=dict)
    genders: Counts = field(default_factory=dict)
    words: Counts = field(default_factory=dict)
    neighbours: Counts = field(default_factory=dict)  # other entities, each by one word of its name
    regions: Counts = field(default_factory=dict)  # of a place: "texas", for "Paris, Texas"
    given: list[str] = field(default_factory=list)  # the user's name for it, and then their aliases

    def __post_init__(self) -> None:
        self.sum_up()

    def to_json(self) -> dict[str, Any]:
        """The arguments that make this profile again."""
        return {name: value for name in ("appearances", *_COUNTS, "given") if (value := getattr(self, name))}

    def copy(self) -> "Profile":
        """One that can be changed without changing this."""
        return Profile(self.appearances, given=self.given, **{name: dict(getattr(self, name)) for name in _COUNTS})

    def add(self, other: "Profile", sign: int = 1) -> "Profile":
        """Takes in what `other` knows or, with a `sign` of -1, takes it out again."""
        self.appearances += sign * other.appearances
        for name in _COUNTS:
            counts: Counts = getattr(self, name)
            if not counts and sign > 0:
                counts.update(getattr(other, name))
                continue
            for key, count in getattr(other, name).items():
                if (total := counts.get(key, 0) + sign * count) > 0:
                    counts[key] = total
                else:
                    counts.pop(key, None)
            if name in _KEPT and len(counts) > 1.5 * _KEPT[name]:
                # Among equals the latest stay, or no new word could ever get in.
                setattr(
                    self, name, {key: counts[key] for key in sorted(counts, key=counts.__getitem__)[-_KEPT[name] :]}
                )
            elif not self.appearances and sign < 0 and not self.given:
                counts.clear()
        self.sum_up()
        return self

    def sum_up(self) -> None:
        """Sets `type`, `gender`, `is_person`, `name` and `chief_names` from the counts."""
        self.type = max(self.types, key=self.types.__getitem__) if self.types else None
        male, female = self.genders.get("male", 0), self.genders.get("female", 0)
        self.gender = "male" if male > _CLEAR * female else "female" if female > _CLEAR * male else None
        self.is_person = self.type == "person" or (self.type is None and self.gender is not None)
        used = sorted(self.names, key=self.names.__getitem__, reverse=True)
        if self.is_person and not self.genders and used:  # "Americans" and "the Inuit" are no one's surnames
            self.is_person = not (is_plural(used[0]) or self._takes_article(used[0]))
        self.name = self.given[0] if self.given else self._best_of(used)
        self.chief_names = list(dict.fromkeys(filter(None, [self.name, *self.given, *used[:_COMPARED_NAMES]])))

    def _best_of(self, used: list[str]) -> str:
        """The name most used, unless that is a short form of another, or the other with a title."""
        if len(used) < 2:
            return "".join(used)

        def fullness(text: str) -> tuple[bool, bool, bool]:
            name = parse(text)
            is_titled = self.is_person and bool(name.form.title)
            is_full = len(name.form.words if self.is_person else name.words) > 1 and " " in text
            return is_full, not is_titled, not (is_full and name.is_capitals)

        # A place's longer name may be another place's: "British India".
        least = Relation.ACRONYM if self.type == "place" else Relation.END
        return max((one for one in used if relation(used[0], one, self.is_person) >= least), key=fullness)

    @property
    def aliases(self) -> list[str]:
        """Its other names: the user's, and then the most used."""
        used = sorted(self.names, key=self.names.__getitem__, reverse=True)
        return [one for one in dict.fromkeys([*self.given, *used]) if one != self.name]

    @property
    def in_a_sentence(self) -> str:
        """Its name, after "the" if it is mostly written so."""
        return f"the {self.name}" if self._takes_article(self.name) else self.name

    def _takes_article(self, name: str) -> bool:
        return 2 * self.articles.get(name, 0) > self.names.get(name, 0)

    @property
    def full_names(self) -> list[str]:
        """Its chief names, less the single words that its name's own keys cover: "Lopez" beside "Mara Lopez"."""
        if len(self.chief_names) < 2:
            return self.chief_names
        covered = index_keys(self.name, self.is_person)
        short = ((one, parse(one).form.words if self.is_person else parse(one).words) for one in self.chief_names[1:])
        return [self.name, *[one for one, words in short if len(words) > 1 or f"~{words[0]}" not in covered]]

    def index_keys(self) -> dict[str, None]:
        """The keys to file it under."""
        return {key: None for name in self.full_names for key in index_keys(name, self.is_person)}


def telling_words(words: Iterable[str], most: int) -> list[str]:
    """The words, in lower case, that say most of a text: the rare, and the repeated."""
    counts = Counter(filter(topicality, map(str.lower, words)))
    weights = {word: topicality(word) * sqrt(count) for word, count in counts.items()}
    return sorted(weights, key=weights.__getitem__, reverse=True)[:most]


def _chief_word(name: str, entity: dict[str, Any]) -> str:
    """The word that a name's short forms keep too: a surname, or else the rarest."""
    return parse(name).form.words[-1] if entity.get("type") == "person" else max(parse(name).words, key=rarity)


class DocumentProfiles:
    """The profiles of one document's entities. A place is an index into the line's `entities`."""

    def __init__(self, line: PredictedLine) -> None:
        self._line = line
        found = {place: names for place, entity in enumerate(line.entities) if (names := names_of(line, entity))}
        # The entities with proper names, the most mentioned first, and among equals the fullest names.
        order = sorted(found, key=lambda place: (-len(line.entities[place]["mentions"]), -len(found[place][0])))
        self.named = {place: found[place] for place in order}
        words = (_chief_word(names[0], line.entities[place]) for place, names in self.named.items())
        self._neighbours = list(dict.fromkeys(words))[: _NEIGHBOURS + 1]

    @cached_property
    def appositives(self) -> dict[int, int]:
        """The descriptions that take the id of a name beside them, each with that name's place."""
        return appositives(self._line, self.named)

    @cached_property
    def _topic(self) -> list[str]:
        return telling_words(self._line.words, _TOPIC_WORDS)

    def __getitem__(self, place: int) -> Profile:
        line, entity = self._line, self._line.entities[place]
        names = self.named.get(place) or [" ".join(entity["name"].split())]
        own = {word for name in names for word in parse(name).words} | set(" ".join(names).lower().split())
        near: list[str] = []
        for mention in entity["mentions"][:_FIRST_MENTIONS]:
            first = line.word_at(mention["start"])
            near += line.words[max(0, first - _REACH) : first + _REACH + 2]
        rarest = sorted(dict.fromkeys(filter(topicality, map(str.lower, near))), key=topicality, reverse=True)
        words = [word for word in (*self._topic, *rarest[:_NEAR_WORDS]) if word not in own]
        texts = [" ".join(line.text_of(mention).lower().split()) for mention in entity["mentions"]]
        gender = self._gender(entity, names, texts)
        return Profile(
            appearances=1,
            names=dict.fromkeys(names, 1),
            articles={name: 1 for name in names if f"the {name.lower()}" in texts},
            types={entity["type"]: 1} if entity.get("type") else {},
            genders={gender: 1} if gender else {},
            words=dict.fromkeys(words, 1),
            neighbours={key: 1 for key in self._neighbours if key not in own},
            regions=dict.fromkeys(regions_of(line, entity, names), 1) if entity.get("type") == "place" else {},
        )

    def _gender(self, entity: dict[str, Any], names: list[str], texts: list[str]) -> str | None:
        """As a title shows it, or else the pronouns, where they agree."""
        if entity.get("type") in ("person", None):
            for name in names:
                if (titled := parse(name).form.gender) is not None:
                    return _GENDERS[titled]
        found = list(map(PRONOUN_GENDERS.get, texts))
        male, female = found.count(Gender.MALE), found.count(Gender.FEMALE)
        return "male" if male > _CLEAR * female else "female" if female > _CLEAR * male else None

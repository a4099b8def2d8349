"""Gives each entity of a document its id, by comparing it with whole entities that the index finds."""

from collections import defaultdict
from collections.abc import Container, Iterable
from math import log
from typing import NamedTuple

from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.names import Relation, parse, relation, search_keys, without_article
from coref_ext.collection.profiles import DocumentProfiles, Profile
from coref_ext.collection.scoring import Scorer, conflict, overlap
from coref_ext.collection.store import Record, Store, StoredDocument

# A key of the index keeps so many entities, the latest seen, so that a lookup's cost does not grow with the collection.
MOST_NAMESAKES = 12
# Where more entities than this go by "Lopez" alone, a fuller name is not compared with them.
MOST_SHORT_NAMESAKES = 2
# In log-odds: the lead that the best candidate needs over a rival, and that a merger needs over the threshold.
_LEAD, _MARGIN = 1.0, 0.5


class Choice(NamedTuple):
    """The entity that a profile belongs to, if any, and others that turn out to be the same."""

    entity: Record | None
    duplicates: tuple[Record, ...] = ()


def known_key(name: str) -> str:
    """The key of the index under which the user's entities of this name are."""
    return "!" + "".join(parse(name).form.words)


class Linker:
    """Works inside one of the store's transactions."""

    def __init__(self, store: Store, scorer: Scorer) -> None:
        self.store, self.score = store, scorer

    def add(self, id: str, content: bytes, digest: str) -> None:
        """Stores a predicted line and links its entities. It replaces any of that id, whose entities keep theirs."""
        old, line = self.store.document(id), PredictedLine.of_json(content)
        before = self._appearances(old) if old else []
        earlier: dict[str, list[int]] = defaultdict(list)
        for profile, number in before:
            earlier[parse(profile.name).key].append(number)

        document, profiles = self.store.put_document(id, content, line.text, digest), DocumentProfiles(line)
        present: set[Record] = set()
        has_list = self._has_list()
        for place in self.places(line, profiles):
            profile = profiles[place]
            choice = Choice(self.known(profile, id, place in profiles.named) if has_list else None)
            if choice.entity is None and place not in profiles.named:
                continue
            if choice.entity is None and earlier and (numbers := earlier.get(parse(profile.name).key)):
                kept = self.store.entity(numbers.pop(0))
                choice = Choice(None if conflict(profile, kept.profile) else kept)
            if choice.entity is None:
                choice = self.choose(profile, present)
            record = choice.entity or self.store.new_entity()
            self.change(record, profile)
            for duplicate in choice.duplicates:
                record = self.merge(record, duplicate)
            present.add(record)
            self.store.put_appearance(document, place, record.number, len(line.entities[place]["mentions"]))
        self.store.copy_appearances(document, profiles.appositives)
        # Only now, so that an entity of this document alone was still there to be found.
        for profile, number in before:
            self.change(self.store.entity(number), profile, -1)

    def remove(self, document: StoredDocument) -> None:
        """Takes out a document, and all that it told of its entities."""
        for profile, number in self._appearances(document):
            self.change(self.store.entity(number), profile, -1)
        self.store.delete_document(document)

    def identify(self, line: PredictedLine, id: str = "") -> dict[int, Record]:
        """By place, the entities that the line's would be linked to. Nothing is changed."""
        profiles, found = DocumentProfiles(line), dict[int, Record]()
        for place in self.places(line, profiles):
            profile, is_named = profiles[place], place in profiles.named
            record = self.known(profile, id, is_named)
            if record := record or (self.choose(profile, set(found.values())).entity if is_named else None):
                found[place] = record
        return found | {place: found[owner] for place, owner in profiles.appositives.items() if owner in found}

    def _appearances(self, document: StoredDocument) -> list[tuple[Profile, int]]:
        profiles = DocumentProfiles(document.line)
        places = (
            one for one in dict.fromkeys([*profiles.named, *document.entities]) if one not in profiles.appositives
        )
        return [(profiles[place], document.entities[place]) for place in places if place in document.entities]

    def _has_list(self) -> bool:
        return bool(self.store.value("SELECT 1 FROM names WHERE key >= '!' AND key < '\"' LIMIT 1"))

    def places(self, line: PredictedLine, profiles: DocumentProfiles) -> list[int]:
        """The entities that may get an id: those with proper names, and others that the user lists, as "aspirin"."""
        places = list(profiles.named)
        if self._has_list():
            taken = profiles.named.keys() | profiles.appositives
            others = ((place, one) for place, one in enumerate(line.entities) if place not in taken)
            places += [at for at, one in others if one["mentions"] and self.store.filed_under(known_key(one["name"]))]
        return places

    def known(self, profile: Profile, document: str, is_named: bool = True) -> Record | None:
        """The entity of the user's list that has one of the profile's names, where that leaves no doubt."""
        matches: dict[Record, list[int]] = {}
        for name in profile.chief_names:
            for record in map(self.store.entity, self.store.filed_under(known_key(name))):
                documents = (record.known or {}).get("in_documents")
                if (not documents or document in documents) and _is_listed(name, profile, record.profile, is_named):
                    matches.setdefault(record, [bool(documents), name == profile.name, 0])[-1] += 1
        best = max(matches.values(), default=None)
        tied = [record for record, rank in matches.items() if rank == best]
        if len(tied) < 2:
            return tied[0] if tied else None
        shared = {record: overlap(profile.words, record.profile.words) for record in tied}
        first, second, *_ = sorted(tied, key=shared.__getitem__, reverse=True)
        return first if shared[first] > 2 * shared[second] else None

    def candidates(self, profile: Profile) -> list[Record]:
        """The entities that have one of its names, or a longer or shorter form of one."""
        numbers: list[int] = []
        for name in profile.full_names:
            own, shorter = search_keys(name, profile.is_person)
            for key in own:
                numbers += self.store.filed_under(key)
            for key in shorter:
                if len(found := self.store.filed_under(key)) <= MOST_SHORT_NAMESAKES:
                    numbers += found
        return list(dict.fromkeys(map(self.store.entity, numbers)))

    def choose(self, profile: Profile, present: Container[Record] = ()) -> Choice:
        """The best candidate, unless another entity fits nearly as well. Those `present` are in the same document."""
        likely = {
            record: score + log(record.profile.appearances or 1)  # the often mentioned is the likelier meant
            for record in self.candidates(profile)
            if (score := self.score(profile, record.profile, record in present)) >= 0
        }
        if len(likely) < 2:
            return Choice(next(iter(likely), None))
        best, *others = sorted(likely, key=likely.__getitem__, reverse=True)
        whole, duplicates = best.profile.copy().add(profile), []
        for other in others:
            # Each must fit all of the entity so far: that both fit the new profile is not enough.
            score = self.score(whole, other.profile, best in present and other in present)
            both_known = whole.given and other.known
            if score >= _MARGIN and not both_known:
                duplicates.append(other)
                whole.given = whole.given or other.profile.given
                whole.add(other.profile)
            elif (score < 0 or both_known) and likely[best] - likely[other] < _LEAD:
                return Choice(None)
        return Choice(best, tuple(duplicates))

    def change(self, record: Record, profile: Profile, sign: int = 1, given: Iterable[str] | None = None) -> None:
        """Adds a profile to an entity or takes one out, sets any `given` names, and keeps the index in step."""
        before = record.profile.index_keys()
        if given is not None:
            record.profile.given = list(given)
        after = record.profile.add(profile, sign).index_keys()
        for key in before.keys() - after.keys():
            self.store.unfile(key, record.number)
        for key in after:
            self.store.file(key, record.number, MOST_NAMESAKES)
        self.store.changed(record)

    def merge(self, one: Record, other: Record) -> Record:
        """Makes two entities one, under the user's id or else the older. The retired id leads to it."""
        kept, retired = sorted((one, other), key=lambda record: (record.known is None, record.number))
        for key in retired.profile.index_keys():
            self.store.unfile(key, retired.number)
        self.change(kept, retired.profile)
        retired.profile, retired.merged_into = Profile(), kept.number
        self.store.changed(retired)
        self.store.db.execute("UPDATE appearances SET entity = ? WHERE entity = ?", (kept.number, retired.number))
        return kept


def _is_listed(name: str, profile: Profile, known: Profile, is_named: bool) -> bool:
    """Whether `name`, one of the profile's, is one that the user gave."""
    if not is_named:  # "an apple" is not Apple
        written = without_article(name)
        return any(without_article(one) in (written, written.lower()) for one in known.given)
    if name == profile.name and any(parse(name).words == parse(one).words for one in known.given):
        return True
    is_same = any(relation(name, one, profile.is_person) is Relation.SAME for one in known.given)
    return is_same and not conflict(profile, known)

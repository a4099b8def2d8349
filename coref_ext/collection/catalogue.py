"""A collection's entities, as users see them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic_core import from_json

from coref_ext.collection.profiles import Profile
from coref_ext.collection.store import Record, Store

_COUNTS = "count(DISTINCT document), coalesce(sum(mentions), 0)"


class CollectionEntity(NamedTuple):
    """One entity across documents, with how many of them mention it, and how often."""

    id: str
    name: str
    aliases: tuple[str, ...]
    type: str | None
    documents: int
    mentions: int


def described(store: Store, record: Record) -> CollectionEntity:
    """One entity, with its counts."""
    (counts,) = store.db.execute(f"SELECT {_COUNTS} FROM appearances WHERE entity = ?", (record.number,))
    return _entity(record.id, record.profile, *counts)


def catalogue(store: Store) -> Iterator[tuple[int, CollectionEntity]]:
    """Each entity that a document mentions, after its number. The most mentioned come first."""
    counts = store.db.execute(f"SELECT entity, {_COUNTS} FROM appearances GROUP BY entity ORDER BY 3 DESC, 1")
    for number, documents, mentions in counts:
        ((id, profile),) = store.db.execute("SELECT id, profile FROM entities WHERE number = ?", (number,))
        yield number, _entity(id, Profile(**from_json(profile)), documents, mentions)


def former_ids(store: Store) -> dict[int, list[str]]:
    """By an entity's number, the retired ids that lead to it."""
    retired = store.db.execute("SELECT number, id, merged_into FROM entities WHERE merged_into IS NOT NULL").fetchall()
    successors, found = {number: into for number, _, into in retired}, defaultdict(list)
    for number, id, _ in retired:
        while number in successors:
            number = successors[number]
        found[number].append(id)
    return dict(found)


def _entity(id: str, profile: Profile, documents: int, mentions: int) -> CollectionEntity:
    return CollectionEntity(id, profile.name, tuple(profile.aliases), profile.type, documents, mentions)

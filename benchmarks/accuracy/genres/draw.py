"""Splits the documents, and draws the benchmark's pronouns from those of dev and test."""

import hashlib
import random
import re
from collections import Counter, defaultdict
from itertools import combinations

import networkx
from more_itertools import divide, windowed

from benchmarks.accuracy.genres.documents import GENRES, Text
from benchmarks.accuracy.genres.labels import Item
from benchmarks.accuracy.genres.prose import Span, plain, pronouns
from coref_ext.errors import CorefError

SEED = 0
SHARES = {"train": 0.5, "dev": 0.25, "test": 0.25}
PER_SPLIT = 110  # items of one genre
LABELLED_TWICE = 220
SHEETS = 4
CAP = 8  # items from one document. It is raised only as far as a genre with few documents needs.
_MOST_WEIGHT = 30  # pronouns that a document counts for, so that two long ones do not fill a split
SHINGLE = 8  # words
NEAR_DUPLICATE = 0.3  # the share of the shorter document's shingles that the other has too


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", plain(text))


def near_duplicates(documents: list[Text]) -> list[list[Text]]:
    """The documents in groups, such that two that share much of their wording are in the same group."""
    shingles = [set(windowed(_words(one.text), SHINGLE)) for one in documents]
    holders = defaultdict(list)
    for index, own in enumerate(shingles):
        for shingle in own:
            holders[shingle].append(index)
    graph = networkx.empty_graph(len(documents))
    for (a, b), shared in Counter(pair for some in holders.values() for pair in combinations(some, 2)).items():
        if shared >= NEAR_DUPLICATE * min(len(shingles[a]), len(shingles[b])):
            graph.add_edge(a, b)
    return [[documents[index] for index in sorted(group)] for group in networkx.connected_components(graph)]


def split_documents(documents: list[Text]) -> list[Text]:
    """Deal each genre's groups, in order of a hash of their ids, to the split that most lacks its share of pronouns."""
    splits: dict[str, str] = {}
    for genre in GENRES:
        groups = near_duplicates([one for one in documents if one.genre == genre])
        held = dict.fromkeys(SHARES, 0)
        for group in sorted(groups, key=lambda group: hashlib.sha256(group[0].id.encode()).digest()):
            split = min(SHARES, key=lambda split: held[split] / SHARES[split])
            held[split] += sum(min(len(pronouns(one.text, one.format)), _MOST_WEIGHT) for one in group)
            splits |= {one.id: split for one in group}
    return [one._replace(split=splits[one.id]) for one in documents]


def distinct_pronouns(documents: list[Text]) -> dict[str, list[tuple[str, Span]]]:
    """Each split's pronouns. Boilerplate counts once, and not at all if another split has it too."""
    places = defaultdict(list)
    for one in documents:
        for start, end in pronouns(one.text, one.format):
            before, after = _words(one.text[max(start - 200, 0) : start]), _words(one.text[start : end + 200])
            places[(*before[-5:], *after[:6])].append((one.split, one.id, (start, end)))
    found = defaultdict(list)
    for (split, id, span), *others in places.values():
        if all(other[0] == split for other in others):
            found[split].append((id, span))
    return found


def _sample(candidates: list[tuple[str, Span]], rng: random.Random) -> list[tuple[str, Span]]:
    if len(candidates) < PER_SPLIT:
        raise CorefError(f"a split of a genre has {len(candidates)} pronouns, and {PER_SPLIT} are needed")
    seen, ranked = Counter[str](), []
    for id, span in rng.sample(candidates, len(candidates)):
        seen[id] += 1
        ranked.append((max(seen[id], CAP), id, span))
    return [(id, span) for _, id, span in sorted(ranked, key=lambda row: row[0])[:PER_SPLIT]]


def draw_items(documents: list[Text]) -> list[Item]:
    """The items, numbered in the order of the sheets. Each sheet has an equal part of every genre."""
    rng, rows = random.Random(SEED), []
    for place, genre in enumerate(GENRES):
        candidates = distinct_pronouns([one for one in documents if one.genre == genre])
        drawn = sorted(_sample(candidates["dev"], rng) + _sample(candidates["test"], rng))
        rows += [(sheet, place, *one) for sheet, part in enumerate(divide(SHEETS, drawn), 1) for one in part]
    twice = set(rng.sample(range(1, len(rows) + 1), LABELLED_TWICE))
    return [
        Item(number, id, *span, [str(sheet), str(SHEETS + 1)] if number in twice else [str(sheet)])
        for number, (sheet, _, id, span) in enumerate(sorted(rows), 1)
    ]

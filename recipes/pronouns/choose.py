"""Chooses the pronouns to label, from the passages that `readings` saved: some at random, and most for doubt."""

import json
import random
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import typer
from more_itertools import divide

from benchmarks.accuracy.genres.documents import LISTING, Text, write_listing
from benchmarks.accuracy.genres.draw import distinct_pronouns
from benchmarks.accuracy.genres.labels import Item, write_rows
from benchmarks.accuracy.genres.prose import PRONOUNS, Span, pronouns
from coref_ext.errors import CorefError
from recipes.pronouns.readings import QUOTAS, all_documents

FOLDER = Path(__file__).parent
SEED = 0
SHEETS = 8
RANDOM_SHARE = 0.25
SURE = 0.95  # a link with less confidence is in doubt
CAP = 6  # doubtful items of a passage before other passages' come first, as one chain repeats one doubt

Reading = list[list[tuple[int, int, float]]]  # a model's entities: each mention's start, end and confidence
Place = tuple[str, Span]  # a document's id, and a pronoun in it


class Doubt(NamedTuple):
    confidence: float  # 0 where the models disagree
    reason: str


def _link(reading: Reading, pronoun: Span, text: str) -> tuple[list[Span], float]:
    """The mentions of the pronoun's entity that are not pronouns, and the model's confidence in the pronoun."""
    for entity in reading:
        for start, end, confidence in entity:
            if (start, end) == pronoun:
                return [(a, b) for a, b, _ in entity if text[a:b].lower() not in PRONOUNS.split()], confidence
    return [], 1.0


def _has_antecedent_in(own: list[Span], other: list[Span], pronoun: Span) -> bool:
    """Whether the antecedent among `own` starts or ends where one of `other` does, as models differ on modifiers."""
    start, end = max((span for span in own if span[0] < pronoun[0]), default=min(own))
    return any(start == a or end == b for a, b in other)


def doubt(readings: list[Reading], pronoun: Span, text: str) -> Doubt | None:
    """How two models disagree on a pronoun or doubt it. None if they agree and are sure."""
    (first, one), (second, other) = (_link(reading, pronoun, text) for reading in readings)
    if bool(first) != bool(second):
        return Doubt(0, "one-linked")
    if first and not (_has_antecedent_in(first, second, pronoun) and _has_antecedent_in(second, first, pronoun)):
        return Doubt(0, "different")
    return Doubt(min(one, other), "unsure") if min(one, other) < SURE else None


def choose(pool: Mapping[Place, tuple[int, Doubt | None]], quota: int, rng: random.Random) -> dict[Place, str]:
    """Each chosen pronoun's reason. `pool` gives its passage's number and its doubt.

    The random ones are a uniform sample of the pool. If too few are in doubt, that sample grows.
    """
    if len(pool) < quota:
        raise CorefError(f"a genre has {len(pool)} pronouns that were read, and {quota} are needed: read more passages")
    order, seen, ranked = rng.sample(sorted(pool), len(pool)), Counter[int](), []
    for place in order:
        passage, found = pool[place]
        if found:
            seen[passage] += 1
            ranked.append((max(seen[passage], CAP), found, place))
    ranked.sort(key=lambda row: (row[0], row[1].confidence))
    for count in range(round(quota * RANDOM_SHARE), quota + 1):
        chosen = dict.fromkeys(order[:count], "random")
        doubtful = [(place, found.reason) for _, found, place in ranked if place not in chosen]
        if count + len(doubtful) >= quota:
            break
    return chosen | dict(doubtful[: quota - count])


def choose_items(documents: list[Text], readings: Path) -> list[Item]:
    """The items, numbered in the order of the sheets. Each sheet has an equal part of every genre, or one more."""
    rng, rows = random.Random(SEED), list[tuple[int, Place, str]]()
    passages = [json.loads(line) for line in readings.read_text("utf-8").splitlines()]
    for genre, quota in QUOTAS.items():
        own = {one.id: one for one in documents if one.genre == genre}
        allowed, pool = set(distinct_pronouns(list(own.values()))["train"]), {}
        for number, passage in enumerate(passages):
            if one := own.get(passage["document"]):
                for span in pronouns(one.text, one.format):
                    if passage["start"] <= span[0] < passage["end"] and (one.id, span) in allowed:
                        pool[one.id, span] = number, doubt(passage["readings"], span, one.text)
        sheets = [(len(rows) + sheet) % SHEETS + 1 for sheet in range(SHEETS)]  # the larger parts take turns
        parts = divide(SHEETS, sorted(choose(pool, quota, rng).items()))
        rows += [(sheet, *row) for sheet, part in zip(sheets, parts, strict=True) for row in part]
    return [
        Item(number, id, *span, [str(sheet)], reason)
        for number, (sheet, (id, span), reason) in enumerate(sorted(rows, key=lambda row: row[0]), 1)
    ]


def main(readings: Path) -> None:
    """Write items.jsonl and documents.tsv beside this script."""
    if any(FOLDER.glob("labels-*")):
        raise CorefError(f"the labels in {FOLDER} are for the items that are there")
    documents = all_documents()
    items = choose_items(documents, readings)
    used = {item.document for item in items}
    write_listing([one for one in documents if one.id in used], FOLDER / LISTING.name)
    write_rows(items, FOLDER / "items.jsonl")


if __name__ == "__main__":
    typer.run(main)

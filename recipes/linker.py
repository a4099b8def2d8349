"""Fits the weights by which a collection links entities, on GUM's training documents that allow commercial use."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from math import log
from pathlib import Path

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy.linking import UNLINKED, Labelled, labelled, report
from coref_ext.collection.frequencies import rarity
from coref_ext.collection.linker import Linker
from coref_ext.collection.names import parse
from coref_ext.collection.profiles import DocumentProfiles, Profile
from coref_ext.collection.scoring import WEIGHTS, Scorer, features
from coref_ext.collection.store import Record, Store
from coref_ext.resources.shipped import DEFAULT_MODEL

SEED = 13
ROUNDS = 4  # orders of the documents
LEAST_PROBABILITY = 0.5  # of a link. The made-up namesakes already weigh against a wrong one.
INVERSE_PENALTY = 15.0
# GUM has hardly two people of one name, so we make some. The commonest names get so many for each true link.
NAMESAKES = 2.0

Example = tuple[dict[str, float], bool]


def appearances(document: Labelled) -> list[tuple[str, Profile]]:
    """The label and profile of each entity that stands for one of GUM's, in the order in which they are linked."""
    labels, profiles = document.labels, DocumentProfiles(document.line)
    return [(labels[place], profiles[place]) for place in profiles.named if place in labels]


def thinned(profile: Profile, share: float, draw: random.Random) -> Profile:
    """With less around it, as in a short text. Three parts of one article have more in common than most documents."""
    words, neighbours = (
        {key: 1 for key in keys if draw.random() < share} for keys in (profile.words, profile.neighbours)
    )
    return replace(profile, words=words, neighbours=neighbours)


def are_known_apart(one: str, other: str) -> bool:
    """An entity with no Wikipedia link is told only from the others of its own text."""
    texts = {label.rpartition("-")[0] for label in (one, other) if label.startswith(UNLINKED)}
    return len(texts) < 2


def examples(documents: list[list[tuple[str, Profile]]], draw: random.Random) -> Iterator[Example]:
    """Builds the true collection, and on the way compares each profile with the candidates that the index finds."""
    store = Store(":memory:")
    linker, records = Linker(store, Scorer({}, 0)), dict[str, Record]()
    people = [pair for document in documents for pair in document if pair[1].is_person]
    with store.transaction(write=True):
        for document in draw.sample(documents, len(documents)):
            present, share = set[Record](), draw.choice([1.0, 1.0, 0.5])
            for label, profile in document:
                profile, own = thinned(profile, share, draw), records.get(label)
                for record in linker.candidates(profile):
                    found = features(profile, record.profile, record in present)
                    if found and (record is own or are_known_apart(label, record.id) or profile.is_person):
                        yield found, record is own
                if own is not None and own not in present and profile.is_person:
                    yield from with_namesake(profile, own.profile, label, people, draw)
                records[label] = own or store.new_entity(label)
                linker.change(records[label], profile)
                present.add(records[label])


def with_namesake(
    profile: Profile, known: Profile, label: str, people: list[tuple[str, Profile]], draw: random.Random
) -> Iterator[Example]:
    """A stranger under this person's name: the likelier, the commoner the name's words are."""
    commonness = 1 - min(1.0, sum(map(rarity, parse(profile.name).form.words)))
    for _ in range(int(NAMESAKES * commonness + draw.random())):
        other, stranger = draw.choice(people)
        stranger = replace(profile, words=stranger.words, neighbours=stranger.neighbours)
        if other != label and (found := features(thinned(stranger, draw.choice([1.0, 0.5]), draw), known)):
            yield found, False


def fit(documents: list[Labelled]) -> Scorer:
    """Logistic regression, with no intercept: each relation between names has its own."""
    draw, profiles = random.Random(SEED), list(map(appearances, documents))
    found, labels = zip(*(example for _ in range(ROUNDS) for example in examples(profiles, draw)), strict=True)
    columns = DictVectorizer(sparse=False)
    model = LogisticRegression(C=INVERSE_PENALTY / ROUNDS, fit_intercept=False, max_iter=1000)
    model.fit(columns.fit_transform(found), labels)
    weights = dict(zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True))
    return Scorer(weights, round(log(LEAST_PROBABILITY / (1 - LEAST_PROBABILITY)), 2))


def main(model: str = DEFAULT_MODEL, lines: Path | None = None, output: Path = WEIGHTS) -> None:
    """Fit the weights, write them, and score them. --lines keeps the model's output, and is read if it is there."""
    training = labelled("train-commercial", model, lines)
    scorer = fit(training)
    output.write_text(json.dumps({"threshold": scorer.threshold, "weights": scorer.weights}, indent=2) + "\n")
    report("GUM train", training, scorer)
    report("GUM dev", labelled("dev", model, lines), scorer)


if __name__ == "__main__":
    typer.run(main)

"""Fits the weights of `coref_ext/rewriting/calibration.py`, on documents that the model has not learned from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import typer
from more_itertools import map_reduce
from scipy.optimize import minimize

import coref_ext
from benchmarks.accuracy.genres.documents import listing_of, load_documents
from benchmarks.accuracy.genres.labels import read_items, read_labels
from benchmarks.accuracy.genres.scoring import is_right
from benchmarks.accuracy.rewriting import is_among, right_names
from coref_ext.document import Document
from coref_ext.resolution import Resolution
from coref_ext.resources import read_data
from coref_ext.rewriting.calibration import WEIGHTS, traits
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.referents import find_candidates
from recipes.pronouns.corpus import FOLDER, is_held_out

PRIOR_DEVIATION = 0.5  # of each weight, about zero


class Judged(NamedTuple):
    """One edit: its path's probability, its traits, and whether it is right."""

    path: float
    traits: Sequence[str]
    is_right: bool


def fit(edits: Sequence[Judged]) -> dict[str, float]:
    """The likeliest weights, where an edit is right with probability a · confidence ^ exp(b).

    a allows for names that the labels do not list, and b for the paths' scale. Neither changes the edits' order.
    """
    paths, right = np.array([one.path for one in edits]), np.array([one.is_right for one in edits])
    has = np.array([[trait in one.traits for trait in WEIGHTS] for one in edits])

    def loss(values: np.ndarray) -> float:
        a, b, weights = values[0], values[1], values[2:]
        chances = (a * paths ** np.exp(b + has @ weights)).clip(1e-6)
        return np.sum((weights / PRIOR_DEVIATION) ** 2) / 2 - np.log(np.where(right, chances, 1 - chances)).sum()

    free = len(WEIGHTS) + 1
    best = minimize(loss, [0.95] + [0] * free, bounds=[(0.5, 0.999)] + [(None, None)] * free)
    return dict(zip(WEIGHTS, best.x[2:].tolist(), strict=True))


def name_edits(result: Resolution) -> Iterator[tuple[Edit, float, list[str]]]:
    """Each edit that writes a name for a pronoun, with its path's probability and its traits."""
    document, grouping = result.document, result.grouping
    assert grouping is not None  # a model's results have one
    candidates = find_candidates(document, grouping)
    for edit, span in result.rewritten(min_confidence=0).mention_of.items():
        mention, referent, path = candidate = candidates[span]
        if edit.start == document.characters(mention.core)[0] and not referent.members:
            yield edit, path, traits(document, candidate)


def by_pronoun_labels(results: dict[str, Resolution]) -> Iterator[Judged]:
    """The edits of the model-labelled pronouns in these documents, by their ids."""
    labels, items = read_labels(FOLDER), map_reduce(read_items(FOLDER), lambda item: item.document)
    for id, result in results.items():
        label_at = {item.start: labels[item.number] for item in items[id] if item.number in labels}
        for edit, path, own in name_edits(result):
            if (label := label_at.get(edit.start)) and label.none != "unclear":
                yield Judged(path, own, is_right(edit.text, label, result.document.as_text.text))


def by_key(pairs: Iterable[tuple[Document, Resolution]]) -> Iterator[Judged]:
    """The edits of each result, judged by its key as the benchmark of replacements judges them."""
    for key, result in pairs:
        names = right_names(key)
        for edit, path, own in name_edits(result):
            yield Judged(path, own, is_among(edit.text, names.get(edit.start, [])))


def main(model: str = "coref://english", corpus: str = "coref://ontogum/dev") -> None:
    """Print each weight, and the number of edits that it rests on."""
    resolver, keys = coref_ext.load(model), list(read_data(corpus))
    texts = {id: text for id, text in load_documents(listing_of(FOLDER)).items() if is_held_out(id)}
    results = resolver.resolve_all({"text": one.text, "format": one.format} for one in texts.values())
    edits = list(by_pronoun_labels(dict(zip(texts, results, strict=True))))
    edits += by_key(zip(keys, resolver.resolve_all(keys), strict=True))
    for trait, weight in fit(edits).items():
        print(f'"{trait}": {weight:.2f},  # {sum(trait in one.traits for one in edits)} edits')


if __name__ == "__main__":
    typer.run(main)

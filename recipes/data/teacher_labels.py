"""Labels text with teachers' probabilities, for a smaller model to learn from. A stopped run goes on where it was."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from coref_ext.common.storage import atomic_path
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree
from coref_ext.document import Cluster, Document, SoftLabel, Span
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.formats.json.lines import document_to_json, format_line
from recipes.data.teacher_outputs import teacher_outputs

LEAST = 0.02  # a smaller probability is left out
LINK_ODDS = 0.5  # a span joins an entity that is at least this likely, against having no antecedent


def to_json(document: Document) -> dict[str, Any]:
    """A document's line, with its soft labels, as `read_model_labelled` reads it."""
    rows = [[*span, *one] for span, one in (document.labels.soft_labels or {}).items()]
    return document_to_json(document) | {"teacher": rows}


def voted(outputs: Sequence[DecodedSpans]) -> DecodedSpans:
    """Several teachers' outputs as one: the mean of their probabilities, in which a pruned span has 0.

    The first teacher gives the entity types.
    """
    spans = sorted({Span(*span) for one in outputs for span in one.spans.tolist()})
    places = {span: place for place, span in enumerate(spans)}
    mentions, rows = np.zeros(len(spans)), [defaultdict[int, float](float) for _ in spans]
    for one in outputs:
        own = np.array([places[Span(*span)] for span in one.spans.tolist()], np.int64)
        mentions[own] += one.mention_probabilities / len(outputs)
        for row, column in zip(*one.links.probabilities.nonzero(), strict=True):
            mass = float(one.links.probabilities[row, column]) / len(outputs)
            rows[own[row]][int(own[one.links.candidates[row, column]])] += mass
    shape = len(spans), max([1, *map(len, rows)])
    links = AntecedentTree(_antecedents(rows), np.zeros(shape, np.int64), np.zeros(shape, np.float32))
    for place, masses in enumerate(rows):
        links.candidates[place, : len(masses)] = list(masses)
        links.probabilities[place, : len(masses)] = list(masses.values())
    table, alone = np.array(spans, np.int64).reshape(-1, 2), np.zeros(len(spans), bool)
    return DecodedSpans(outputs[0].document, table, mentions, alone, links, outputs[0].typed)


def _antecedents(rows: Sequence[dict[int, float]]) -> np.ndarray:
    """From left to right, by entity: teachers that choose different mentions of one entity agree."""
    antecedents, entity = np.full(len(rows), ROOT), list(range(len(rows)))
    for span, masses in enumerate(rows):
        votes = Counter[int]()
        for antecedent, mass in masses.items():
            votes.update({entity[antecedent]: mass})
        for best, mass in votes.most_common(1):
            if mass >= LINK_ODDS * (1 - votes.total()):
                antecedents[span] = max((one for one in masses if entity[one] == best), key=masses.__getitem__)
                entity[span] = best
    return antecedents


def labelled(outputs: Sequence[DecodedSpans]) -> Document:
    """The document, with the clusters that the teachers vote for, and the mean of their probabilities."""
    clusters = consistent_entities(voted(outputs)).clusters
    return replace(outputs[0].document, clusters=clusters).with_labels(soft_labels=soft_labels(clusters, outputs))


def soft_labels(clusters: list[Cluster], outputs: Sequence[DecodedSpans]) -> dict[Span, SoftLabel]:
    """A teacher that pruned a span gives it 0 as a mention, and has no say in its antecedent."""
    entity = defaultdict(count(len(clusters)).__next__, {span: n for n, one in enumerate(clusters) for span in one})
    mention, referring = defaultdict[Span, float](float), defaultdict[Span, float](float)
    antecedents, types = defaultdict[Span, list[Counter[int]]](list), defaultdict[Span, Counter[str]](Counter)
    for linked in outputs:
        spans = [Span(*span) for span in linked.spans.tolist()]
        rows = (part.tolist() for part in (linked.mention_probabilities, *linked.links[1:]))
        for span, is_mention, candidates, masses in zip(spans, *rows, strict=True):
            mention[span] += is_mention / len(outputs)
            antecedents[span].append(Counter())
            for candidate, mass in zip(candidates, masses, strict=True):
                if mass > 0:  # the others fill the row
                    antecedents[span][-1][entity[spans[candidate]]] += mass
        if typed := linked.typed:
            for pair, row in typed.rows.items():
                span = Span(*pair)
                referring[span] += float(typed.referring[row]) / len(outputs)
                types[span].update(dict(zip(typed.names, typed.types[row].tolist(), strict=True)))

    def soft_label(span: Span) -> SoftLabel:
        means = {number: fmean(one[number] for one in antecedents[span]) for number in set().union(*antecedents[span])}
        likely = tuple((number, _floored(mass)) for number, mass in sorted(means.items()) if mass >= LEAST)
        kind = types[span].most_common(1)[0][0] if types[span] else None
        return SoftLabel(entity[span], _floored(mention[span]), likely, _floored(referring[span]), kind)

    clustered = {span for cluster in clusters for span in cluster}
    for span in clustered - mention.keys():  # a rule of the entity builder made it
        mention[span] = 1.0
    found = {span: soft_label(span) for span in sorted({*mention, *referring})}
    wanted = {number for one in found.values() for number, _ in one.antecedents}
    return {
        span: one
        for span, one in found.items()
        if span in clustered or one.antecedents or one.entity in wanted or max(one.mention, one.referring) >= LEAST
    }


def _floored(probability: float) -> float:
    """To three places, and down, so that no sum passes 1."""
    return int(probability * 1000) / 1000


def label(text: str, output: Path, teachers: Sequence[str]) -> None:
    """Write the corpus `text` with the teachers' soft labels. Their outputs are kept in a folder beside it."""
    folder = output.parent / "teacher-outputs"
    every = zip(*(teacher_outputs(text, teacher, folder) for teacher in teachers), strict=True)
    with atomic_path(output) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(format_line(to_json(labelled(one))) + "\n" for one in every)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a corpus, whose own labels are not read")
    parser.add_argument("output", type=Path, help="a .jsonl file")
    parser.add_argument("teachers", nargs="+", help="archives or coref:// names")
    label(**vars(parser.parse_args()))

"""Several teachers' links for one document, as one set of links."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree
from coref_ext.document import Span
from coref_ext.entities.grouping import DecodedSpans

LINK_ODDS = 0.5  # a span joins an entity that is at least this likely, against having no antecedent


def voted(outputs: Sequence[DecodedSpans]) -> DecodedSpans:
    """The mean of their probabilities, in which a pruned span has 0. The first gives the types."""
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
    links = AntecedentTree(_heads(rows), np.zeros(shape, np.int64), np.zeros(shape, np.float32))
    for place, masses in enumerate(rows):
        links.candidates[place, : len(masses)] = list(masses)
        links.probabilities[place, : len(masses)] = list(masses.values())
    table, alone = np.array(spans, np.int64).reshape(-1, 2), np.zeros(len(spans), bool)
    return DecodedSpans(outputs[0].document, table, mentions, alone, links, outputs[0].typed)


def _heads(rows: Sequence[dict[int, float]]) -> np.ndarray:
    """From left to right, by entity: teachers that choose different mentions of one entity agree."""
    heads, entity = np.full(len(rows), ROOT), list(range(len(rows)))
    for span, masses in enumerate(rows):
        votes = Counter[int]()
        for antecedent, mass in masses.items():
            votes.update({entity[antecedent]: mass})
        for best, mass in votes.most_common(1):
            if mass >= LINK_ODDS * (1 - votes.total()):
                heads[span] = max((one for one in masses if entity[one] == best), key=masses.__getitem__)
                entity[span] = best
    return heads

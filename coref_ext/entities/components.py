"""The papers' entities: the connected components of the antecedent tree."""

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import confidences, entities
from coref_ext.document import Span
from coref_ext.entities.grouping import DecodedSpans, Grouping, Join


def connected_components(linked: DecodedSpans) -> Grouping:
    """Every link is accepted. Its probability is the mass of the span's antecedents in its entity."""
    heads, spans = linked.links.antecedents, [Span(*span) for span in linked.spans.tolist()]
    members = entities(heads, linked.stands_alone)
    confidence = confidences(linked.links, linked.mention_probabilities).tolist()
    return Grouping(
        [[spans[member] for member in entity] for entity in members],
        [[confidence[member] for member in entity] for entity in members],
        [Join(spans[span], spans[heads[span]], confidence[span]) for span in np.flatnonzero(heads != ROOT).tolist()],
    )

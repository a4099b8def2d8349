"""The papers' entities: the connected components of the antecedent tree."""

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import confidences, entities
from coref_ext.document import Span
from coref_ext.entities.grouping import DecodedSpans, Grouping, Join


def connected_components(decoded: DecodedSpans) -> Grouping:
    """Every link is accepted. Its probability is the mass of the span's antecedents in its entity."""
    antecedents, spans = decoded.links.antecedents, [Span(*span) for span in decoded.spans.tolist()]
    members = entities(antecedents, decoded.stands_alone)
    confidence = confidences(decoded.links, decoded.mention_probabilities).tolist()
    return Grouping(
        [[spans[member] for member in entity] for entity in members],
        [[confidence[member] for member in entity] for entity in members],
        [
            Join(spans[span], spans[antecedents[span]], confidence[span])
            for span in np.flatnonzero(antecedents != ROOT).tolist()
        ],
    )

"""What an entity builder is given, what it returns, and the papers' own: connected components."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree, confidences, entities
from coref_ext.document import Annotation, Cluster, Document, Span, spans_from
from coref_ext.entities.types import TypedSpans


@dataclass(frozen=True)
class DecodedSpans:
    """A whole document's M kept spans, and the model's links between them."""

    document: Document
    spans: np.ndarray  # (M, 2), sorted
    mention_probabilities: np.ndarray  # (M,)
    stands_alone: np.ndarray  # (M,) whether the span is an entity even with no link
    links: AntecedentTree
    typed: TypedSpans | None = None
    head_words: np.ndarray | None = None  # (M,) each span's head, counted from its first word

    def annotations(self, clusters: list[Cluster]) -> dict[Span, Annotation]:
        """The model's head for each of these mentions that it kept."""
        if self.head_words is None:
            return {}
        spans = zip(*self.spans.T.tolist(), strict=True)
        heads = dict(zip(spans, (self.spans[:, 0] + self.head_words).tolist(), strict=True))
        return {span: Annotation(None, heads[span]) for cluster in clusters for span in cluster if span in heads}


class Join(NamedTuple):
    """A link that an entity rests on, made by the model or by a rule."""

    span: Span
    other: Span | None  # None: the entity's name, where that is given from outside the text
    probability: float


class Name(NamedTuple):
    """A proper name. `span` is a mention that spells it, or None for a speaker or character whom no mention does."""

    text: str
    span: Span | None = None
    aliases: tuple[str, ...] = ()


class Identity(NamedTuple):
    """An entity's id in a collection, and the name that it has there."""

    id: str
    name: str


class Quotation(NamedTuple):
    """Quoted speech, without its marks, and the speaker's name and entity (an index) where they are known."""

    span: Span
    speaker: str | None = None
    entity: int | None = None
    confidence: float | None = None  # that this is the speaker


@dataclass(frozen=True)
class Grouping:
    """A document's entities."""

    clusters: list[Cluster]
    confidences: list[list[float]]  # shaped like `clusters`
    joins: list[Join] = field(default_factory=list)  # they connect each cluster
    names: dict[int, Name] = field(default_factory=dict)  # by entity; the others take their best mention's
    quotations: list[Quotation] = field(default_factory=list)
    # A "they" that stands for several people, and the probability of that reading. Each is an entity's index or, for
    # someone mentioned only once, a name.
    plurals: dict[Span, tuple[tuple[int | Name, ...], float]] = field(default_factory=dict)
    # The entities that are people, with "male" or "female" where the text shows it.
    people: dict[int, str | None] = field(default_factory=dict)
    identities: dict[int, Identity] = field(default_factory=dict)  # by entity
    # From a model that has learned entity types and singletons.
    typed: TypedSpans | None = field(default=None, repr=False, compare=False)
    annotations: dict[Span, Annotation] = field(default_factory=dict, compare=False)  # the model's heads
    rules: dict[Join, str] = field(default_factory=dict)  # the rule behind each join that is not the model's


def connected_components(decoded: DecodedSpans) -> Grouping:
    """Every link is accepted. Its probability is the mass of the span's antecedents in its entity."""
    antecedents, spans = decoded.links.antecedents, spans_from(*decoded.spans.T.tolist())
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

"""What a model found in a document, in the terms that users work with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from coref_ext.document import Cluster, Document
from coref_ext.entities.grouping import Grouping
from coref_ext.text.names import name_of
from coref_ext.text.rewrite import rewrite


class Mention(NamedTuple):
    """`start` and `end` slice `text` out of the input."""

    text: str
    start: int
    end: int
    confidence: float


class Entity(NamedTuple):
    name: str
    mentions: list[Mention]


@dataclass(frozen=True)
class Resolution:
    document: Document
    clusters: list[Cluster]
    confidences: list[list[float]]  # shaped like `clusters`
    # allennlp-models' `top_spans`, `antecedent_indices` and `predicted_antecedents`, as tensors
    tree: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    # What the entity builder found beside the clusters. None where they came from elsewhere.
    grouping: Grouping | None = field(default=None, repr=False, compare=False)

    @cached_property
    def entities(self) -> list[Entity]:
        document = self.document
        return [
            Entity(
                name_of(document, cluster),
                [
                    Mention(document.text_of(span), *document.characters(span), round(confidence, 3))
                    for span, confidence in zip(cluster, confidences, strict=True)
                ],
            )
            for cluster, confidences in zip(self.clusters, self.confidences, strict=True)
        ]

    @cached_property
    def resolved(self) -> str:
        """The text, with names in place of pronouns."""
        return self.rewrite()

    def rewrite(self, *, all_mentions: bool = False, speaker_pronouns: bool = False) -> str:
        """The same, optionally replacing every mention, and "I", "you" and "we" too."""
        return rewrite(self.document, self.clusters, all_mentions=all_mentions, speaker_pronouns=speaker_pronouns)

    def to_json(self) -> dict[str, Any]:
        """The line that `allennlp predict` writes."""
        return {
            **({} if self.document.id is None else {"id": self.document.id}),
            "document": self.document.words,
            "clusters": [[list(span) for span in cluster] for cluster in self.clusters],
            "entities": [
                {"name": entity.name, "mentions": [mention._asdict() for mention in entity.mentions]}
                for entity in self.entities
            ],
        }

"""The base class of the objectives, and what they are given."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Cluster, Document
from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.modules.syntax_head import SyntaxHead


class LabelledGraph(NamedTuple):
    """A graph over M spans, and what is known of them."""

    graph: AntecedentGraph
    passages: list[Passage]  # one for each of `graph.mentions.documents`
    entities: np.ndarray  # (M,) each span's gold cluster in its document, or -1
    counted: np.ndarray  # (M,) false where there are no gold clusters, and for spans recalled from an earlier segment

    @property
    def distilled(self) -> np.ndarray:
        """Whether each span's document has a teacher's soft labels: (M,)."""
        return np.repeat(
            [one.document.labels.soft_labels is not None for one in self.passages], np.diff(self.graph.mentions.offsets)
        )

    def total(self, losses: Tensor) -> Tensor:
        """The sum of (M,) `losses` over the counted spans."""
        return losses[self.graph.mentions.tensor(np.flatnonzero(self.counted))].sum()


@dataclass(frozen=True)
class Scores:
    """What the model made of the labelled documents in a batch, and the parts that can score more on demand."""

    antecedent_pruner: AntecedentPruner
    sibling_scorer: SiblingScorer | None
    considered: list[tuple[Document, ScoredSpans]] = field(default_factory=list)  # for each segment with gold clusters
    graphs: list[LabelledGraph] = field(default_factory=list)  # one, unless a document is long
    syntax_head: SyntaxHead | None = None
    parsed: list[tuple[Document, Tensor]] = field(default_factory=list)  # segments with a gold parse, and their (T, D)


class Objective(nn.Module, Registrable):
    """One term of the loss, which counts `weight` times. A constructor that takes `span_dim` is given G."""

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, scores: Scores) -> Tensor | float:
        """The loss, summed over the batch whose `scores` these are: a scalar."""
        return sum(self.graph_loss(labelled, scores) for labelled in scores.graphs if labelled.counted.any())

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """The loss of one graph, as a scalar. An objective writes either this or `forward`.

        Args:
            labelled: M spans, with their (M, K) candidates and scores, and their (M,) gold clusters.
            scores: the whole batch's, with the model's parts.
        """
        raise NotImplementedError


def gold_entities(spans: np.ndarray, clusters: list[Cluster]) -> np.ndarray:
    """The cluster of each of the sorted (N, 2) `spans`, or -1: (N,)."""
    entities = np.full(len(spans), -1)
    gold = np.array([(*span, number) for number, cluster in enumerate(clusters) for span in cluster], dtype=np.int64)
    if len(gold):
        _, found, among_gold = np.intersect1d(
            spans[:, 0] << 32 | spans[:, 1], gold[:, 0] << 32 | gold[:, 1], assume_unique=True, return_indices=True
        )
        entities[found] = gold[among_gold, 2]
    return entities

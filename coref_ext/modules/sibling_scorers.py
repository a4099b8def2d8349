"""The score of span i under head j, after j's previous child k (GNNCR section 3.4).

s(i, j, k) = arc_weight · s(i, j) + a sibling term, which is 0 for a first child.
"""

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.decoding.arcs import Arcs
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.feedforward import SplitFeedForward
from coref_ext.modules.tensors import chunks, take


class SiblingScorer(nn.Module, Registrable):
    arc_weight: float = 1.0

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        """The sibling term (N,) for each `arc` (j to i) and `sibling_arc` (j to k), which index `arcs`."""
        raise NotImplementedError


@SiblingScorer.register("feedforward")
class FeedForwardSiblings(SiblingScorer):
    """γ · s(i, j) + (1 - γ) · w_p · FFNN_p([g_i, g_j, g_k]): GNNCR eqs. 10 and 11."""

    def __init__(self, span_dim: int, hidden_dims: list[int], gamma: float = 0.8, dropout: float = 0.2) -> None:
        super().__init__()
        if not 0 <= gamma <= 1:
            raise ConfigurationError(f"gamma must be from 0 to 1, not {gamma}")
        self.arc_weight = gamma
        self.feedforward = SplitFeedForward(dict.fromkeys(("span", "head", "sibling"), span_dim), hidden_dims, dropout)

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        tables = {name: block(graph.vectors) for name, block in self.feedforward.blocks.items()}  # each (M, H)
        span, head, sibling = graph.mentions.tensor(
            np.stack([arcs.child[arc], arcs.head[arc], arcs.child[sibling_arc]])
        )
        scores = []
        for rows in chunks(len(arc), self.feedforward.width, span.device):
            first_layer = take(tables["span"], span[rows]) + take(tables["head"], head[rows])
            first_layer += take(tables["sibling"], sibling[rows])
            scores.append(self.feedforward(first_layer))
        return (1 - self.arc_weight) * torch.cat(scores)


@SiblingScorer.register("sum_of_arcs")
class SumOfArcs(SiblingScorer):
    """s(i, j) + s(k, j) + s(i, k): GNNCR section 4.3.2."""

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        size, columns = graph.scores.shape
        sibling, tensor = arcs.child[sibling_arc], graph.mentions.tensor
        sibling_to_head = take(graph.scores.flatten(), tensor(sibling * columns + arcs.column[sibling_arc]))
        # One (i, k) turns up under many heads, and is scored once.
        pairs, pair = np.unique(arcs.child[arc] * size + sibling, return_inverse=True)
        return sibling_to_head + take(graph.score_any(tensor(pairs // size), tensor(pairs % size)), tensor(pair))

"""Second-order scores (GNNCR section 3.4). In a tree, a span is a child of its antecedent, which is its head.

s(i, j, k) scores span i as a child of j, when j's previous child is k. So "he" can be kept from joining "Clinton"
once "Hillary Clinton" has.
"""

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.decoding.arcs import Arcs
from coref_ext.modules.layers import SplitFeedForward
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.tensors import chunks, take, with_dummy


class SiblingScorer(nn.Module, Registrable):
    """s(i, j, k) = `arc_weight` · s(i, j) + a sibling term, which is 0 where i is the first child of j."""

    arc_weight: float = 1.0  # γ. `forward` leaves γ · s(i, j) for the decoder and the sibling loss to add

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        """The sibling term of N triples: (N,).

        Args:
            graph: the spans, with their (M, G) vectors and (M, K) first-order scores.
            arcs: the arcs that a tree may use, which the next two index.
            arc: (N,) each arc from j to i.
            sibling_arc: (N,) each arc from j to k.
        """
        raise NotImplementedError


def _checked(gamma: float) -> float:
    if not 0 <= gamma <= 1:
        raise ConfigurationError(f"gamma must be from 0 to 1, not {gamma}")
    return gamma


@SiblingScorer.register("feedforward")
class FeedForwardSiblings(SiblingScorer):
    """s(i, j, k) = γ · s(i, j) + (1 - γ) · s_p(i, j, k): GNNCR eq. 10."""

    def __init__(self, span_dim: int, hidden_dims: list[int], gamma: float = 0.8, dropout: float = 0.2) -> None:
        super().__init__()
        self.arc_weight = _checked(gamma)
        self.feedforward = SplitFeedForward(dict.fromkeys(("span", "head", "sibling"), span_dim), hidden_dims, dropout)

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        """(1 - γ) · s_p, where s_p(i, j, k) = w_p · FFNN_p([g_i, g_j, g_k]): GNNCR eq. 11."""
        tables = {name: block(graph.vectors) for name, block in self.feedforward.blocks.items()}  # each (M, H)
        triples = [arcs.child[arc], arcs.head[arc], arcs.child[sibling_arc]]
        span, head, sibling = graph.mentions.tensor(np.stack(triples))
        scores = []
        for rows in chunks(len(arc), self.feedforward.width, span.device):
            first_layer = take(tables["span"], span[rows]) + take(tables["head"], head[rows])
            first_layer += take(tables["sibling"], sibling[rows])
            scores.append(self.feedforward(first_layer))
        return (1 - self.arc_weight) * torch.cat(scores)


@SiblingScorer.register("residual")
class ResidualSiblings(SiblingScorer):
    """γ · s(i, j) + w_p · FFNN_p([g_i, g_j, g_k, g_i ∘ g_k, how likely each arc among them is]). Neither paper has it.

    It is a correction to the first-order scores: it starts at zero, and moves no weight but its own.
    """

    def __init__(self, span_dim: int, hidden_dims: list[int], gamma: float = 1.0, dropout: float = 0.2) -> None:
        super().__init__()
        self.arc_weight = _checked(gamma)
        inputs = dict.fromkeys(("span", "head", "sibling", "product"), span_dim) | {"arcs": 6}
        self.feedforward = SplitFeedForward(inputs, hidden_dims, dropout)
        nn.init.normal_(self.feedforward.get_parameter("blocks.arcs.weight"))  # or six inputs are lost among 4 G
        for weight in self.feedforward.output.parameters():
            nn.init.zeros_(weight)

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        """The FFNN_p term."""
        blocks, scores = self.feedforward.blocks, graph.scores.detach()
        vectors = nn.functional.layer_norm(graph.vectors.detach(), graph.vectors.shape[1:])
        tables = {name: blocks[name](vectors) for name in ("span", "head", "sibling")}  # each (M, H)
        # Each arc's probability against the dummy alone, and against all of its span's choices: (M, K, 2).
        likely = torch.stack([(scores / 2).sigmoid(), with_dummy(scores).softmax(dim=1)[:, 1:]], dim=2)
        triples = [arcs.child[arc], arcs.head[arc], arcs.child[sibling_arc], arcs.column[arc], arcs.column[sibling_arc]]
        places, terms = graph.mentions.tensor(np.stack(triples)), []
        for rows in chunks(len(arc), vectors.size(1), vectors.device):
            span, head, sibling, column, sibling_column = places[:, rows]
            is_sibling = take(graph.antecedents, span) == sibling[:, None]  # (N, K); all false if k is no candidate
            to_sibling = (take(likely, span) * is_sibling[:, :, None]).sum(dim=1)
            three_arcs = torch.cat([likely[span, column], likely[sibling, sibling_column], to_sibling], dim=1)
            first_layer = blocks["arcs"](three_arcs)
            first_layer += blocks["product"](take(vectors, span) * take(vectors, sibling))
            first_layer += take(tables["span"], span) + take(tables["head"], head) + take(tables["sibling"], sibling)
            terms.append(self.feedforward(first_layer))
        return torch.cat(terms)


@SiblingScorer.register("sum_of_arcs")
class SumOfArcs(SiblingScorer):
    """s(i, j, k) = s(i, j) + s(k, j) + s(i, k): the variant of GNNCR section 4.3.2."""

    def forward(self, graph: AntecedentGraph, arcs: Arcs, arc: np.ndarray, sibling_arc: np.ndarray) -> Tensor:
        """s(k, j) + s(i, k)."""
        size, columns = graph.scores.shape
        sibling, tensor = arcs.child[sibling_arc], graph.mentions.tensor
        sibling_to_head = take(graph.scores.flatten(), tensor(sibling * columns + arcs.column[sibling_arc]))
        # One (i, k) turns up under many antecedents, and is scored once.
        pairs, pair = np.unique(arcs.child[arc] * size + sibling, return_inverse=True)
        return sibling_to_head + take(graph.score_any(tensor(pairs // size), tensor(pairs % size)), tensor(pair))

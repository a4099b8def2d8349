"""The training objectives, as negative log-likelihoods."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from coref_ext.decoding.arcs import Arcs, best_siblings
from coref_ext.document import Cluster
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.modules.tensors import take, with_dummy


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


def _marginal_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """-log of the gold choices' probability, for each row: (M,). The dummy is gold where nothing else is."""
    scores, is_gold = with_dummy(scores), torch.cat([~is_gold.any(dim=1, keepdim=True), is_gold], dim=1)
    return scores.logsumexp(dim=1) - scores.masked_fill(~is_gold, -torch.inf).logsumexp(dim=1)


def _gold_arcs(graph: AntecedentGraph, entities: Tensor) -> Tensor:
    same = (entities[:, None] == take(entities, graph.antecedents)) & (entities[:, None] >= 0)
    return same & ~graph.scores.isneginf()


def antecedent_loss(graph: AntecedentGraph, entities: np.ndarray) -> Tensor:
    """-L_base for each span (M,): Lee eq. 1, GNNCR eq. 2."""
    return _marginal_loss(graph.scores, _gold_arcs(graph, graph.mentions.tensor(entities)))


def sibling_loss(
    graph: AntecedentGraph, entities: np.ndarray, siblings: SiblingScorer, max_siblings: int | None
) -> Tensor:
    """-L_sib for each span (M,): GNNCR eq. 12, over ζ and the `max_siblings` likeliest siblings under each head."""
    antecedents, scores = graph.arrays
    tensor, (size, columns) = graph.mentions.tensor, scores.shape
    arcs = Arcs.among(antecedents, np.isfinite(scores))
    most = int(np.diff(arcs.head_start).max(initial=1)) - 1
    count = most if max_siblings is None else min(most, max_siblings)
    chosen = best_siblings(arcs, scores[arcs.child, arcs.column], count)  # (A, S)
    arc, place = np.nonzero(chosen >= 0)
    sibling_arc = chosen[arc, place]

    # Place 0 of the last axis is ζ.
    where = tensor((arcs.child[arc] * columns + arcs.column[arc]) * (1 + count) + 1 + place)
    terms = graph.scores.new_full((size, columns, 1 + count), -torch.inf)
    terms[:, :, 0] = 0.0
    terms = terms.flatten().scatter(0, where, siblings(graph, arcs, arc, sibling_arc)).view_as(terms)
    missing = graph.scores.isneginf()
    arc_terms = (siblings.arc_weight * graph.scores.masked_fill(missing, 0.0)).masked_fill(missing, -torch.inf)

    is_gold = torch.zeros_like(terms, dtype=torch.bool)
    is_gold.view(-1)[where] = tensor(entities[arcs.child[sibling_arc]] == entities[arcs.child[arc]]).bool()
    is_gold[:, :, 0] = ~is_gold.any(dim=2)
    is_gold &= _gold_arcs(graph, tensor(entities))[:, :, None]
    return _marginal_loss((arc_terms[:, :, None] + terms).flatten(1), is_gold.flatten(1))


def mention_loss(considered: ScoredSpans, clusters: list[Cluster]) -> Tensor:
    """Binary cross-entropy of s_m, summed over every span. Neither paper has it."""
    is_mention = gold_entities(considered.spans, clusters) >= 0
    targets = torch.as_tensor(is_mention, dtype=considered.scores.dtype, device=considered.scores.device)
    return binary_cross_entropy_with_logits(considered.scores, targets, reduction="sum")

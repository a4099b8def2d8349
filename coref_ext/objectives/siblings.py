"""The likelihoods that train a sibling scorer."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from coref_ext.decoding.arcs import Arcs, best_siblings, neighbours
from coref_ext.decoding.trees import greedy_tree, within_margin
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.objectives.antecedents import antecedent_loss, gold_arcs, marginal_loss
from coref_ext.objectives.objective import LabelledGraph, Objective, Scores


@Objective.register("siblings")
class Siblings(Objective):
    """GNNCR's second-order loss. `weight` is the λ of its eq. 13."""

    def __init__(self, weight: float = 0.001, max_siblings: int | None = 10) -> None:
        super().__init__(weight)
        self.max_siblings = max_siblings

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """`sibling_loss`, summed over the spans."""
        assert scores.sibling_scorer is not None
        return labelled.total(sibling_loss(labelled.graph, labelled.entities, scores.sibling_scorer, self.max_siblings))


@Objective.register("tree_siblings")
class TreeSiblings(Objective):
    """The likelihood of gold antecedents, with the other spans linked as in the greedy tree. Neither paper has it.

    So training meets the very siblings that decoding does. The first-order scores are held fixed. As in the decoder,
    only arcs within `margin` of a span's best take part.
    """

    def __init__(self, weight: float = 1.0, margin: float | None = 5.0) -> None:
        super().__init__(weight)
        self.margin = margin

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """`antecedent_loss`, with G(i, h) of `decoding.hill_climbing` in place of s(i, h)."""
        assert scores.sibling_scorer is not None
        graph, tensor = labelled.graph, labelled.graph.mentions.tensor
        antecedents, first_order = graph.arrays
        arcs = Arcs.among(antecedents, within_margin(first_order, self.margin))
        before, after = neighbours(arcs, greedy_tree(antecedents, first_order))
        arc, has_before, has_after = np.arange(len(before)), before >= 0, after >= 0
        # G's terms, as (whose they are, the later arc, the earlier arc, sign).
        terms = [
            np.stack([arc, later, earlier, np.full_like(arc, sign)])[:, present]
            for later, earlier, sign, present in [
                (arc, before, 1, has_before),
                (after, arc, 1, has_after),
                (after, before, -1, has_before & has_after),
            ]
        ]
        owner, later, earlier, sign = np.concatenate(terms, axis=1)
        place = tensor(arcs.child[owner] * first_order.shape[1] + arcs.column[owner])
        sibling_terms = tensor(sign) * scores.sibling_scorer(graph, arcs, later, earlier)
        fixed = graph.scores.detach()
        fixed = torch.where(fixed.isneginf(), fixed, scores.sibling_scorer.arc_weight * fixed)
        values = fixed.flatten().index_add(0, place, sibling_terms).view_as(fixed)
        return labelled.total(antecedent_loss(replace(graph, scores=values), labelled.entities))


def sibling_loss(
    graph: AntecedentGraph, entities: np.ndarray, siblings: SiblingScorer, max_siblings: int | None
) -> Tensor:
    """Each span's term of -L_sib, the likelihood of its gold (antecedent, sibling) pairs, of GNNCR eq. 12: (M,).

    Args:
        graph: the spans, with their (M, K) candidates and first-order scores.
        entities: (M,) each span's gold cluster, or -1.
        siblings: gives s(i, j, k).
        max_siblings: how many of the likeliest k are tried for each (i, j), beside ζ, which stands for no sibling.
    """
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
    is_gold &= gold_arcs(graph, tensor(entities))[:, :, None]
    return marginal_loss((arc_terms[:, :, None] + terms).flatten(1), is_gold.flatten(1))

"""The likelihoods of gold antecedents."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from coref_ext.modules.antecedent_pruners import CoarseToFinePruner
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.tensors import take, with_dummy
from coref_ext.objectives.objective import LabelledGraph, Objective, Scores


@Objective.register("antecedents")
class Antecedents(Objective):
    """The marginal likelihood of gold antecedents: Lee eq. 1, GNNCR eq. 2. Averaged passes each have one."""

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        graph = labelled.graph
        losses = [
            antecedent_loss(replace(graph, scores=one), labelled.entities) for one in graph.passes or [graph.scores]
        ]
        # Where there are a teacher's probabilities, `Teacher` takes this loss's place.
        return labelled._replace(counted=labelled.counted & ~labelled.taught).total(torch.stack(losses).sum(dim=0))


@Objective.register("selection")
class Selection(Objective):
    """The coarse score's own marginal likelihood, among all earlier spans, for each span with a gold antecedent."""

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        assert isinstance(scores.antecedent_pruner, CoarseToFinePruner)
        mentions = labelled.graph.mentions
        entities = mentions.tensor(labelled.entities)
        own = mentions.tensor(np.where(labelled.entities < 0, -2, labelled.entities))  # no entity matches nothing
        losses = []
        for spans, earlier, coarse in scores.antecedent_pruner.coarse_scores(mentions):
            is_gold = (take(own, spans)[:, None] == take(entities, earlier)) & ~coarse.isneginf()
            # A span without a gold antecedent gets a row of zeros that are all gold, and so costs nothing.
            has_none = ~is_gold.any(dim=1, keepdim=True)
            coarse = coarse.masked_fill(has_none, 0.0)
            losses.append(coarse.logsumexp(1) - coarse.masked_fill(~(is_gold | has_none), -torch.inf).logsumexp(1))
        return labelled.total(torch.cat(losses))


def antecedent_loss(graph: AntecedentGraph, entities: np.ndarray) -> Tensor:
    """-L_base for each span (M,): Lee eq. 1, GNNCR eq. 2."""
    return marginal_loss(graph.scores, gold_arcs(graph, graph.mentions.tensor(entities)))


def marginal_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """-log of the gold choices' probability, for each row: (M,). The dummy is gold where nothing else is."""
    scores, is_gold = with_dummy(scores), torch.cat([~is_gold.any(dim=1, keepdim=True), is_gold], dim=1)
    return scores.logsumexp(dim=1) - scores.masked_fill(~is_gold, -torch.inf).logsumexp(dim=1)


def gold_arcs(graph: AntecedentGraph, entities: Tensor) -> Tensor:
    same = (entities[:, None] == take(entities, graph.antecedents)) & (entities[:, None] >= 0)
    return same & ~graph.scores.isneginf()

"""The likelihoods of antecedents: gold ones, or a teacher's."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from coref_ext.document import Span
from coref_ext.modules.antecedent_pruners import CoarseToFinePruner
from coref_ext.modules.mentions import AntecedentGraph, PackedMentions
from coref_ext.modules.tensors import take, with_dummy
from coref_ext.objectives.objective import LabelledGraph, Objective, Scores


@Objective.register("antecedents")
class Antecedents(Objective):
    """The papers' main loss. A span's entity is known, but not which antecedent in it is best, so any will do."""

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """`antecedent_loss`, summed over the spans and, with `average_passes`, over the passes."""
        graph, entities = labelled.graph, labelled.entities
        losses = [antecedent_loss(replace(graph, scores=one), entities) for one in graph.passes or [graph.scores]]
        # Where there are a teacher's soft labels, `Teacher` takes this loss's place.
        return labelled._replace(counted=labelled.counted & ~labelled.distilled).total(torch.stack(losses).sum(dim=0))


@Objective.register("selection")
class Selection(Objective):
    """Trains the coarse score of the `coarse_selection` pruner. Neither paper has it."""

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """The marginal likelihood by s_c, among all earlier spans, for each span that has a gold antecedent."""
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
    """Each span's term of -L_base = -Σ_i log Σ_{gold j} P(j), of GNNCR eq. 2: (M,).

    Args:
        graph: its (M, K) scores give P, as their softmax together with the dummy's 0 (Lee eq. 1).
        entities: (M,) each span's gold cluster, or -1.
    """
    return marginal_loss(graph.scores, gold_arcs(graph, graph.mentions.tensor(entities)))


def marginal_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """-log P(a gold choice), (M,), from (M, N) `scores` and `is_gold`. The dummy is gold where nothing else is."""
    scores, is_gold = with_dummy(scores), torch.cat([~is_gold.any(dim=1, keepdim=True), is_gold], dim=1)
    return scores.logsumexp(dim=1) - scores.masked_fill(~is_gold, -torch.inf).logsumexp(dim=1)


def gold_arcs(graph: AntecedentGraph, entities: Tensor) -> Tensor:
    """Which candidates are in their span's gold cluster, (M, K), by the (M,) `entities`."""
    same = (entities[:, None] == take(entities, graph.antecedents)) & (entities[:, None] >= 0)
    return same & ~graph.scores.isneginf()


@Objective.register("teacher")
class Teacher(Objective):
    """Distillation: a teacher's soft labels as the targets for antecedents. Neither paper has it.

    Which mention of an entity a span links to is arbitrary, so the model and teacher are compared on entities.
    This replaces `Antecedents` in model-labelled documents, and equals it where the teacher is certain.
    """

    def graph_loss(self, labelled: LabelledGraph, scores: Scores) -> Tensor:
        """-Σ_e q(e) log P(the antecedent is in e), where q is the teacher's, over its entities e and the dummy."""
        graph, mentions = labelled.graph, labelled.graph.mentions
        if not (distilled := labelled.counted & labelled.distilled).any():
            return graph.scores.new_zeros(())
        own, wanted, masses = _soft_targets(mentions)
        in_entity = take(mentions.tensor(own), graph.antecedents)[:, None] == mentions.tensor(wanted)[:, :, None]
        in_entity &= ~graph.scores.isneginf()[:, None]  # (M, E, K)
        is_reachable = in_entity.any(dim=2)
        # What the teacher gives to an entity that has no candidate here goes to the dummy.
        targets = torch.as_tensor(masses, device=graph.scores.device) * is_reachable  # (M, E)
        choices = torch.cat([~is_reachable[:, :, None], in_entity], dim=2)  # no row is empty
        losses = []
        for one in graph.passes or [graph.scores]:
            links = with_dummy(one).log_softmax(dim=1)  # (M, 1 + K)
            entities = torch.where(choices, links[:, None], -torch.inf).logsumexp(dim=2)
            losses.append(-(targets * entities).sum(dim=1) - (1 - targets.sum(dim=1)) * links[:, 0])
        return labelled._replace(counted=distilled).total(torch.stack(losses).sum(dim=0))


def _soft_targets(mentions: PackedMentions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each span's entity by the teacher (M,), the entities that may hold its antecedent (M, E), and q (M, E)."""
    labels = [
        (one.document.labels.soft_labels or {}).get(Span(*span))
        for one in mentions.documents
        for span in one.spans.tolist()
    ]
    most = max([1, *(len(one.antecedents) for one in labels if one)])
    wanted, masses = np.full((len(labels), most), -2), np.zeros((len(labels), most), np.float32)
    for row, one in enumerate(labels):
        for column, target in enumerate(one.antecedents if one else ()):
            wanted[row, column], masses[row, column] = target
    return np.array([one.entity if one else -1 for one in labels]), wanted, masses

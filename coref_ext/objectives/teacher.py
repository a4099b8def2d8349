"""Distillation: a teacher's soft labels as the targets for antecedents. Neither paper has it."""

import numpy as np
import torch
from torch import Tensor

from coref_ext.document import Span
from coref_ext.modules.mentions import PackedMentions
from coref_ext.modules.tensors import take, with_dummy
from coref_ext.objectives.objective import LabelledGraph, Objective, Scores


@Objective.register("teacher")
class Teacher(Objective):
    """Which mention of an entity a span links to is arbitrary, so the model and teacher are compared on entities.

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

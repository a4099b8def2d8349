"""The likelihood of gold mentions."""

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from coref_ext.document import SoftLabel, Span
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.objectives.losses import gold_entities, mention_loss
from coref_ext.objectives.objective import Objective, Scores


@Objective.register("mentions")
class GoldMentions(Objective):
    """Binary cross-entropy of s_m over every span, kept or not, against labels or a teacher. Neither paper has it."""

    def forward(self, scores: Scores) -> Tensor | float:
        return sum(
            mention_loss(spans, block.clusters or [])
            if block.labels.soft_labels is None
            else _taught_loss(spans, block.labels.soft_labels)
            for block, spans in scores.considered
        )


def _taught_loss(considered: ScoredSpans, teacher: dict[Span, SoftLabel]) -> Tensor:
    entries = gold_entities(considered.spans, [[span] for span in teacher])  # -1 takes the last, added entry
    targets = np.array([*(one.mention for one in teacher.values()), 0.0], np.float32)[entries]
    return binary_cross_entropy_with_logits(considered.scores, considered.scores.new_tensor(targets), reduction="sum")

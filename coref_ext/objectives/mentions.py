"""The likelihood of gold mentions."""

from torch import Tensor

from coref_ext.objectives.losses import mention_loss
from coref_ext.objectives.objective import Objective, Scores


@Objective.register("mentions")
class GoldMentions(Objective):
    """Binary cross-entropy of s_m over every span, kept or not. Neither paper has it."""

    def forward(self, scores: Scores) -> Tensor | float:
        return sum(mention_loss(spans, block.clusters or []) for block, spans in scores.considered)

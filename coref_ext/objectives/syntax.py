"""The loss of the syntax head, which neither paper has."""

from torch import Tensor

from coref_ext.objectives.objective import Objective, Scores

# Adam ignores a gradient's scale, and at this one the head hardly counts when the model's gradient is clipped.
WEIGHT = 0.01


@Objective.register("syntax")
class GoldParses(Objective):
    """The likelihood of the tags and trees, in the documents that have them."""

    def __init__(self, weight: float = WEIGHT) -> None:
        super().__init__(weight)

    def forward(self, scores: Scores) -> Tensor | float:
        """`SyntaxHead.loss` over the batch."""
        if scores.syntax_head is None or not scores.parsed:
            return 0.0
        documents, vectors = zip(*scores.parsed, strict=True)
        return scores.syntax_head.loss(documents, vectors)

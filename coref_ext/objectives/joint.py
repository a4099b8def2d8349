"""The whole loss. GNNCR eq. 13 is L = -L_base - λ L_sib, and any other objective adds its weighted term."""

from collections.abc import Mapping

from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.modules.antecedent_pruners import AntecedentPruner, CoarseSelectionPruner, CoarseToFinePruner
from coref_ext.modules.sibling_scorers import ResidualSiblings, SiblingScorer
from coref_ext.objectives.antecedents import Antecedents, Selection, Teacher
from coref_ext.objectives.known_pairs import KnownPairs
from coref_ext.objectives.mentions import GoldMentions
from coref_ext.objectives.objective import Objective, Scores
from coref_ext.objectives.siblings import Siblings, TreeSiblings
from coref_ext.objectives.syntax import GoldParses


class JointLoss(nn.ModuleDict):
    """The objectives that a model's parts call for, by name. One in `chosen` adds to them, or replaces its namesake."""

    def __init__(
        self,
        chosen: Mapping[str, Objective],
        pruner: AntecedentPruner,
        sibling_scorer: SiblingScorer | None,
        siblings: Siblings,
        mention_weight: float,
    ) -> None:
        usual = {"antecedents": Antecedents(), "mentions": GoldMentions(mention_weight), "known_pairs": KnownPairs()}
        usual |= {"teacher": Teacher(), "syntax": GoldParses()}
        if sibling_scorer is not None:
            is_residual = isinstance(sibling_scorer, ResidualSiblings)
            usual["siblings"] = TreeSiblings(siblings.weight) if is_residual else siblings
        if isinstance(pruner, CoarseSelectionPruner):
            usual["selection"] = Selection()
        super().__init__({**usual, **chosen})
        for name, objective in chosen.items():
            if isinstance(objective, Siblings | TreeSiblings) and sibling_scorer is None:
                raise ConfigurationError(f"objectives.{name} needs a sibling_scorer")
            if isinstance(objective, Selection) and not isinstance(pruner, CoarseToFinePruner):
                raise ConfigurationError(f"objectives.{name} needs an antecedent_pruner with a coarse score")

    @property
    def trains_mentions(self) -> bool:
        """Whether the mention score is trained to be a probability."""
        return any(one.weight for name, one in self.items() if name == "mentions" or isinstance(one, GoldMentions))

    def forward(self, scores: Scores) -> Tensor | float:
        """The weighted sum over the batch whose `scores` these are: a scalar."""
        return sum(objective.weight * objective(scores) for objective in self.values() if objective.weight)

"""The registered decoders. Their algorithms live in `coref_ext.decoding`."""

import numpy as np
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import nn

from coref_ext.decoding.trees import Start, greedy_tree, second_order_tree
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.sibling_scorers import SiblingScorer


class Decoder(nn.Module, Registrable):
    """Chooses an antecedent tree. `link_threshold` is taken off every score, so a higher one links less."""

    default_implementation = "greedy"
    needs_siblings = False

    def __init__(self, link_threshold: float = 0.0) -> None:
        super().__init__()
        self.link_threshold = link_threshold

    def forward(self, graph: AntecedentGraph, siblings: SiblingScorer | None) -> np.ndarray:
        """Each span's antecedent, or -1 for none: (M,).

        Args:
            graph: the spans, with their (M, K) candidates and scores.
            siblings: the model's scorer of sibling arcs, if it has one.
        """
        raise NotImplementedError


@Decoder.register("greedy")
class GreedyDecoder(Decoder):
    """Lee's decoder: each span chooses on its own."""

    def forward(self, graph: AntecedentGraph, siblings: SiblingScorer | None) -> np.ndarray:
        """Each span's best antecedent, if that scores above `link_threshold`."""
        antecedents, scores = graph.arrays
        return greedy_tree(antecedents, scores - self.link_threshold)


@Decoder.register("second_order")
class SecondOrderDecoder(Decoder):
    """GNNCR's decoder, in which siblings count too. `second_order_tree` explains `start` and `margin`."""

    needs_siblings = True

    def __init__(self, start: Start = "eisner", margin: float | None = 10.0, link_threshold: float = 0.0) -> None:
        super().__init__(link_threshold)
        if margin is not None and margin < 0:
            raise ConfigurationError(f"margin must be at least 0, not {margin}")
        self.start = start
        self.margin = margin

    def forward(self, graph: AntecedentGraph, siblings: SiblingScorer | None) -> np.ndarray:
        """A starting tree, improved by hill climbing."""
        assert siblings is not None
        antecedents, scores = graph.arrays
        return second_order_tree(
            antecedents,
            scores - self.link_threshold,
            siblings.arc_weight,
            lambda *pairs: siblings(graph, *pairs).numpy(force=True),
            self.start,
            self.margin,
            graph.mentions.offsets,
        )

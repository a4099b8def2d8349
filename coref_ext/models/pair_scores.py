"""s(i, j) = s_m(i) + s_m(j) + s_c(i, j) + s_a(i, j): Lee eq. 10, GNNCR eq. 1."""

from functools import partial

from torch import Tensor

from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.mentions import PackedMentions
from coref_ext.modules.refiners import Refiner


class PairScores:
    """The candidates of `mentions`, and their scores from any span vectors. Only s_a depends on those."""

    def __init__(self, mentions: PackedMentions, pruner: AntecedentPruner, scorer: AntecedentScorer | None) -> None:
        self._mentions, self._pruner, self._scorer = mentions, pruner, scorer
        self._candidates = pruner(mentions)

    def graph(self, refiner: Refiner | None) -> AntecedentGraph:
        """The scores of the refined vectors."""
        vectors, antecedents = self._mentions.vectors, self._candidates.indices
        if refiner is not None:
            vectors = refiner(vectors, antecedents, self._of_candidates)
        scores = self._of_candidates(vectors)
        return AntecedentGraph(self._mentions, vectors, antecedents, scores, partial(self._of_any, vectors))

    def _of_candidates(self, vectors: Tensor) -> Tensor:
        return self._candidates.scores + self._fine(vectors, self._mentions.indices, self._candidates.indices)

    def _of_any(self, vectors: Tensor, spans: Tensor, earlier: Tensor) -> Tensor:
        coarse = self._pruner.score(self._mentions, spans, earlier[:, None])
        return (coarse + self._fine(vectors, spans, earlier[:, None])).squeeze(1)

    def _fine(self, vectors: Tensor, spans: Tensor, antecedents: Tensor) -> Tensor | float:
        return 0.0 if self._scorer is None else self._scorer(self._mentions, vectors, spans, antecedents)

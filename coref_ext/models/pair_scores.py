"""s(i, j) = s_m(i) + s_m(j) + s_c(i, j) + s_a(i, j): Lee eq. 10, GNNCR eq. 1."""

from collections.abc import Sequence
from functools import partial

import torch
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
        self._passes: list[tuple[Tensor, Tensor]] = []  # (M, G) vectors, and their (M, K) scores

    def graph(self, refiner: Refiner | None, average_passes: bool = False) -> AntecedentGraph:
        """The scores of the refined vectors or, with `average_passes`, the mean of those and every earlier pass's."""
        vectors, antecedents = self._mentions.vectors, self._candidates.indices
        if refiner is not None:
            vectors = refiner(vectors, antecedents, self._of_candidates)
        self._of_candidates(vectors)
        versions, passes = zip(*(self._passes if average_passes else self._passes[-1:]), strict=True)
        return AntecedentGraph(
            self._mentions, vectors, antecedents, _mean(passes), partial(self._of_any, versions), passes
        )

    def _of_candidates(self, vectors: Tensor) -> Tensor:
        scores = self._candidates.scores + self._fine(vectors, self._mentions.indices, self._candidates.indices)
        self._passes.append((vectors, scores))
        return scores

    def _of_any(self, versions: Sequence[Tensor], spans: Tensor, earlier: Tensor) -> Tensor:
        coarse = self._pruner.score(self._mentions, spans, earlier[:, None])
        return _mean([coarse + self._fine(vectors, spans, earlier[:, None]) for vectors in versions]).squeeze(1)

    def _fine(self, vectors: Tensor, spans: Tensor, antecedents: Tensor) -> Tensor | float:
        return 0.0 if self._scorer is None else self._scorer(self._mentions, vectors, spans, antecedents)


def _mean(scores: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(scores)).mean(dim=0)

"""s(i, j) = s_m(i) + s_m(j) + s_c(i, j) + s_a(i, j): Lee eq. 10. Without s_c, it is Lee eq. 2 and GNNCR eq. 1."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.mentions import AntecedentGraph, Candidates, PackedMentions


class PairScores:
    """Scores each span's candidates. The pruner has given every term but s_a, the only one that refinement changes."""

    def __init__(
        self,
        mentions: PackedMentions,
        candidates: Candidates,
        pruner: AntecedentPruner,
        scorer: AntecedentScorer | None,
    ) -> None:
        self._mentions, self._candidates, self._pruner, self._scorer = mentions, candidates, pruner, scorer
        self._passes: list[tuple[Tensor, Tensor]] = []  # each call's (M, G) vectors and (M, K) scores

    def __call__(self, vectors: Tensor) -> Tensor:
        """s(i, j) for the candidates, (M, K), from these (M, G) span vectors."""
        # The candidates' scores are s_m(i) + s_m(j) + s_c(i, j), from the pruner, and `_fine` is s_a(i, j).
        scores = self._candidates.scores + self._fine(vectors, self._mentions.indices, self._candidates.indices)
        self._passes.append((vectors, scores))
        return scores

    def graph(self, vectors: Tensor, average_passes: bool = False) -> AntecedentGraph:
        """The scores of the final (M, G) `vectors` or, with `average_passes`, the mean of those and earlier ones."""
        self(vectors)
        versions, passes = zip(*(self._passes if average_passes else self._passes[-1:]), strict=True)
        return AntecedentGraph(
            self._mentions, vectors, self._candidates.indices, _mean(passes), partial(self._score_any, versions), passes
        )

    def _score_any(self, versions: Sequence[Tensor], spans: Tensor, earlier: Tensor) -> Tensor:
        """s(i, j) for (N,) spans and (N,) earlier ones that need not be their candidates, as siblings may not be."""
        coarse = self._pruner.score(self._mentions, spans, earlier[:, None])
        return _mean([coarse + self._fine(vectors, spans, earlier[:, None]) for vectors in versions]).squeeze(1)

    def _fine(self, vectors: Tensor, spans: Tensor, antecedents: Tensor) -> Tensor | float:
        """s_a for (N,) spans and their (N, K) antecedents."""
        return 0.0 if self._scorer is None else self._scorer(self._mentions, vectors, spans, antecedents)


def _mean(scores: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(scores)).mean(dim=0)

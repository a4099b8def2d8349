"""The second stage of pruning: K candidate antecedents for each kept span (Lee section 4)."""

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.modules.dropout import Dropout
from coref_ext.modules.feedforward import Prior
from coref_ext.modules.mentions import Candidates, Mentions
from coref_ext.modules.pair_features import PairFeature, SpeechRoles
from coref_ext.modules.tensors import chunks, full_precision, take

FORBIDDEN = 100.0  # far past any score, and finite, as the sum of arcs needs


class AntecedentPruner(nn.Module, Registrable):
    """Chooses candidates, and gives the terms of s(i, j) other than s_a."""

    def __init__(
        self, max_antecedents: int, priors: list[PairFeature] | None = None, separate_speakers: bool = False
    ) -> None:
        super().__init__()
        if max_antecedents < 1:
            raise ConfigurationError("max_antecedents must be at least 1")
        self.max_antecedents = max_antecedents
        self.features = priors or []
        self.priors = nn.ModuleList(Prior(feature.size) for feature in self.features)
        self._roles = SpeechRoles() if separate_speakers else None

    def forward(self, mentions: Mentions) -> Candidates:
        raise NotImplementedError

    def score(self, mentions: Mentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """The same terms for any (N,) spans and (N, K) antecedents, candidates or not."""
        return self._mention_terms(mentions, spans, antecedents)

    def _mention_terms(self, mentions: Mentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """s_m(i) + s_m(j), and the priors."""
        scores = take(mentions.scores, spans)[:, None] + take(mentions.scores, antecedents)
        for feature, prior in zip(self.features, self.priors, strict=True):
            scores = scores + prior(feature(mentions, spans, antecedents))
        # Training seldom meets such a pair with no better candidate beside it, so the model would not learn this.
        if self._roles is not None and not self.training and mentions.document.speakers is not None:
            scores = scores - FORBIDDEN * (self._roles(mentions, spans, antecedents) == SpeechRoles.TWO_SPEAKERS_SAY_I)
        return scores

    def _count(self, mentions: Mentions) -> int:
        return min(self.max_antecedents, len(mentions))


@AntecedentPruner.register("distance")
class DistancePruner(AntecedentPruner):
    """The K nearest spans (Lee section 4.1)."""

    def forward(self, mentions: Mentions) -> Candidates:
        spans = mentions.indices
        nearest = spans[:, None] - 1 - spans[None, : self._count(mentions)]  # (M, K)
        indices = torch.where(nearest < 0, spans[:, None], nearest)
        return Candidates(indices, self.score(mentions, spans, indices).masked_fill(nearest < 0, -torch.inf))


@AntecedentPruner.register("coarse_to_fine")
class CoarseToFinePruner(AntecedentPruner):
    """The K best by s_m(i) + s_m(j) + s_c(i, j), where s_c(i, j) = g_i · W_c g_j (Lee eqs. 9 and 10)."""

    def __init__(
        self,
        span_dim: int,
        max_antecedents: int,
        priors: list[PairFeature] | None = None,
        dropout: float = 0.2,
        separate_speakers: bool = False,
    ) -> None:
        super().__init__(max_antecedents, priors, separate_speakers)
        self.bilinear = nn.Linear(span_dim, span_dim, bias=False)
        self.dropout = Dropout(dropout)

    def forward(self, mentions: Mentions) -> Candidates:
        count, everyone = self._count(mentions), mentions.indices
        left, right = self.dropout(self.bilinear(mentions.vectors)).float(), self.dropout(mentions.vectors)
        best = []
        for rows in chunks(len(mentions), 2 * len(mentions), everyone.device):
            spans, earlier = everyone[rows], everyone[None, : max(rows.stop, count)]
            with full_precision(left):
                scores = left[rows] @ right[: earlier.size(1)].T + self._mention_terms(mentions, spans, earlier)
            best.append(scores.masked_fill(earlier >= spans[:, None], -torch.inf).topk(count, dim=1))
        indices = torch.cat([chunk.indices for chunk in best]).minimum(everyone[:, None])
        return Candidates(indices, torch.cat([chunk.values for chunk in best]))

    def score(self, mentions: Mentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        left = self.bilinear(mentions.vectors).float()
        coarse = [
            (take(left, spans[rows])[:, None, :] * take(mentions.vectors, antecedents[rows])).sum(dim=2)
            for rows in chunks(len(spans), antecedents.size(1) * left.size(1), left.device)
        ]
        return super().score(mentions, spans, antecedents) + torch.cat(coarse)

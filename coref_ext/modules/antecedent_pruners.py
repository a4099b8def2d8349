"""The second stage of pruning: K candidate antecedents for each kept span (Lee section 4)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from more_itertools import constrained_batches
from torch import Tensor, nn

from coref_ext.modules.layers import Dropout, Prior
from coref_ext.modules.mentions import Candidates, PackedMentions
from coref_ext.modules.pair_features import PairFeature, SpeechRoles
from coref_ext.modules.tensors import chunks, full_precision, take

FORBIDDEN = 100.0  # far past any score, and finite, as the sum of arcs needs
# Short documents share one table of coarse scores, up to this many spans. Pairs from two of them are wasted work.
SPANS_TOGETHER = {"cpu": 512, "cuda": 4096}


class AntecedentPruner(nn.Module, Registrable):
    """Chooses `max_antecedents` candidates, and gives the terms of s(i, j) other than s_a.

    Each of `priors` adds a learned score. `separate_speakers` rules out, in prediction, two speakers' "I" as a pair.
    """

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

    def forward(self, mentions: PackedMentions) -> Candidates:
        """Each of the M kept `mentions`' candidates: (M, K) indices, and their scores without s_a."""
        raise NotImplementedError

    def score(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """The terms of s(i, j) other than s_a, for any pairs, candidates or not: (N, K).

        Args:
            mentions: the M kept spans, which the other two index.
            spans: (N,) each i.
            antecedents: (N, K) the j of each.
        """
        return self._mention_terms(mentions, spans, antecedents)

    def _mention_terms(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """s_m(i) + s_m(j), and the priors."""
        scores = take(mentions.scores, spans)[:, None] + take(mentions.scores, antecedents)
        for feature, prior in zip(self.features, self.priors, strict=True):
            scores = scores + prior(feature(mentions, spans, antecedents))
        # Training seldom meets such a pair with no better candidate beside it, so the model would not learn this.
        if self._roles and not self.training and any(one.document.speakers for one in mentions.documents):
            scores = scores - FORBIDDEN * (self._roles(mentions, spans, antecedents) == SpeechRoles.TWO_SPEAKERS_SAY_I)
        return scores

    def _count(self, mentions: PackedMentions) -> int:
        return min(self.max_antecedents, int(np.diff(mentions.offsets).max()))

    def _scored(self, mentions: PackedMentions, indices: Tensor) -> Candidates:
        unused = indices == mentions.indices[:, None]
        return Candidates(indices, self.score(mentions, mentions.indices, indices).masked_fill(unused, -torch.inf))


@AntecedentPruner.register("distance")
class DistancePruner(AntecedentPruner):
    """The K nearest spans (Lee section 4.1)."""

    def forward(self, mentions: PackedMentions) -> Candidates:
        """Span i has the candidates i - 1 down to i - K, as far as its document goes."""
        spans = mentions.indices[:, None]
        nearest = spans - 1 - mentions.indices[: self._count(mentions)]  # (M, K)
        return self._scored(mentions, torch.where(nearest < mentions.starts[:, None], spans, nearest))


class CoarseScores(NamedTuple):
    """Some spans' coarse scores against all that precede them in their documents."""

    spans: Tensor  # (N,)
    earlier: Tensor  # (1, E)
    scores: Tensor  # (N, E); -inf where the second is no antecedent of the first


@AntecedentPruner.register("coarse_to_fine")
class CoarseToFinePruner(AntecedentPruner):
    """The K best by s_m(i) + s_m(j) + s_c(i, j), where s_c(i, j) = g_i · W_c g_j: Lee eq. 9 and section 4.2."""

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

    def forward(self, mentions: PackedMentions) -> Candidates:
        """Scores every earlier span, which s_c makes cheap, and keeps the top K."""
        count, indices, scores = self._count(mentions), [], []
        for table in self.coarse_scores(mentions):
            best, column = table.scores.topk(count, dim=1)
            indices.append(torch.where(best.isneginf(), table.spans[:, None], take(table.earlier[0], column)))
            scores.append(best)
        return Candidates(torch.cat(indices), torch.cat(scores))

    def score(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """Adds s_c."""
        left = self.bilinear(mentions.vectors).float()
        coarse = [
            (take(left, spans[rows])[:, None, :] * take(mentions.vectors, antecedents[rows])).sum(dim=2)
            for rows in chunks(len(spans), antecedents.size(1) * left.size(1), left.device)
        ]
        return super().score(mentions, spans, antecedents) + torch.cat(coarse)

    def coarse_scores(self, mentions: PackedMentions) -> Iterator[CoarseScores]:
        """s_m(i) + s_m(j) + s_c(i, j) for every pair, a few spans i at a time to bound the memory."""
        left, right = self._sides(mentions.vectors)
        for rows, columns in _tables(mentions.offsets.tolist(), self._count(mentions), left.device):
            spans, earlier = mentions.indices[rows], mentions.indices[None, columns]
            with full_precision(left):
                scores = left[rows] @ right[columns].T + self._coarse_terms(mentions, spans, earlier)
            outside = (earlier >= spans[:, None]) | (earlier < mentions.starts[rows, None])
            yield CoarseScores(spans, earlier, scores.masked_fill(outside, -torch.inf))

    def _sides(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        return self.dropout(self.bilinear(vectors)).float(), self.dropout(vectors)  # s_c is their product

    def _coarse_terms(self, mentions: PackedMentions, spans: Tensor, earlier: Tensor) -> Tensor:
        return self._mention_terms(mentions, spans, earlier)


def _tables(offsets: Sequence[int], count: int, device: torch.device) -> Iterator[tuple[slice, slice]]:
    """(rows, columns) that cover each document's lower triangle, with at least `count` columns to choose from."""
    limit = SPANS_TOGETHER.get(device.type, SPANS_TOGETHER["cuda"])
    for group in constrained_batches(pairwise(offsets), limit, get_len=lambda ends: ends[1] - ends[0], strict=False):
        start, stop = group[0][0], group[-1][1]
        first = min(start, offsets[-1] - count)
        for rows in chunks(stop - start, 2 * (stop - start), device):
            yield slice(start + rows.start, start + rows.stop), slice(first, max(start + rows.stop, first + count))


@AntecedentPruner.register("coarse_selection")
class CoarseSelectionPruner(CoarseToFinePruner):
    """Coarse-to-fine pruning in which s_c only chooses the candidates, and is no term of s(i, j). Neither paper has it.

    s_c is scaled by 1/√G, adds a learned score for each of `selection_priors`, and moves no other weight. It learns
    from the `selection` objective.
    """

    def __init__(
        self,
        span_dim: int,
        max_antecedents: int,
        priors: list[PairFeature] | None = None,
        dropout: float = 0.2,
        separate_speakers: bool = False,
        selection_priors: list[PairFeature] | None = None,
    ) -> None:
        super().__init__(span_dim, max_antecedents, priors, dropout, separate_speakers)
        self.selection_features = selection_priors or []
        self.selection_priors = nn.ModuleList(Prior(feature.size) for feature in self.selection_features)
        nn.init.zeros_(self.bilinear.weight)

    def forward(self, mentions: PackedMentions) -> Candidates:
        """The same choice of candidates, scored without s_c."""
        with torch.no_grad():
            indices = super().forward(mentions).indices
        return self._scored(mentions, indices)

    def score(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """Leaves s_c out."""
        return self._mention_terms(mentions, spans, antecedents)

    def _sides(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        unit = nn.functional.layer_norm(vectors.detach(), vectors.shape[1:])
        left, right = super()._sides(unit)
        return left * vectors.size(1) ** -0.5, right

    def _coarse_terms(self, mentions: PackedMentions, spans: Tensor, earlier: Tensor) -> Tensor:
        with torch.no_grad():
            scores = self._mention_terms(mentions, spans, earlier)
        for feature, prior in zip(self.selection_features, self.selection_priors, strict=True):
            scores = scores + prior(feature(mentions, spans, earlier))
        return scores

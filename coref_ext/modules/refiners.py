"""Higher-order inference: span vectors take in those of the spans that they may corefer with."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.modules.tensors import segment_softmax, take, weighted_sums, with_dummy


class Refiner(nn.Module, Registrable):
    """Rounds of: score the candidates, gather a message for each span, and let it in through a gate."""

    def __init__(self, span_dim: int, rounds: int) -> None:
        super().__init__()
        self.rounds = rounds
        self.gate = nn.Linear(2 * span_dim, span_dim) if rounds else None

    def gather(self, vectors: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        """Each span's message (M, G), from its (M, K) candidates and their scores."""
        raise NotImplementedError

    def forward(self, vectors: Tensor, antecedents: Tensor, score: Callable[[Tensor], Tensor]) -> Tensor:
        """Refined vectors: (M, G).

        Args:
            vectors: (M, G) each span's g_i.
            antecedents: (M, K) its candidates' indices.
            score: gives the candidates' (M, K) s(i, j), from any (M, G) vectors.
        """
        if self.gate is None:
            return vectors
        for _ in range(self.rounds):
            message = self.gather(vectors, antecedents, score(vectors)).float()
            gate = self.gate(torch.cat([vectors, message], dim=1)).float().sigmoid()  # Lee eq. 7, GNNCR eq. 5
            vectors = torch.lerp(vectors, message, gate)  # GNNCR eq. 4; Lee eq. 8, whose f is 1 - gate
        return vectors


@Refiner.register("attended_antecedents")
class AttendedAntecedents(Refiner):
    """Lee's refinement. `order` counts scoring passes, so 1 refines nothing."""

    def __init__(self, span_dim: int, order: int = 2) -> None:
        if order < 1:
            raise ConfigurationError("order must be at least 1")
        super().__init__(span_dim, order - 1)

    def gather(self, vectors: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        """a_i, the expected antecedent: the candidates' vectors, averaged by their probabilities."""
        probabilities = with_dummy(scores).softmax(dim=1)  # Lee eq. 5
        offsets = antecedents.size(1) * torch.arange(len(antecedents), device=vectors.device)
        expected = weighted_sums(vectors, antecedents.flatten(), probabilities[:, 1:].flatten(), offsets)
        return probabilities[:, :1] * vectors + expected  # Lee eq. 6; the dummy carries the span itself


class Edges(NamedTuple):
    """E weighted edges, sorted by the span that receives along them."""

    receiver: Tensor  # (E,)
    sender: Tensor  # (E,)
    weight: Tensor  # (E,) α
    offsets: Tensor  # (M,) each span's first edge


@Refiner.register("gnn")
class GraphRefiner(Refiner):
    """GNNCR's message passing. A span's neighbours are its candidates, and the spans whose candidate it is."""

    def __init__(
        self,
        span_dim: int,
        layers: int = 1,
        edges: Literal["soft", "hard", "top_k", "uniform"] = "soft",
        top_k: int = 3,
        forward_only: bool = False,
    ) -> None:
        if layers < 0 or top_k < 1:
            raise ConfigurationError("layers must be at least 0, and top_k at least 1")
        super().__init__(span_dim, layers)
        self.edges = edges
        self.top_k = 1 if edges == "hard" else top_k
        self.forward_only = forward_only

    def gather(self, vectors: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        """a_i: the neighbours' vectors, averaged by the edge weights α."""
        edges = self.weighted_edges(antecedents, scores)
        return weighted_sums(vectors, edges.sender, edges.weight, edges.offsets)  # GNNCR eq. 3

    def weighted_edges(self, antecedents: Tensor, scores: Tensor) -> Edges:
        """Each span's loop, which is the dummy and scores 0, and each of the (M, K) arcs in one direction or both."""
        spans = torch.arange(len(scores), device=scores.device)
        later, earlier, s_ij = spans.repeat_interleave(scores.size(1)), antecedents.flatten(), scores.flatten()
        kinds = [(spans, spans, scores.new_zeros(len(spans))), (later, earlier, s_ij), (earlier, later, s_ij)]
        receiver, sender, logits = map(torch.cat, zip(*kinds[: 2 if self.forward_only else 3], strict=True))
        if self.edges in ("hard", "top_k"):  # a span's best edges come first, and a tie goes to its loop
            best_first = logits.argsort(descending=True, stable=True)
            order = take(best_first, take(receiver, best_first).argsort(stable=True))
        else:
            order = receiver.argsort(stable=True)
        receiver, sender, logits = (take(values, order) for values in (receiver, sender, logits))
        offsets = torch.searchsorted(receiver, spans)

        if self.edges == "uniform":  # eq. 9; the loop counts only for a span without neighbours
            logits = torch.where(logits.isneginf(), -torch.inf, torch.where(receiver == sender, -1e4, 0.0))
        elif self.edges != "soft":  # eqs. 7 and 8
            rank = torch.arange(len(order), device=order.device) - take(offsets, receiver)
            logits = logits.masked_fill(rank >= self.top_k, -torch.inf)
        return Edges(receiver, sender, segment_softmax(logits, receiver, len(spans)), offsets)  # eq. 6

"""Higher-order inference: span vectors take in those of the spans that they may corefer with."""

from collections.abc import Callable
from typing import Literal

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.modules.tensors import chunks, take, with_dummy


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
        """Refined (M, G) vectors. `score` gives s(i, j) for the candidates, from any vectors."""
        if self.gate is None:
            return vectors
        for _ in range(self.rounds):
            message = self.gather(vectors, antecedents, score(vectors)).float()
            gate = self.gate(torch.cat([vectors, message], dim=1)).float().sigmoid()  # Lee eq. 7, GNNCR eq. 5
            vectors = torch.lerp(vectors, message, gate)  # Lee eq. 8, GNNCR eq. 4
        return vectors


@Refiner.register("attended_antecedents")
class AttendedAntecedents(Refiner):
    """Lee's refinement. `order` counts scoring passes, so 1 refines nothing."""

    def __init__(self, span_dim: int, order: int = 2) -> None:
        if order < 1:
            raise ConfigurationError("order must be at least 1")
        super().__init__(span_dim, order - 1)

    def gather(self, vectors: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        probabilities = with_dummy(scores).softmax(dim=1)  # Lee eq. 5
        expected = [
            torch.bmm(probabilities[rows, None, 1:], take(vectors, antecedents[rows])).squeeze(1)
            for rows in chunks(len(vectors), antecedents.size(1) * vectors.size(1), vectors.device)
        ]
        return probabilities[:, :1] * vectors + torch.cat(expected)  # Lee eq. 6; the dummy carries the span itself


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
        return self.edge_weights(antecedents, scores) @ vectors  # GNNCR eq. 3

    def edge_weights(self, antecedents: Tensor, scores: Tensor) -> Tensor:
        """α (M, M). The dummy is a loop of score 0. Blocks bound M, so the dense matrix stays small."""
        size = len(scores)
        logits = scores.new_full((size, size), -torch.inf).scatter(1, antecedents, scores)
        if not self.forward_only:
            logits = torch.where(logits.isneginf(), logits.T, logits)
        itself = torch.eye(size, dtype=torch.bool, device=scores.device)
        if self.edges == "uniform":  # eq. 9
            neighbours = logits.isfinite()
            neighbours |= itself & ~neighbours.any(dim=1, keepdim=True)
            return neighbours / neighbours.sum(dim=1, keepdim=True)
        if self.edges != "soft":  # eqs. 7 and 8; a tie goes to the span itself
            ranked = logits.masked_fill(itself, torch.finfo(logits.dtype).tiny)
            best = ranked.topk(min(self.top_k, size), dim=1).indices
            return (
                logits.masked_fill(itself, 0.0)
                .masked_fill(~torch.zeros_like(itself).scatter_(1, best, True), -torch.inf)
                .softmax(dim=1)
            )
        return logits.masked_fill(itself, 0.0).softmax(dim=1)  # eq. 6

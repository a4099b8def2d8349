"""The small layers that the scorers are built from."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import sqrt

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.modules.tensors import full_precision, take


class SplitFeedForward(nn.Module):
    """w · FFNN([x1, x2, ...]), with the first layer split into one block for each input.

    W[x1, x2] = W1 x1 + W2 x2, so a block is applied once to each word or span, and pairs and triples only add rows.
    """

    def __init__(self, input_dims: Mapping[str, int], hidden_dims: Sequence[int], dropout: float) -> None:
        super().__init__()
        if not hidden_dims:
            raise ConfigurationError("hidden_dims needs at least one layer")
        self.width = hidden_dims[0]
        self.blocks = nn.ModuleDict({name: nn.Linear(dim, self.width, bias=False) for name, dim in input_dims.items()})
        bound = 1 / sqrt(sum(input_dims.values()))  # as for one whole layer
        for weight in self.blocks.parameters():
            nn.init.uniform_(weight, -bound, bound)
        self.bias = nn.Parameter(torch.zeros(self.width))
        self.upper = nn.ModuleList(nn.Linear(below, above) for below, above in pairwise(hidden_dims))
        self.output = nn.Linear(hidden_dims[-1], 1)
        self.dropout = Dropout(dropout)

    def forward(self, first_layer: Tensor) -> Tensor:
        """Scores (...) in float32, from `first_layer` (..., H), the blocks' summed outputs. It is overwritten."""
        return self.score(self.last_layer(first_layer))

    def last_layer(self, first_layer: Tensor) -> Tensor:
        """FFNN alone: the first half of `forward`."""
        hidden = self.dropout(first_layer.add_(self.bias).relu_())
        for layer in self.upper:
            hidden = self.dropout(layer(hidden).relu_())
        return hidden

    def score(self, hidden: Tensor) -> Tensor:
        """w · `hidden`: the second half."""
        with full_precision(hidden):
            return self.output(hidden.float()).squeeze(-1)


class Prior(nn.Module):
    """A learned score for each value of a feature. An embedding learns it faster than a scalar would."""

    def __init__(self, values: int, dim: int = 20) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(values, dim))
        self.weight = nn.Parameter(torch.zeros(dim))

    def forward(self, values: Tensor) -> Tensor:
        """The score of each of `values`, in the same shape."""
        return take((self.embedding * self.weight).sum(dim=1), values)


LEVELS = 2**16


class Dropout(nn.Dropout):
    """Dropout that is quick on a CPU, where drawing torch's own mask takes a sixth of a training step."""

    def forward(self, input: Tensor) -> Tensor:
        """Cuts each 64-bit random number into four, so `p` counts to the nearest 1 / 65,536."""
        dropped = round(self.p * LEVELS)
        if not self.training or input.device.type != "cpu" or dropped in (0, LEVELS):
            return super().forward(input)
        bits = torch.empty(-(-input.numel() // 4), dtype=torch.int64, device="cpu").random_(-(2**63), None)
        keep = bits.view(torch.int16)[: input.numel()].view(input.shape) >= dropped - LEVELS // 2
        return input * keep.view(torch.uint8).to(input.dtype).mul_(LEVELS / (LEVELS - dropped))

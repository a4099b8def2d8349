"""Dropout that is quick on a CPU, where drawing torch's own mask takes a sixth of a training step."""

import torch
from torch import Tensor, nn

LEVELS = 2**16


class Dropout(nn.Dropout):
    """Cuts each 64-bit random number into four, so `p` counts to the nearest 1 / 65,536."""

    def forward(self, input: Tensor) -> Tensor:
        dropped = round(self.p * LEVELS)
        if not self.training or input.device.type != "cpu" or dropped in (0, LEVELS):
            return super().forward(input)
        bits = torch.empty(-(-input.numel() // 4), dtype=torch.int64, device="cpu").random_(-(2**63), None)
        keep = bits.view(torch.int16)[: input.numel()].view(input.shape) >= dropped - LEVELS // 2
        return input * keep.view(torch.uint8).to(input.dtype).mul_(LEVELS / (LEVELS - dropped))

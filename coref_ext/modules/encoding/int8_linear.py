"""A linear layer that multiplies 8-bit integers, with oneDNN's kernel for x86 CPUs."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

TINY = 1e-12  # keeps a row or channel of zeros from dividing by zero
# Adding this to a small float32 rounds it, and leaves the whole number in its lowest byte: faster than a cast.
ROUNDER = 1.5 * 2**23


class Calibration(NamedTuple):
    """What `Int8Linear` needs to know of a layer's usual inputs."""

    mean: Tensor  # (inputs,) m
    smoothing: Tensor  # (inputs,) s
    zero: Tensor  # () which of 0..255 stands for zero


@torch.no_grad()
def calibrate(linear: nn.Linear, sample: Tensor) -> Calibration:
    """`sample` is (pieces, inputs)."""
    mean, spread = sample.mean(0), sample.std(0)
    spread += spread.mean() + TINY  # a channel that is quiet in a short sample may not stay so
    smoothing = (spread / (linear.weight.square().mean(0).sqrt() + TINY)).sqrt()

    # What follows a GELU reaches much further up than down, so zero is not always the middle of 0..255.
    smoothed = (sample - mean) / smoothing
    below, above = -smoothed.amin(1).median(), smoothed.amax(1).median()
    return Calibration(mean, smoothing, (255 * below / (below + above + TINY)).nan_to_num().clamp(16, 239).long())


class Int8Linear(nn.Module):
    """Approximates `linear`, best on inputs like `sample`: (pieces, inputs), or their `Calibration`. None is clipped.

    Encoders have a few channels that are far larger than the rest, and would use up the 8 bits. So with the
    sample's mean m, and a factor s for each channel as in SmoothQuant (Xiao et al., 2023),

        W x + b = (W s) ((x - m) / s) + (W m + b)

    and only the first two factors are rounded: each output's weights, and each piece's inputs, with their own step.
    """

    @torch.no_grad()
    def __init__(self, linear: nn.Linear, sample: Tensor | Calibration) -> None:
        super().__init__()
        mean, smoothing, zero = sample if isinstance(sample, Calibration) else calibrate(linear, sample)
        self._input_scale = 1 / smoothing
        self._input_shift = -mean / smoothing
        self._bias = linear(mean)
        self._zero = int(zero)
        self._rounding_shift = torch.full_like(mean, ROUNDER + self._zero)

        weight, self._weight_steps = round_weights(linear.weight * smoothing)
        self._weight_zeros = torch.zeros_like(self._weight_steps, dtype=torch.long)
        self._packed_weight = torch.ops.onednn.qlinear_prepack(weight, None)

    def forward(self, inputs: Tensor) -> Tensor:
        # Each tensor has one row for each piece.
        smoothed = torch.addcmul(self._input_shift, inputs.flatten(0, -2), self._input_scale)
        # Two reductions are faster than `aminmax`.
        steps = torch.maximum(smoothed.amax(1, True) / (255 - self._zero), smoothed.amin(1, True) / -self._zero)
        torch.addcmul(self._rounding_shift, smoothed, 1 / steps.clamp_(min=TINY), out=smoothed)
        rounded = smoothed.view(torch.int32).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, self._zero),
            *(self._packed_weight, self._weight_steps, self._weight_zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),  # no bias, float output, no activation
        )
        return torch.addcmul(self._bias, products, steps, out=products).unflatten(0, inputs.shape[:-1])

    # oneDNN's packed tensors can be neither copied nor pickled, and their layout depends on the CPU.
    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed_weight": self._packed_weight.to_dense().T.contiguous()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(
            {**state, "_packed_weight": torch.ops.onednn.qlinear_prepack(state["_packed_weight"], None)}
        )


def round_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """int8 weights (outputs, inputs), and the step of each output.

    Without VNNI, x86 adds the products of neighbouring inputs in 16 bits, which saturates once two neighbouring
    weights sum beyond 128 (255 * 128 < 2^15). Bounding those sums costs less than the usual remedy of 7-bit weights.
    """
    even = pad(weight, (0, 1)) if weight.size(1) % 2 else weight
    neighbour_sums = even[:, 0::2] + even[:, 1::2]
    largest = torch.maximum(weight.amax(1), -weight.amin(1))  # `abs` would make a copy
    steps = torch.maximum(largest, neighbour_sums.abs_().amax(1)).clamp(min=TINY) / 127
    return (weight / steps[:, None]).round_().to(torch.int8), steps

"""The model's own `forward`: any architecture on any device, in float32, bfloat16 or float16."""

import copy
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import PreTrainedModel

from coref_ext.engines.precision import HALF_TYPES, Precision, autocast

# Half-precision kernels are compiled and kept for each shape, so lengths are rounded up to a multiple of this.
LENGTH_STEP = 32


class TorchEngine:
    """In float32 this is the model itself, and exact."""

    name = "torch"

    def __init__(self, model: PreTrainedModel, layers: Sequence[int], precision: Precision) -> None:
        self.precision = precision
        self.batch_pieces = 1024 if model.device.type == "cpu" else 16384
        self._device = model.device
        self._layers = list(layers)
        self._model = _with_linear_layers_in(model, HALF_TYPES[precision]) if precision in HALF_TYPES else model

    @torch.no_grad()
    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        length = input_ids.size(1)
        padding = (0, self._rounded(length) - length)
        with autocast(self.precision, self._device):
            states = self._model(
                input_ids=pad(input_ids, padding, value=getattr(self._model.config, "pad_token_id", None) or 0),
                attention_mask=pad(attention_mask, padding),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
        return [states[layer][:, :length].float() for layer in self._layers]

    def _rounded(self, length: int) -> int:
        if self.precision not in HALF_TYPES:
            return length
        rounded = length + -length % LENGTH_STEP
        return rounded if rounded <= getattr(self._model.config, "max_position_embeddings", rounded) else length


def _with_linear_layers_in(model: PreTrainedModel, dtype: torch.dtype) -> PreTrainedModel:
    """A copy that shares every other tensor. Embeddings, norms and so the residual stream stay in float32."""
    replacements: dict[int, Tensor] = {id(tensor): tensor for tensor in chain(model.parameters(), model.buffers())}
    for module in model.modules():
        if isinstance(module, nn.Linear):
            for parameter in module.parameters():
                replacements[id(parameter)] = nn.Parameter(parameter.detach().to(dtype), requires_grad=False)
    return copy.deepcopy(model, replacements)

"""Runs the model's own `forward`, and so any architecture on any device."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import PreTrainedModel

from coref_ext.modules.encoding.copies import linear_layers, sharing_copy
from coref_ext.modules.encoding.precision import HALF_TYPES, Precision, widen_attention_scores

# Half-precision kernels are compiled and kept for each shape, so lengths are rounded up to a multiple of this.
LENGTH_STEP = 32


class TorchEngine:
    """`model` is the engine's own copy, with its linear layers already in `precision`."""

    skips_padding = False

    def __init__(self, model: PreTrainedModel, layers: Sequence[int], precision: Precision) -> None:
        self.precision = precision
        self.batch_pieces = 1024 if model.device.type == "cpu" else 16384
        self._device = model.device
        self._layers = list(layers)
        self._model = model

    @torch.no_grad()
    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        length = input_ids.size(1)
        padding = (0, self._rounded(length) - length)
        half_type = HALF_TYPES.get(self.precision)
        # Switched off for float32 and int8, in case the caller has it on.
        with torch.autocast(self._device.type, half_type, enabled=half_type is not None):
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


def with_linear_layers_in(model: PreTrainedModel, dtype: torch.dtype) -> PreTrainedModel:
    """Embeddings and norms, and so the residual stream, stay in float32."""
    halved = sharing_copy(model, {linear: copy.deepcopy(linear).to(dtype) for linear in linear_layers(model)})
    widen_attention_scores(halved)
    return halved

"""Runs a BERT-like encoder on a CPU without padding: windows stand end to end, and only attention parts them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel

from coref_ext.modules.encoding.precision import Precision

ATTENTION = "coref_ext_packed"
# The architectures that this engine knows, and whether their positions start after the padding token's id.
POSITIONS_AFTER_PADDING = {"bert": False, "electra": False, "camembert": True, "roberta": True, "xlm-roberta": True}
# Windows up to SHORT pieces share an attention call, padded to a multiple of STEP. A window's padding so depends on
# its own length alone, and int8's rounding has no difference in the last bit to blow up.
SHORT, STEP = 64, 16


def can_pack(model: PreTrainedModel) -> bool:
    config = model.config
    return model.device.type == "cpu" and config.model_type in POSITIONS_AFTER_PADDING and not config.is_decoder


class Windows:
    """Where windows of these lengths lie among N packed pieces."""

    def __init__(self, lengths: np.ndarray) -> None:
        starts, padded = np.cumsum(lengths) - lengths, lengths + -lengths % STEP
        self.long = [slice(start, start + size) for start, size in zip(starts, lengths, strict=True) if size > SHORT]
        self.short: list[tuple[Tensor, Tensor]] = []  # (B, L) pieces, and which of them are the window's own
        for size in np.unique(padded[lengths <= SHORT]):
            is_own = np.arange(size) < lengths[padded == size, None]
            pieces = starts[padded == size, None] + np.arange(size) * is_own
            self.short.append((torch.as_tensor(pieces, device="cpu"), torch.as_tensor(is_own, device="cpu")))


def packed_attention(
    _module: object, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, windows: Windows, **settings: Any
) -> tuple[Tensor, None]:
    """Attention within each window: (1, heads, N, D) thrice -> (1, N, heads, D)."""
    inputs, scale = [part[0].transpose(0, 1) for part in (query, key, value)], settings.get("scaling")
    output = torch.zeros_like(inputs[0])  # (N, heads, D)
    for window in windows.long:
        q, k, v = (part[:, :, window] for part in (query, key, value))
        output[window] = scaled_dot_product_attention(q, k, v, scale=scale)[0].transpose(0, 1)
    for pieces, is_own in windows.short:
        q, k, v = (part[pieces].transpose(1, 2) for part in inputs)  # (B, heads, L, D)
        attended = scaled_dot_product_attention(q, k, v, attn_mask=is_own[:, None, None, :], scale=scale)
        output[pieces[is_own]] = attended.transpose(1, 2)[is_own]
    return output[None], None


AttentionInterface.register(ATTENTION, packed_attention)


class PackedEngine:
    """`model` is the engine's own copy, in float32 or with int8 linear layers, and `can_pack` holds of it."""

    batch_pieces = 512  # more would not stay in a core's cache from one step to the next
    skips_padding = True

    def __init__(self, model: PreTrainedModel, layers: Sequence[int], precision: Precision) -> None:
        self.precision = precision
        self._layers = list(layers)
        self._model = model
        self._first_position = model.config.pad_token_id + 1 if POSITIONS_AFTER_PADDING[model.config.model_type] else 0
        model.config._attn_implementation = ATTENTION

    @torch.no_grad()
    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        is_piece = attention_mask.bool()
        mask = is_piece.numpy(force=True)
        # oneDNN compiles and keeps a kernel for each shape, so a few pieces of no window round the length up.
        spare = (0, -int(mask.sum()) % STEP)
        pieces = pad(input_ids[is_piece], spare)[None]
        positions = np.pad(np.nonzero(mask)[1], spare) + self._first_position
        with torch.autocast("cpu", enabled=False):
            states = self._model(
                input_ids=pieces,
                position_ids=torch.as_tensor(positions, device="cpu")[None],
                token_type_ids=torch.zeros_like(pieces),
                windows=Windows(mask.sum(axis=1)),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
        # A padded place repeats its window's last piece.
        places = torch.as_tensor(mask.cumsum() - 1, device="cpu")
        return [states[layer][0].index_select(0, places).unflatten(0, mask.shape) for layer in self._layers]

"""Engines: copies of an encoder that are made fast for prediction. `build_engine` chooses one."""

import copy
import logging
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel, PreTrainedTokenizerBase

from coref_ext.errors import CorefError
from coref_ext.modules.encoding.copies import linear_layers, sharing_copy
from coref_ext.modules.encoding.int8 import obstacle_to_int8, quantize, quantize_and_check
from coref_ext.modules.encoding.precision import HALF_TYPES, Precision, choose_precision, widen_attention_scores

logger = logging.getLogger(__name__)

# "auto" takes int8 only for an encoder this wide, since rounding costs a narrower one what the products save,
NARROWEST_FOR_INT8 = 256
# and only if its vectors stay this close to those of float32.
LEAST_AGREEMENT = 0.998


class Engine(Protocol):
    """An encoder made ready for inference."""

    precision: Precision
    batch_pieces: int  # how many pieces, padding included, a call should hold for the best speed
    skips_padding: bool  # if so, windows of any lengths may share a call

    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        """Right-padded (batch, length) in; one float32 (batch, length, width) out for each chosen layer.

        What stands at padded positions is finite, and means nothing.
        """


def build_engine(
    model: PreTrainedModel, layers: Sequence[int], precision: Precision, tokenizer: PreTrainedTokenizerBase
) -> Engine:
    """An engine that gives `hidden_states[layer]` of `model` for each of `layers`.

    `model` is in float32 and in eval mode, and is left as it is. int8 needs its `tokenizer` to calibrate.
    """
    depth = getattr(model.config, "num_hidden_layers", None)
    if not layers or min(layers) < 0 or (depth is not None and max(layers) > depth):
        raise CorefError(f"Cannot take layers {list(layers)} from an encoder whose layers run from 0 to {depth}.")

    chosen = choose_precision(precision, model.device, training=False)
    if chosen in HALF_TYPES:
        return _TorchEngine(_with_linear_layers_in(model, HALF_TYPES[chosen]), layers, chosen)
    can_pack = model.config.model_type in POSITIONS_AFTER_PADDING and not model.config.is_decoder
    engine = _PackedEngine if can_pack and model.device.type == "cpu" else _TorchEngine
    if chosen == "int8":
        with torch.autocast("cpu", enabled=False):
            quantized = _in_int8(model, layers, tokenizer, required=precision != "auto")
        if quantized is not None:
            return engine(quantized, layers, "int8")
    return engine(sharing_copy(model), layers, "float32")


def _in_int8(
    model: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase, required: bool
) -> PreTrainedModel | None:
    """An int8 copy or, unless one is `required`, None where it would be impossible, slow or inaccurate."""
    obstacle = obstacle_to_int8(model)
    if required and obstacle:
        raise CorefError(f"Cannot use the precision int8: {obstacle}. Choose auto or float32.")
    if required:
        return quantize(model, tokenizer)
    if obstacle or model.config.hidden_size < NARROWEST_FOR_INT8:
        return None
    quantized, cosine = quantize_and_check(model, layers, tokenizer)
    accurate = cosine >= LEAST_AGREEMENT
    logger.info("int8 has a cosine of %.4f to float32: using %s", cosine, "int8" if accurate else "float32")
    return quantized if accurate else None


# Half-precision kernels are compiled and kept for each shape, so lengths are rounded up to a multiple of this.
LENGTH_STEP = 32


class _TorchEngine:
    """Runs any architecture on any device. `model` is its own copy, with linear layers already in `precision`."""

    skips_padding = False

    def __init__(self, model: PreTrainedModel, layers: Sequence[int], precision: Precision) -> None:
        self.precision = precision
        self.batch_pieces = 1024 if model.device.type == "cpu" else 16384
        self._layers = list(layers)
        self._model = model

    @torch.no_grad()
    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        length = input_ids.size(1)
        padding = (0, self._rounded(length) - length)
        half_type = HALF_TYPES.get(self.precision)
        # Switched off for float32 and int8, in case the caller has it on.
        with torch.autocast(input_ids.device.type, half_type, enabled=half_type is not None):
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
    """Embeddings and norms, and so the residual stream, stay in float32."""
    halved = sharing_copy(model, {linear: copy.deepcopy(linear).to(dtype) for linear in linear_layers(model)})
    widen_attention_scores(halved)
    return halved


ATTENTION = "coref_ext_packed"
# The architectures that can be packed, and whether their positions start after the padding token's id.
POSITIONS_AFTER_PADDING = {"bert": False, "electra": False, "camembert": True, "roberta": True, "xlm-roberta": True}
# Windows up to SHORT pieces share an attention call, padded to a multiple of STEP. A window's padding so depends on
# its own length alone, and int8's rounding has no difference in the last bit to blow up.
SHORT, STEP = 64, 16


class _Windows:
    """Where windows of these lengths lie among N packed pieces."""

    def __init__(self, lengths: np.ndarray) -> None:
        starts, padded = np.cumsum(lengths) - lengths, lengths + -lengths % STEP
        self.long = [slice(start, start + size) for start, size in zip(starts, lengths, strict=True) if size > SHORT]
        self.short: list[tuple[Tensor, Tensor]] = []  # (B, L) pieces, and which of them are the window's own
        for size in np.unique(padded[lengths <= SHORT]):
            is_own = np.arange(size) < lengths[padded == size, None]
            pieces = starts[padded == size, None] + np.arange(size) * is_own
            self.short.append((torch.as_tensor(pieces, device="cpu"), torch.as_tensor(is_own, device="cpu")))


def _packed_attention(
    _module: object, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, windows: _Windows, **settings: Any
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


AttentionInterface.register(ATTENTION, _packed_attention)


class _PackedEngine:
    """Runs a BERT-like encoder on a CPU without padding: windows stand end to end, and only attention parts them.

    `model` is the engine's own copy, in float32 or with int8 linear layers.
    """

    batch_pieces = 1280  # each call reads all the weights, but the tensors of a larger one would not stay in the cache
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
                windows=_Windows(mask.sum(axis=1)),
                output_hidden_states=True,
                return_dict=True,
            ).hidden_states
        # A padded place repeats its window's last piece.
        places = torch.as_tensor(mask.cumsum() - 1, device="cpu")
        return [states[layer][0].index_select(0, places).unflatten(0, mask.shape) for layer in self._layers]

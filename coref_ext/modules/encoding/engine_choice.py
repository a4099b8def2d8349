"""Choose an engine for a model."""

import logging
from collections.abc import Sequence

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from coref_ext.errors import CorefError
from coref_ext.modules.encoding.copies import sharing_copy
from coref_ext.modules.encoding.engine import Engine
from coref_ext.modules.encoding.packed_engine import PackedEngine, can_pack
from coref_ext.modules.encoding.precision import HALF_TYPES, Precision, choose_precision
from coref_ext.modules.encoding.quantize import obstacle_to_int8, quantize, quantize_and_check
from coref_ext.modules.encoding.torch_engine import TorchEngine, with_linear_layers_in

logger = logging.getLogger(__name__)

# "auto" takes int8 only for an encoder this wide, since rounding costs a narrower one what the products save,
NARROWEST_FOR_INT8 = 256
# and only if its vectors stay this close to those of float32.
LEAST_AGREEMENT = 0.998


def build_engine(
    model: PreTrainedModel,
    layers: Sequence[int],
    precision: Precision,
    *,
    tokenizer: PreTrainedTokenizerBase | None = None,
) -> Engine:
    """An engine that gives `hidden_states[layer]` of `model` for each of `layers`.

    `model` is in float32 and in eval mode, and is left as it is. Its `tokenizer` makes int8 more accurate.
    """
    depth = getattr(model.config, "num_hidden_layers", None)
    if not layers or min(layers) < 0 or (depth is not None and max(layers) > depth):
        raise CorefError(f"Cannot take layers {list(layers)} from an encoder whose layers run from 0 to {depth}.")

    chosen = choose_precision(precision, model.device, training=False)
    if chosen in HALF_TYPES:
        return TorchEngine(with_linear_layers_in(model, HALF_TYPES[chosen]), layers, chosen)
    engine = PackedEngine if can_pack(model) else TorchEngine
    if chosen == "int8":
        with torch.autocast("cpu", enabled=False):
            quantized = (
                _int8_if_it_pays(model, layers, tokenizer) if precision == "auto" else _int8_or_error(model, tokenizer)
            )
        if quantized is not None:
            return engine(quantized, layers, "int8")
    return engine(sharing_copy(model), layers, "float32")


def _int8_or_error(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase | None) -> PreTrainedModel:
    if obstacle := obstacle_to_int8(model):
        raise CorefError(f"Cannot use the precision int8: {obstacle}. Choose auto or float32.")
    return quantize(model, tokenizer)


def _int8_if_it_pays(
    model: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase | None
) -> PreTrainedModel | None:
    if obstacle_to_int8(model) or model.config.hidden_size < NARROWEST_FOR_INT8:
        return None
    quantized, cosine = quantize_and_check(model, layers, tokenizer)
    accurate = cosine >= LEAST_AGREEMENT
    logger.info("int8 has a cosine of %.4f to float32: using %s", cosine, "int8" if accurate else "float32")
    return quantized if accurate else None

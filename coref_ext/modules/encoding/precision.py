"""Which number format the encoder computes in."""

import functools
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, cast, get_args

import torch

from coref_ext.errors import CorefError, unknown_name

Precision = Literal["auto", "float32", "bfloat16", "float16", "int8"]

HALF_TYPES = {"bfloat16": torch.bfloat16, "float16": torch.float16}


def check_precision(asked: Precision) -> None:
    """Refuses an unknown name."""
    if asked not in get_args(Precision):
        raise CorefError(unknown_name("precision", str(asked), get_args(Precision)))


def choose_precision(asked: Precision, device: torch.device, *, training: bool) -> Precision:
    """What `asked` comes to on `device`: never "auto", and never "int8" in training, which has no gradients."""
    check_precision(asked)
    chosen = _fastest(device) if asked == "auto" else asked
    # Training in float16 can overflow, so it happens only when asked for.
    if training and (chosen == "int8" or (chosen == "float16" and asked == "auto")):
        return "float32"
    return chosen


def autocast(precision: Precision, device: torch.device) -> AbstractContextManager[object]:
    """A context in which torch multiplies matrices in bfloat16 or float16. Other precisions change nothing."""
    if precision in HALF_TYPES:
        return torch.autocast(device.type, HALF_TYPES[precision])
    return nullcontext()


def widen_attention_scores(encoder: torch.nn.Module) -> None:
    """DeBERTa v1 masks its attention scores with float32's lowest number, which half precision cannot hold.

    The scores pass through its optional `head_logits_proj` just before, so that is where they become float32.
    """
    for attention in [module for module in encoder.modules() if hasattr(module, "head_logits_proj")]:
        projection = attention.head_logits_proj = cast(
            torch.nn.Module, attention.head_logits_proj or torch.nn.Identity()
        )
        projection.register_forward_hook(_in_float32)


def _in_float32(_module: object, _inputs: object, output: torch.Tensor) -> torch.Tensor:
    return output.float()


def has_int8_kernels() -> bool:
    """Whether this CPU multiplies 8-bit integers faster than floats, in this build of torch."""
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


@functools.cache
def _fastest(device: torch.device) -> Precision:
    if device.type == "cuda":
        # Before Ampere (8.0), torch only emulates bfloat16.
        return "bfloat16" if torch.cuda.get_device_capability(device)[0] >= 8 else "float16"
    if device.type != "cpu":
        return "float32"
    features = torch.cpu.get_capabilities()
    if features.get("avx512_bf16") or features.get("amx_bf16"):
        return "bfloat16"
    return "int8" if has_int8_kernels() else "float32"

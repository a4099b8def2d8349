"""Patches to AllenNLP's trainer, schedulers and configs, for today's torch, NumPy and Python."""

import inspect
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace, UnionType
from typing import Any, Union, get_args

import numpy as np
import torch

from coref_ext.common.patching import around

NUMPY_SCALARS = (np.bool_, np.int32, np.int64, np.float16, np.float32, np.float64)


def use_current_amp(module: Any) -> None:
    """`torch.cuda.amp` warns at every use, even when it is switched off."""
    module.amp = SimpleNamespace(
        autocast=lambda enabled: torch.autocast("cuda", enabled=enabled),
        GradScaler=partial(torch.amp.GradScaler, "cuda"),
    )


def accept_mps(checks: Any) -> None:
    """AllenNLP takes any device but the CPU for one of CUDA's, and would refuse to evaluate on Apple's GPU."""

    @around(checks, "check_for_gpu")
    def check_for_gpu(original: Callable[[Any], None], device: Any) -> None:
        if not (isinstance(device, torch.device) and device.type == "mps"):
            original(device)


def accept_bfloat16(util: Any) -> None:
    """Let AllenNLP's masked softmax and the like take bfloat16 tensors."""

    @around(util, "tiny_value_of_dtype")
    def tiny_value_of_dtype(original: Callable[[torch.dtype], float], dtype: torch.dtype) -> float:
        # bfloat16 has float32's range.
        return original(torch.float32 if dtype == torch.bfloat16 else dtype)


def drop_verbose(schedulers: Any) -> None:
    """torch's ReduceLROnPlateau no longer takes `verbose`. A config may still give it."""

    @around(schedulers.ReduceOnPlateauLearningRateScheduler, "__init__")
    def initialize(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        call = inspect.signature(original).bind(self, *args, **kwargs)
        call.apply_defaults()
        settings = {name: value for name, value in call.arguments.items() if name not in ("self", "verbose")}
        self.lr_scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(**settings)


def allow_numpy_scalars(module: Any) -> None:
    """Metrics and the cosine scheduler put NumPy numbers in a checkpoint. Allow just those: `weights_only` stays on."""
    rebuild_scalar = np.float64().__reduce__()[0]
    allowed: list[Any] = [rebuild_scalar, np.dtype, *(type(np.dtype(scalar)) for scalar in NUMPY_SCALARS)]

    @around(module.Checkpointer, "load_checkpoint")
    def load_checkpoint(original: Callable[..., Any], self: Any) -> Any:
        with torch.serialization.safe_globals(allowed):
            return original(self)


def accept_union_types(from_params: Any) -> None:
    """AllenNLP takes `X | None` for an unknown type, and hands over the config's dict in place of an X."""

    @around(from_params, "remove_optional")
    def remove_optional(original: Callable[[Any], Any], annotation: Any) -> Any:
        return original(Union[get_args(annotation)] if isinstance(annotation, UnionType) else annotation)  # noqa: UP007

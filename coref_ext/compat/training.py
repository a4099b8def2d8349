"""Patches to AllenNLP's trainer and schedulers, for today's torch."""

import inspect
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch

from coref_ext.compat.patching import around


def use_current_amp(module: Any) -> None:
    """`torch.cuda.amp` warns at every use, even when it is switched off."""
    module.amp = SimpleNamespace(
        autocast=lambda enabled: torch.autocast("cuda", enabled=enabled),
        GradScaler=partial(torch.amp.GradScaler, "cuda"),
    )


def accept_bfloat16(util: Any) -> None:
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

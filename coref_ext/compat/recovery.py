"""Patches without which `allennlp train --recover` fails, or goes wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from coref_ext.compat.patching import around

NUMPY_SCALARS = (np.bool_, np.int32, np.int64, np.float16, np.float32, np.float64)


def allow_numpy_scalars(module: Any) -> None:
    """Metrics and the cosine scheduler put NumPy numbers in a checkpoint. Allow just those: `weights_only` stays on."""
    rebuild_scalar = np.float64().__reduce__()[0]
    allowed: list[Any] = [rebuild_scalar, np.dtype, *(type(np.dtype(scalar)) for scalar in NUMPY_SCALARS)]

    @around(module.Checkpointer, "load_checkpoint")
    def load_checkpoint(original: Callable[..., Any], self: Any) -> Any:
        with torch.serialization.safe_globals(allowed):
            return original(self)


def keep_averaging_the_model(module: Any) -> None:
    """Once recovered, AllenNLP's moving average follows the checkpoint's copy of the parameters, which never moves."""

    @around(module.MovingAverage, "load_state_dict")
    def load_state_dict(_original: Callable[..., None], self: Any, state_dict: dict[str, Any]) -> None:
        for name, shadow in state_dict["shadows"].items():
            self._shadows[name].copy_(shadow)

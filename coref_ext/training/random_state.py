"""The state of every global random generator, in types that `torch.load` reads with `weights_only`."""

import random
from typing import Any

import numpy as np
import torch

RandomState = dict[str, Any]


def get_random_state(device: torch.device) -> RandomState:
    algorithm, keys, *position = np.random.get_state()  # noqa: NPY002 (AllenNLP seeds and uses the global generator)
    return {
        "python": random.getstate(),
        "numpy": (algorithm, np.asarray(keys).tolist(), *position),
        "torch": torch.get_rng_state(),
        "cuda": torch.cuda.get_rng_state(device) if device.type == "cuda" else None,
    }


def set_random_state(state: RandomState, device: torch.device) -> None:
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])  # noqa: NPY002
    torch.set_rng_state(state["torch"])
    if device.type == "cuda" and state["cuda"] is not None:
        torch.cuda.set_rng_state(state["cuda"], device)

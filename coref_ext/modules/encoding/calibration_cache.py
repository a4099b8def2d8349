"""What calibrating an encoder for int8 found, kept on disk so that only the first start pays for it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from transformers import PreTrainedModel

from coref_ext.common.storage import atomic_path, cache_folder

VERSION = 1  # to be raised when a change to `int8_linear` or `quantize` would give other figures


def remembered(model: PreTrainedModel, inputs: object, measure: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """`measure()`, which depends on `model` and on the repr of `inputs` alone. Without a cache it is run each time."""
    try:
        path = cache_folder("int8") / f"{_key(model, inputs)}.safetensors"
    except (OSError, RuntimeError):  # a read-only container, or a user with no home
        return measure()
    with suppress(OSError, SafetensorError):
        return _read(path)
    found = measure()
    with suppress(OSError), atomic_path(path) as partial:
        partial.write_bytes(save(found))
    return found


def _read(path: Path) -> dict[str, Tensor]:
    """Copies are aligned as fresh tensors are, on which the last bit of a product can depend."""
    return {name: tensor.clone() for name, tensor in load(path.read_bytes()).items()}


def _key(model: PreTrainedModel, inputs: object) -> str:
    """Each row of weights counts as the sum of its bit patterns, which is several times as fast as hashing it."""
    config = sorted((key, value) for key, value in model.config.to_dict().items() if not key.startswith("_"))
    kernels = torch.__version__, torch.backends.cpu.get_cpu_capability()
    digest = hashlib.sha256(repr((VERSION, kernels, config, inputs)).encode())
    for weight in model.parameters():
        digest.update(weight.numpy(force=True).view(np.uint32).sum(axis=-1, dtype=np.uint32).tobytes())
    return digest.hexdigest()

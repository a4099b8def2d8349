"""Checkpoints without the weights that are never trained, such as a frozen encoder's.

A run keeps one copy of those, in `best.th`, which is always whole. A checkpoint has their checksum in their place.
"""

import copy
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from coref_ext.errors import CorefError
from coref_ext.training.archives.base_encoder import checksum

BEST = "best.th"
LEFT_OUT = "coref_ext.frozen_sha256"  # the checksum's key. It is a tensor too, so that any tool can read the file.

State = dict[str, Any]


def never_trained(model: nn.Module, optimizer: torch.optim.Optimizer) -> set[str]:
    """The names of the frozen parameters, except those that the optimizer has and a schedule may yet unfreeze."""
    optimized = {id(weight) for group in optimizer.param_groups for weight in group["params"]}
    weights = model.named_parameters(remove_duplicate=False)
    return {name for name, weight in weights if not weight.requires_grad and id(weight) not in optimized}


def without_frozen(state: State, frozen: Collection[str], best: Path) -> State:
    """`state` without those of the `frozen` weights that the file `best` holds, bit for bit."""
    if not frozen or not best.is_file():
        return state
    held, smaller = _mapped(best), copy.copy(state)  # a copy keeps the modules' versions, which are an attribute
    same = [name for name in frozen if name in held and _bytes(held[name]).equal(_bytes(state[name]))]
    if same:
        smaller[LEFT_OUT] = _checksum([held[name] for name in same])
    for name in same:
        del smaller[name]
    return smaller


def with_frozen(state: State, whole: State, name: str | Path) -> State:
    """A checkpoint's `state`, completed from a `whole` one. `name` is the checkpoint's, for the error."""
    frozen = {key: weight for key, weight in whole.items() if key not in state}
    if not _checksum(frozen.values()).equal(state[LEFT_OUT]):
        raise CorefError(f"{name} was trained over other frozen weights: put it beside the {BEST} of its own run")
    completed = copy.copy(state)
    del completed[LEFT_OUT]
    completed.update(frozen)
    return completed


def lacks_frozen(path: Path) -> bool:
    """Whether a file is a checkpoint that leaves weights out. Its tensors are not read."""
    return path.suffix != ".safetensors" and zipfile.is_zipfile(path) and LEFT_OUT in _mapped(path)


def read_whole(checkpoint: Path) -> State:
    """All the weights of a checkpoint that `lacks_frozen`, with the help of the `best.th` beside it."""
    if not (best := checkpoint.with_name(BEST)).is_file():
        raise CorefError(f"{checkpoint} has only the trained weights: put it beside the {BEST} of its run")
    trained, whole = (torch.load(path, map_location="cpu", weights_only=True) for path in (checkpoint, best))
    return with_frozen(trained, whole, checkpoint)


def _mapped(path: Path) -> State:
    return torch.load(path, map_location="cpu", weights_only=True, mmap=True)


def _bytes(weight: Tensor) -> Tensor:
    """NumPy, on which `checksum` works, has no bfloat16."""
    return weight.detach().cpu().contiguous().flatten().view(torch.uint8)


def _checksum(weights: Collection[Tensor]) -> Tensor:
    return torch.tensor(list(bytes.fromhex(checksum(map(_bytes, weights)))), dtype=torch.uint8)

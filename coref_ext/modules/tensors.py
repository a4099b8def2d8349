"""Small tensor helpers that every part shares."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

# Elements in one intermediate tensor: about a CPU's cache, and enough to fill a GPU.
CPU_CHUNK = 2**20
GPU_CHUNK = 2**26


def take(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, by the route whose backward pass is quick and repeatable on a CPU."""
    if len(shape := index.shape) == 1:
        return table.index_select(0, index)
    return table.index_select(0, index.reshape(-1)).view(*shape, *table.shape[1:])


def on_device(values: np.ndarray | Sequence[int], device: torch.device) -> Tensor:
    """The host's numbers as a tensor. `torch.as_tensor` would first wait for a GPU to finish all its queued work."""
    return torch.as_tensor(values, device="cpu").to(device, non_blocking=device.type == "cuda")


def joined(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """`torch.cat`, which does not copy a tensor that is alone."""
    return tensors[0] if len(tensors) == 1 else torch.cat(list(tensors), dim)


def chunks(rows: int, row_size: int, device: torch.device) -> Iterator[slice]:
    """Slices over `rows` that bound the memory of one step. There is always one, even for no rows."""
    step = max(1, (CPU_CHUNK if device.type == "cpu" else GPU_CHUNK) // max(1, row_size))
    return (slice(start, min(start + step, rows)) for start in range(0, max(1, rows), step))


def reuse_freed_memory() -> None:
    """Spare each layer the page faults of taking its tensors' memory from the system afresh.

    glibc hands back any block larger than the largest it has seen freed, up to 32 MiB. So free one of that size.
    """
    np.empty(2**25 - 2**16, np.uint8)


def full_precision(tensor: Tensor) -> torch.autocast:
    """Scores need more digits than mixed precision has."""
    return torch.autocast(tensor.device.type, enabled=False)


def with_dummy(scores: Tensor) -> Tensor:
    """(M, K) -> (M, 1 + K), with the dummy antecedent's fixed score of 0 first."""
    return torch.cat([scores.new_zeros(len(scores), 1), scores], dim=1)


def segment_softmax(logits: Tensor, owner: Tensor, owners: int) -> Tensor:
    """The softmax of (N,) `logits` among those that have the same `owner` (N,)."""
    peak = logits.new_zeros(owners).scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
    weights = (logits - take(peak, owner)).exp()
    return weights / take(weights.new_zeros(owners).index_add(0, owner, weights), owner)


def summed_rows(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows].sum(dim=-2)` in one pass over memory: (R, D) and (..., F) -> (..., D)."""
    return embedding_bag(rows.flatten(0, -2), table, mode="sum").view(*rows.shape[:-1], table.size(1))


def weighted_sums(table: Tensor, rows: Tensor, weights: Tensor, offsets: Tensor) -> Tensor:
    """Σ weights · table[rows] over each run of the (N,) entries that starts at one of the (S,) `offsets`: (S, D)."""
    return embedding_bag(rows, table, offsets, mode="sum", per_sample_weights=weights.to(table.dtype))

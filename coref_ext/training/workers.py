"""Which of a distributed run's workers this process is."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch.distributed as dist

_alone: ContextVar[bool] = ContextVar("alone", default=False)


def rank_and_count() -> tuple[int, int]:
    if _alone.get() or not (dist.is_available() and dist.is_initialized()):
        return 0, 1
    return dist.get_rank(), dist.get_world_size()


@contextmanager
def alone() -> Iterator[None]:
    """For work that one worker does after the others have left."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)

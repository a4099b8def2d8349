"""Which of a distributed run's workers this process is."""

import torch.distributed as dist

from coref_ext.common.patching import Flag

# For work that one worker does after the others have left.
alone = Flag()


def rank_and_count() -> tuple[int, int]:
    """This worker's rank and the number of workers: (0, 1) outside a distributed run, or inside `alone()`."""
    if alone or not (dist.is_available() and dist.is_initialized()):
        return 0, 1
    return dist.get_rank(), dist.get_world_size()

"""What a model needs in a process that was forked, as `multiprocessing` and spaCy's `n_process` do on Linux."""

import functools
import os

import torch

from coref_ext.errors import CorefError


@functools.cache
def keep_forks_to_one_thread() -> None:
    """A fork copies OpenMP's record of its threads but not the threads, for which a child would wait for ever."""
    if hasattr(os, "register_at_fork"):  # Windows cannot fork
        os.register_at_fork(after_in_child=functools.partial(torch.set_num_threads, 1))


def refuse_a_forked_gpu(device: torch.device) -> None:
    if device.type == "cuda" and torch.cuda._is_in_bad_fork():
        raise CorefError(
            "a model on a GPU cannot be used in a forked process. Use one process (n_process=1), start the others "
            "with multiprocessing's 'spawn', or load the model with cuda_device=-1"
        )

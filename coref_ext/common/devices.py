"""Which GPU to use, if any, and what a model needs in a forked process, such as spaCy's `n_process` makes."""

import functools
import hashlib
import logging
import os
import platform
import warnings

import torch
from filelock import BaseFileLock, FileLock, Timeout

from coref_ext.common.storage import cache_folder
from coref_ext.errors import CorefError

logger = logging.getLogger(__name__)


@functools.cache
def gpu_error(number: int) -> str | None:
    """Why torch cannot compute on a GPU that it counts: an old driver, say, or a build without kernels for the card."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they would say the same, at length
            torch.ones(1, device=torch.device("cuda", number)).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().split("\n")[0]
    return None


def choose_device(asked: int | None, first: int = 0) -> int:
    """The GPU `asked` for, or else the first usable one from number `first` on, wrapping round. -1 is the CPU."""
    present = torch.cuda.device_count()
    if asked is None:
        for number in ((first + step) % present for step in range(present)):
            if not gpu_error(number):
                return number
        if present:
            logger.warning("Using the CPU, since the GPU cannot be used: %s", gpu_error(first % present))
        return -1
    if asked >= present:
        raise CorefError(f"there is no GPU number {asked}: this machine has {present}. Use -1 for the CPU")
    if asked >= 0 and (error := gpu_error(asked)):
        raise CorefError(f"GPU number {asked} cannot be used: {error}. Use -1 for the CPU")
    return asked


@functools.cache
def local_rank() -> tuple[int, BaseFileLock]:
    """This process's number among those on this host that see the same GPUs, and the lock that reserves it."""
    gpus = hashlib.sha256(f"{platform.node()} {os.environ.get('CUDA_VISIBLE_DEVICES')}".encode()).hexdigest()[:16]
    rank = 0
    while True:
        lock = FileLock(cache_folder("turns") / f"{gpus}-{rank}.lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            rank += 1
        else:
            return rank, lock


@functools.cache
def keep_forks_to_one_thread() -> None:
    """Give each forked child one thread. It would wait for ever for OpenMP's others, which a fork does not copy."""
    if hasattr(os, "register_at_fork"):  # Windows cannot fork
        os.register_at_fork(after_in_child=functools.partial(torch.set_num_threads, 1))


def refuse_a_forked_gpu(device: torch.device) -> None:
    """Raise a clear error where CUDA would fail: it cannot be used after a fork."""
    if device.type == "cuda" and torch.cuda._is_in_bad_fork():
        raise CorefError(
            "a model on a GPU cannot be used in a forked process. Use one process (n_process=1), start the others "
            "with multiprocessing's 'spawn', or load the model with cuda_device=-1"
        )

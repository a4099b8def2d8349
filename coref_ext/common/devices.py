"""Which GPU to use, if any."""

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
def obstacle_to_gpu(number: int) -> str | None:
    """Why torch cannot compute on a GPU that it counts: an old driver, say, or a build without kernels for the card."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they would say the same, at length
            torch.ones(1, device=torch.device("cuda", number)).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().split("\n")[0]
    return None


def choose_device(asked: int | None, turn: int = 0) -> int:
    """The GPU that was asked for, or else the first usable one from number `turn` on, in a circle. -1 is the CPU."""
    present = torch.cuda.device_count()
    if asked is None:
        for number in ((turn + step) % present for step in range(present)):
            if not obstacle_to_gpu(number):
                return number
        if present:
            logger.warning("Using the CPU, since the GPU cannot be used: %s", obstacle_to_gpu(turn % present))
        return -1
    if asked >= present:
        raise CorefError(f"there is no GPU number {asked}: this machine has {present}. Use -1 for the CPU")
    if asked >= 0 and (obstacle := obstacle_to_gpu(asked)):
        raise CorefError(f"GPU number {asked} cannot be used: {obstacle}. Use -1 for the CPU")
    return asked


@functools.cache
def turn_on_this_host() -> tuple[int, BaseFileLock]:
    """The lowest number that no other process with these GPUs has, and the lock that keeps it until this one ends."""
    gpus = hashlib.sha256(f"{platform.node()} {os.environ.get('CUDA_VISIBLE_DEVICES')}".encode()).hexdigest()[:16]
    turn = 0
    while True:
        lock = FileLock(cache_folder("turns") / f"{gpus}-{turn}.lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            turn += 1
        else:
            return turn, lock

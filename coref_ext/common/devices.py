"""Which device to use, and what a model needs in a forked process, such as spaCy's `n_process` makes."""

import functools
import hashlib
import logging
import os
import platform
import re
import warnings

import torch
from filelock import BaseFileLock, FileLock, Timeout

from coref_ext.common.storage import cache_folder
from coref_ext.errors import CorefError

logger = logging.getLogger(__name__)

# One of torch's names, such as "cpu", "cuda:1" or "mps", or one of AllenNLP's numbers, in which -1 is the CPU.
Device = str | torch.device | int
CPU = torch.device("cpu")


@functools.cache
def gpu_error(number: int) -> str | None:
    """Why torch cannot compute on a GPU that it counts: an old driver, say, or a build without kernels for the card."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they would say the same, at length
            torch.ones(1, device=torch.device("cuda", number)).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().split("\n")[0]
    return None


def choose_device(asked: Device | None, first: int = 0) -> torch.device:
    """The device `asked` for, once it is known to work. With None, a usable CUDA GPU, or else the CPU.

    Where no number says which GPU, they are tried from number `first` on, wrapping round.
    """
    name = str(asked)
    if name in ("cpu", "cpu:0") or re.fullmatch(r"-\d+", name):
        return CPU
    if name in ("mps", "mps:0"):
        if not torch.backends.mps.is_available():
            raise CorefError("there is no mps device: it needs a Mac with Apple's GPU, and torch built for it. Use cpu")
        return torch.device("mps", 0)
    if numbered := re.fullmatch(r"(?:cuda:)?(\d+)", name):  # not by torch, whose numbers wrap round at 128
        return _gpu(int(numbered[1]))
    if asked is not None and name != "cuda":
        raise CorefError(f"the device must be cpu, cuda, mps or a numbered GPU such as cuda:1, not {asked!r}")
    if name == "cuda" and torch.cuda.is_initialized():  # the program may have chosen one with `set_device`
        return _gpu(torch.cuda.current_device())

    present = torch.cuda.device_count()
    for number in ((first + step) % present for step in range(present)):
        if not gpu_error(number):
            return torch.device("cuda", number)
    if name == "cuda":
        return _gpu(0)  # which says why not
    if present:
        logger.warning("Using the CPU, since the GPU cannot be used: %s", gpu_error(first % present))
    return CPU


def _gpu(number: int) -> torch.device:
    if number >= (present := torch.cuda.device_count()):
        raise CorefError(f"there is no GPU number {number}: this machine has {present} for CUDA. Use the device cpu")
    if error := gpu_error(number):
        raise CorefError(f"GPU number {number} cannot be used: {error}. Use the device cpu")
    return torch.device("cuda", number)


def either_device(device: Device | None, cuda_device: Device | None) -> Device | None:
    """The value of an option that has both names: torch's, and AllenNLP's."""
    if device is not None and cuda_device is not None:
        raise CorefError("give device or cuda_device, not both")
    return cuda_device if device is None else device


def cuda_number(device: torch.device) -> int:
    """The number by which AllenNLP knows a chosen device. It knows only CUDA's, so any other is -1, the CPU."""
    return device.index if device.type == "cuda" else -1


def with_float64(device: torch.device) -> torch.device:
    """Where to compute in float64: on `device`, unless it is Apple's GPU, which has none."""
    return CPU if device.type == "mps" else device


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
            "with multiprocessing's 'spawn', or load the model with device='cpu'"
        )

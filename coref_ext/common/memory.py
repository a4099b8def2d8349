"""Memory: pauses in garbage collection, and freed blocks given back in a long run."""

import ctypes
import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A trim, and the page faults of the batch after it, cost about 0.15 s.
TRIM_SECONDS = 12.0
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None  # glibc's alone
_last_trim = time.monotonic()


def release_freed_memory() -> None:
    """Give freed blocks back to the system, at most once in `TRIM_SECONDS`. Call it between batches.

    glibc keeps them for reuse, but tensors of ever-changing sizes seldom fit the gaps, so a long stream would creep.
    """
    global _last_trim  # noqa: PLW0603
    if _malloc_trim is not None and time.monotonic() - _last_trim >= TRIM_SECONDS:
        _malloc_trim(ctypes.c_size_t(0))
        _last_trim = time.monotonic()


@contextmanager
def collection_deferred() -> Iterator[None]:
    """For a block whose many objects die with it, such as a batch's.

    The collector would take them for lasting ones, and so scan all of torch's objects every few batches.
    """
    if was_enabled := gc.isenabled():  # or another thread's block could end in between, and leave it off
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def collection_paused() -> Iterator[None]:
    """For a block that makes many lasting objects, such as importing torch, which the collector would scan in vain."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # a program that has frozen its objects wants them left so
            gc.freeze()
            gc.unfreeze()  # which leaves them all in the oldest generation, unscanned
        gc.enable()

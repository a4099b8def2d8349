"""A pause in Python's garbage collection, for start-up."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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

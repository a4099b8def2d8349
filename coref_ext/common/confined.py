"""Runs a file's reader in a process of its own, where the system bounds its memory and time.

PDFium and pyarrow have no such limits, and a small file can ask either for any amount.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from coref_ext.common import limits
from coref_ext.errors import InputError

T = TypeVar("T")


def confined(work: Callable[[], T], size: int) -> T:
    """What `work` gives or raises, within the limits for a file of `size` bytes. Both must suit pickle."""
    memory = limits.MAX_READING_BYTES + limits.READING_BYTES_PER_BYTE * size
    seconds = limits.MAX_READING_SECONDS + limits.READING_SECONDS_PER_MB * size // 1_000_000
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((work, memory, seconds)),
        capture_output=True,
        # Arrow's own allocator would reserve a gigabyte of addresses at once.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "ARROW_DEFAULT_MEMORY_POOL": "system"},
        start_new_session=True,  # a server finishes its requests after Ctrl-C
        check=False,
    )
    if child.returncode == 1:  # Python's status for an error outside `work`
        raise RuntimeError(child.stderr.decode(errors="replace"))
    result: T | Exception = MemoryError() if child.returncode else pickle.loads(child.stdout)
    if isinstance(result, MemoryError):
        limit = f"{memory / 1e6:,.0f} MB of memory or {seconds:,} seconds"
        raise InputError(f"it is damaged, or reading it takes more than the limit of {limit}")
    if isinstance(result, Exception):
        raise result
    return result


def _serve() -> None:
    work, memory, seconds = pickle.load(sys.stdin.buffer)  # which imports the library
    if sys.platform == "linux":
        import resource

        memory += int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        for kind, most in (resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0):
            soft, _ = resource.getrlimit(kind)
            if soft == resource.RLIM_INFINITY or most < soft:
                resource.setrlimit(kind, (most, most))
    try:
        result = work()
    except Exception as error:
        result = error.with_traceback(None)  # frees what its frames hold
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()

"""The folder of a training run: held by one run at a time, and never overwritten by accident."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from coref_ext.archives import CONFIG, ENCODER, META, VOCABULARY
from coref_ext.errors import CorefError
from coref_ext.storage import cache_folder
from coref_ext.training.trainer import BEGUN

# What a run writes before its first step.
START_UP = (CONFIG, META, VOCABULARY, ENCODER, "out*.log", ".*.partial")


@contextmanager
def run_folder(folder: Path, recover: bool, force: bool, inputs: Iterable[Path]) -> Iterator[bool]:
    """Yields whether there is a run to resume."""
    with held(folder, "-s"):
        contents = list(folder.iterdir()) if folder.is_dir() else []
        # A run that was killed as it started has no vocabulary to recover, and nothing to lose.
        stillborn = (folder / CONFIG) in contents and all(any(map(one.match, START_UP)) for one in contents)
        inside = next((path for path in inputs if path.resolve().is_relative_to(folder.resolve())), None)
        if contents and not (recover or force):
            raise CorefError(
                f"{folder} holds an earlier run: resume it with --recover, choose another folder with -s, "
                "or delete it with --force"
            )
        if force and inside:
            raise CorefError(f"--force would delete {folder}, which holds the input {inside}: choose another")
        restart = recover and stillborn and not inside and not (folder / VOCABULARY).exists()
        if restart:
            shutil.rmtree(folder)
        is_new = not folder.exists()
        try:
            yield recover and not restart and bool(contents)
        except CorefError:
            # A run that never began must not stand in the way of the corrected one.
            if is_new and not (folder / BEGUN).exists() and not any(folder.glob("*.th")):
                shutil.rmtree(folder, ignore_errors=True)
            raise


@contextmanager
def held(output: Path, flag: str) -> Iterator[None]:
    """Keep other runs from the folder or file that `flag` named. The lock lies elsewhere: --force deletes a folder."""
    with ExitStack() as stack:
        try:
            name = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()
            stack.enter_context(FileLock(cache_folder("runs") / f"{name}.lock", timeout=0))
        except Timeout:
            raise CorefError(
                f"another run is still writing to {output}: stop it, or choose another with {flag}"
            ) from None
        except OSError:
            pass  # with no cache to write in, the run goes on unguarded
        yield

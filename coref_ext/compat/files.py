"""Patches to how AllenNLP reaches files, here and on the Hugging Face Hub."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NoReturn

import filelock

from coref_ext.common.patching import around
from coref_ext.errors import CorefError
from coref_ext.resources.shipped import MODELS

PUSH_REFUSAL = (
    "push-to-hf needs an interface that huggingface_hub has removed. "
    "Upload the archive with: hf upload REPOSITORY model.tar.gz"
)


def keep_local_paths_local(file_utils: Any) -> None:
    """Open and lock local files without the `cached_path` package, which imports every cloud's SDK."""

    @around(file_utils, "cached_path")
    def cached_path(
        original: Callable[..., str],
        url_or_filename: str | os.PathLike[str],
        cache_dir: str | Path | None = None,
        extract_archive: bool = False,
        force_extract: bool = False,
    ) -> str:
        if not extract_archive and os.path.exists(url_or_filename):  # noqa: PTH110 (Path.exists raises on a long URL)
            return str(Path(url_or_filename))
        return original(url_or_filename, cache_dir, extract_archive, force_extract)

    @around(file_utils, "FileLock")
    def lock(
        original: Callable[..., Any], lock_file: str | Path, timeout: float = -1, read_only_ok: bool = False
    ) -> Any:
        if read_only_ok and Path(lock_file).is_relative_to(MODELS):  # the package is not ours to write in
            return nullcontext()
        if os.access(lock_file if Path(lock_file).exists() else Path(lock_file).parent, os.W_OK):
            return filelock.FileLock(lock_file, timeout=timeout)
        # AllenNLP's lock accepts a read-only folder only if a lock file is already in it.
        return nullcontext() if read_only_ok else original(lock_file, timeout=timeout)


def refuse_push(module: Any) -> None:
    """Make `push_to_hf` say what to use in its place."""

    @around(module, "push_to_hf")
    def push_to_hf(*_args: Any, **_kwargs: Any) -> NoReturn:
        raise CorefError(PUSH_REFUSAL)


def refuse_push_command(command: Any) -> None:
    """Make `allennlp push-to-hf` say what to use in its place."""

    @around(command, "push")
    def push(*_args: Any) -> NoReturn:
        raise SystemExit(PUSH_REFUSAL)

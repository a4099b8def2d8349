"""Where caches live, and how a file is written so that nobody sees half of it."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def cache_folder(name: str) -> Path:
    """The folder for one kind of cached thing, under `$COREF_CACHE` or the user's cache folder."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("COREF_CACHE") or user_cache / "coref_ext") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest_of(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends well, and is removed if not.

    A file that is replaced keeps its permissions.
    """
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if replaces := path.is_file():
            partial.touch(0o600)  # private until it has the old file's mode
        yield partial
        if replaces:
            with suppress(OSError):  # the old file may be gone, or its file system may have no modes
                shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def copy_files(source: Path, destination: Path, leave_out: Container[str] = ()) -> Path:
    """Copy a folder without its modes, so that the copy of a read-only one can be changed and removed."""
    destination.mkdir()
    for path in source.iterdir():
        if path.is_dir():
            copy_files(path, destination / path.name, leave_out)
        elif path.name not in leave_out:
            shutil.copyfile(path, destination / path.name)
    return destination

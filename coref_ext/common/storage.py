"""Where caches live, and how a file is written: whole, as private as its sources, and never over someone's work."""

import hashlib
import os
import shutil
import stat
import uuid
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from coref_ext.errors import InputError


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


def fingerprint(*parts: object) -> str:
    """The SHA-256 of values whose `repr` says all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def narrow_mode(path: Path, sources: Sequence[Path], *, is_new: bool = True) -> None:
    """Take from a file or folder each permission that one of its `sources` denies to the group or to others.

    Unless it `is_new`, its mode may be the user's choice, and only those who cannot read a source lose anything.
    """
    with suppress(OSError):  # its file system may have no modes
        own = path.stat()
        mode = stat.S_IMODE(own.st_mode)
        for source in (each.stat() for each in sources if each.is_file() or each.is_dir()):
            allowed = source.st_mode
            if source.st_gid != own.st_gid:  # to the source, our group is just others
                allowed &= 0o707 | (allowed & 0o007) << 3
            if stat.S_ISDIR(own.st_mode) and stat.S_ISREG(source.st_mode):  # whoever may read it may enter
                allowed |= (allowed & 0o044) >> 2
            if not is_new:
                allowed |= (allowed & 0o044) >> 1 | (allowed & 0o044) >> 2
            mode &= allowed | 0o7700
        if mode != stat.S_IMODE(own.st_mode) and (path.is_file() or path.is_dir()):
            path.chmod(mode)


@contextmanager
def atomic_path(path: Path, sources: Sequence[Path] = ()) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends well, and is removed if not.

    A file that is replaced keeps its permissions, as far as the `sources` of its content allow.
    """
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if replaces := is_plain_file(path):
            partial.touch(0o600)  # private until it has the old file's mode
        elif sources:
            partial.touch()
            narrow_mode(partial, sources)
        yield partial
        if replaces:
            with suppress(OSError):  # the old file may be gone, or its file system may have no modes
                shutil.copymode(path, partial)
            narrow_mode(partial, sources, is_new=False)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def named_path(path: Path, sources: Sequence[Path] = ()) -> AbstractContextManager[Path]:
    """`atomic_path` for a name that the user gave: a link, a pipe or a device is written through, not replaced."""
    if path.exists() and not path.is_file():
        return nullcontext(path)
    return atomic_path(Path(os.path.realpath(path)), sources)


def is_plain_file(path: Path) -> bool:
    """Whether `path` is a file, and not a link to one."""
    return path.is_file() and not path.is_symlink()


def write_output(
    path: Path,
    content: bytes | Iterable[bytes],
    sources: Sequence[Path],
    made_from: str = "-",
    *,
    force: bool = True,
    is_named: bool = False,
) -> None:
    """Write `path` whole, and record its checksum beside `made_from`, a fingerprint of all that decides `content`.

    Without `force`, a `reason_to_keep` what is there is raised as an `InputError`. For `is_named`, see `named_path`.
    """
    digest = hashlib.sha256()
    with (named_path if is_named else atomic_path)(path, sources) as partial:
        with partial.open("wb") as file:
            for chunk in [content] if isinstance(content, bytes) else content:
                file.write(chunk)
                digest.update(chunk)
        if not force and (reason := _reason_to_keep(path, digest.hexdigest())):
            raise InputError(reason)
    with suppress(OSError):  # with no record, the work is only done again
        _record_path(Path(os.path.realpath(path))).write_text(f"{made_from} {digest.hexdigest()}")


def record_of(path: Path) -> list[str]:
    """What `write_output` last recorded for this place, if anything: [made_from, checksum]."""
    with suppress(OSError):
        return _record_path(path).read_text(errors="replace").split()
    return []


def is_finished(path: Path, made_from: str) -> bool:
    """Whether `path` is, byte for byte, what we wrote from the same things."""
    record = record_of(path)
    return record[:1] == [made_from] and is_plain_file(path) and record[1:] == [digest_of(path)]


def reason_to_keep(path: Path, content: bytes) -> str | None:
    """Why `content` must not go to `path`, a name that the user did not give. None if nothing would be lost."""
    return _reason_to_keep(path, hashlib.sha256(content).hexdigest())


def _reason_to_keep(path: Path, digest: str) -> str | None:
    if path.is_symlink():
        return left_alone(path, "it is a link")
    if not path.exists() or path.is_dir():  # no write can replace a folder
        return None
    if not path.is_file():
        return left_alone(path, "it is not a plain file")
    record = record_of(path)
    if not path.stat().st_size or digest_of(path) in (*record[1:], digest):
        return None
    if len(record) > 1:
        return left_alone(path, "it has been changed since it was written")
    return left_alone(path, "it is either your own, or from an earlier release or another machine and perhaps edited")


def left_alone(path: Path, cause: str) -> str:
    """The message for a file that was in the way."""
    return f"{path} is left as it is, since {cause}: move it, or replace it with --force"


def _record_path(path: Path) -> Path:
    """In the cache, so that an output folder holds nothing but outputs."""
    return cache_folder("resolved") / fingerprint(str(Path(os.path.realpath(path.parent), path.name)))


def copy_files(source: Path, destination: Path, leave_out: Container[str] = ()) -> Path:
    """Copy a folder without its modes, so that the copy of a read-only one can be changed and removed."""
    destination.mkdir()
    for path in source.iterdir():
        if path.is_dir():
            copy_files(path, destination / path.name, leave_out)
        elif path.name not in leave_out:
            shutil.copyfile(path, destination / path.name)
    return destination

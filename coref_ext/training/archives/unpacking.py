"""Unpacking an archive without leaving its folder, or filling the disk."""

import gzip
import shutil
import tarfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import Any

from coref_ext.common import limits
from coref_ext.errors import CorefError

CHUNK = 1 << 20
NOT_PLAIN = "its member {!r} is a link or a device, not a plain file"


class _Bounded:
    """A gzip stream that refuses to grow far past its packed size, in a member or in a header."""

    def __init__(self, stream: gzip.GzipFile, packed_bytes: int) -> None:
        self._stream = stream
        self.limit = min(
            limits.MAX_ARCHIVE_BYTES, max(limits.MAX_UNPACKED_BYTES, limits.MAX_ARCHIVE_RATIO * packed_bytes)
        )

    def read(self, size: int) -> bytes:
        self.check(min(size, CHUNK) + self._stream.tell() - CHUNK)
        return self._stream.read(min(size, CHUNK))

    def check(self, size: int) -> None:
        if size > self.limit:
            raise CorefError(f"it unpacks to more than the limit of {self.limit:,} bytes")


def unpack(archive: Path, folder: Path) -> None:
    try:
        with gzip.open(archive) as stream:
            bounded: Any = _Bounded(stream, archive.stat().st_size)
            with tarfile.open(fileobj=bounded, mode="r|", bufsize=CHUNK) as members:
                total = 0
                for count, member in enumerate(members, start=1):
                    if count > limits.MAX_ARCHIVE_MEMBERS:
                        raise CorefError(f"it has more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} members")
                    total += member.size
                    bounded.check(total)
                    _unpack_member(members, member, folder)
            while bounded.read(CHUNK):  # gzip's checksum comes last
                pass
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CorefError(f"it is not a model archive, or is damaged ({error})") from None


def _unpack_member(members: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    check_name(member.name)
    if member.isdir():
        (folder / member.name).mkdir(parents=True, exist_ok=True)
    elif member.isreg() and (content := members.extractfile(member)):
        (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / member.name).open("wb") as file:
            shutil.copyfileobj(content, file, CHUNK)
    else:
        raise CorefError(NOT_PLAIN.format(member.name))


def refuse_links(folder: Path) -> None:
    """For an archive that is already a folder."""
    for path in folder.rglob("*"):
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise CorefError(NOT_PLAIN.format(path.relative_to(folder).as_posix()))


def check_name(name: str) -> None:
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts:
        raise CorefError(f"its member {name!r} lies outside its folder")

"""Downloading one file: whole and checked, or not at all."""

import time
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

from filelock import FileLock

from coref_ext import limits
from coref_ext.errors import CorefError
from coref_ext.storage import atomic_path, digest_of

STALL_SECONDS = 30.0
RETRY_PAUSES = (1.0, 4.0)
_CHUNK = 1 << 16
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


class _BadTransferError(Exception):
    """The server answered, but not with the whole, right file."""


def download(url: str, destination: Path, sha256: str) -> Path:
    """Make sure that `destination` holds the file with this checksum. Of two processes at once, only one fetches it."""
    if not _matches(destination, sha256):
        try:
            destination.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(destination.with_name(f"{destination.name}.lock")):
                if not _matches(destination, sha256):
                    fetch(url, destination, sha256)
        except OSError as error:
            raise CorefError(f"cannot write {destination}: {error.strerror or error}") from None
    return destination


def fetch(url: str, destination: Path, sha256: str | None = None) -> None:
    """Download to `destination`, trying again after a drop, a stall or a wrong checksum."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    for pause in (*RETRY_PAUSES, None):
        try:
            with atomic_path(destination) as partial:
                _transfer(url, partial)
                if sha256 is not None and not _matches(partial, sha256):
                    raise _BadTransferError("what arrived does not match its checksum")
            return
        except (OSError, HTTPException, _BadTransferError) as error:
            refused = isinstance(error, urllib.error.HTTPError) and error.code not in _WORTH_RETRYING
            if isinstance(error, urllib.error.HTTPError):
                error.close()
            if pause is None or refused:
                raise CorefError(f"cannot download {url}: {error}") from None
            time.sleep(pause)


def _transfer(url: str, path: Path) -> None:
    with urllib.request.urlopen(url, timeout=STALL_SECONDS) as response, path.open("wb") as file:
        while chunk := response.read(_CHUNK):
            file.write(chunk)
            if file.tell() > limits.MAX_DOWNLOAD_BYTES:
                raise CorefError(f"{url} is larger than the limit of {limits.MAX_DOWNLOAD_BYTES:,} bytes")
        promised = response.headers.get("Content-Length", "")
        if promised.isdecimal() and int(promised) != file.tell():
            raise _BadTransferError(f"the connection dropped after {file.tell():,} of {int(promised):,} bytes")


def _matches(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    return digest_of(path) == sha256

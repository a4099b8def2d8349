"""Downloading one file: whole, or not at all."""

import time
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

from coref_ext import limits
from coref_ext.errors import CorefError
from coref_ext.storage import atomic_path

STALL_SECONDS = 30.0
RETRY_PAUSES = (1.0, 4.0)
_CHUNK = 1 << 16
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


class _BadTransferError(Exception):
    """The server answered, but not with the whole file."""


def fetch(url: str, destination: Path) -> None:
    """Download to `destination`, trying again after a drop or a stall."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    for pause in (*RETRY_PAUSES, None):
        try:
            with atomic_path(destination) as partial:
                _transfer(url, partial)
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

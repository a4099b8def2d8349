"""Downloading one file: whole, or not at all."""

from http.client import IncompleteRead
from pathlib import Path

import requests
from pooch.core import stream_download

from coref_ext.common import limits
from coref_ext.errors import CorefError

STALL_SECONDS = 30.0
RETRIES = 2
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


def fetch(url: str, destination: Path) -> None:
    """Download to `destination`, trying again after a drop or a stall."""
    destination.parent.mkdir(parents=True, exist_ok=True)  # pooch's own would race with other threads
    try:
        stream_download(url, destination, None, _transfer, retry_if_failed=RETRIES)
    except OSError as error:
        raise CorefError(f"cannot download {url}: {_cause(error)}") from None


def _transfer(url: str, path: str, _pooch: object) -> None:
    """pooch's own downloader has no limit on size. It tries again after an error of `requests`, and no other."""
    Path(path).unlink()  # pooch made it private, and a cache may be shared
    with requests.get(url, stream=True, timeout=STALL_SECONDS) as response, Path(path).open("wb") as file:
        if not response.ok:
            kind = requests.HTTPError if response.status_code in _WORTH_RETRYING else OSError
            raise kind(f"HTTP Error {response.status_code}: {response.reason}")
        for chunk in response.iter_content(1 << 16):
            file.write(chunk)
            if file.tell() > limits.MAX_DOWNLOAD_BYTES:
                raise CorefError(f"{url} is larger than the limit of {limits.MAX_DOWNLOAD_BYTES:,} bytes")


def _cause(error: BaseException) -> str:
    """The socket's own words, which `requests` wraps several times."""
    while isinstance(inner := error.__cause__ or error.__context__, Exception):
        error = inner
    if isinstance(error, IncompleteRead) and isinstance(error.partial, int):
        return f"the connection dropped after {error.partial:,} of {error.partial + error.expected:,} bytes"
    return str(error)

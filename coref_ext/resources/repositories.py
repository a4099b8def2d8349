"""Files of a GitHub repository at one commit: found under `$COREF_DATA`, or else downloaded once and checked."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from coref_ext.common.storage import cache_folder, digest_of
from coref_ext.errors import CorefError

RAW_FILES_URL = "https://raw.githubusercontent.com"
_PARALLEL_DOWNLOADS = 4


class Repository(NamedTuple):
    """A GitHub repository, such as "amir-zeldes/gum", at one commit."""

    name: str
    commit: str

    @property
    def folder(self) -> str:
        """What `git clone` would call it."""
        return self.name.rpartition("/")[2]


class FileSet(NamedTuple):
    """Files that are downloaded and checked together."""

    name: str
    repository: Repository
    paths: list[str]
    checksum: str | None


def content_checksum(folder: Path, paths: Iterable[str]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files, in order of path."""
    listing = "".join(f"{digest_of(folder / path)}  {path}\n" for path in sorted(paths))
    return hashlib.sha256(listing.encode()).hexdigest()


def locate(files: FileSet, wanted: list[str]) -> list[Path]:
    """Where the `wanted` ones of these files are on this machine."""
    absent = ""
    if data := os.environ.get("COREF_DATA"):
        local = [Path(data).expanduser() / files.repository.folder / path for path in wanted]
        missing = next((path for path in local if not path.is_file()), None)
        if missing is None:
            return local
        absent = f"{missing} does not exist, and "
    try:
        folder = cache_folder("corpora") / f"{files.name}-{(files.checksum or files.repository.commit)[:12]}"
        if not _holds(folder, files):
            _download(files, folder)
    except (CorefError, OSError) as error:
        raise CorefError(
            f"{absent}{files.name} could not be fetched: {error}. To work offline, clone {files.repository.name} "
            f"from GitHub at commit {files.repository.commit} into a folder, and set COREF_DATA to that folder"
        ) from None
    return [folder / path for path in wanted]


def _holds(folder: Path, files: FileSet) -> bool:
    try:
        return files.checksum in (content_checksum(folder, files.paths), None)
    except FileNotFoundError:
        return False


def _download(files: FileSet, folder: Path) -> None:
    """The folder appears whole and checked, or not at all. A broken-off download goes on where it stopped."""
    # Imported here, as most runs download nothing and must start at once.
    from concurrent.futures import ThreadPoolExecutor

    from filelock import FileLock

    from coref_ext.resources.download import fetch

    staging = folder.with_name(f"{folder.name}.partial")
    base = f"{RAW_FILES_URL}/{files.repository.name}/{files.repository.commit}"
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if _holds(folder, files):
            return
        print(f"Downloading {files.name} from {files.repository.name} to {folder}", file=sys.stderr)
        missing = [path for path in files.paths if not (staging / path).exists()]
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            list(pool.map(lambda path: fetch(f"{base}/{quote(path)}", staging / path), missing))
        if not _holds(staging, files):
            shutil.rmtree(staging)
            raise CorefError("what arrived does not match its checksum, and was thrown away")
        shutil.rmtree(folder, ignore_errors=True)
        staging.rename(folder)

"""Which files `coref-ext resolve` reads, where each is written, and which an earlier run has finished."""

import hashlib
import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from coref_ext.errors import CorefError, DataWarning, InputError
from coref_ext.markup.files import ENDINGS
from coref_ext.storage import cache_folder


class Job(NamedTuple):
    source: Path | None  # None: standard input
    target: Path | None  # None: standard output

    @property
    def name(self) -> str:
        return "standard input" if self.source is None else str(self.source)


class Plan(NamedTuple):
    jobs: list[Job]
    passed_over: int  # files in the folders, of other kinds


def plan(paths: list[str], output: str | None, as_json: bool) -> Plan:
    """Refuses at once a plan that would write over an input, or twice to one place."""
    sources = [None if path == "-" else Path(path) for path in dict.fromkeys(paths)]
    folder = None if output in (None, "-") else Path(output or "")
    if len(sources) == 1 and not (sources[0] and sources[0].is_dir()):
        if folder is None or not (folder.is_dir() or str(output).endswith(("/", os.sep))):
            return Plan(_checked([Job(sources[0], folder)]), 0)
    elif folder is None and not as_json:
        raise CorefError("several files need a folder to go to: give it with -o")
    elif (
        folder is not None
        and not folder.is_dir()
        and (folder.exists() or folder.suffix in (*ENDINGS, ".json", ".jsonl"))
    ):
        raise CorefError(f"several files need a folder to go to, and {folder} names a file")

    jobs, passed_over = [], 0
    for source in sources:
        if source is None:
            if folder is not None:
                raise CorefError("standard input has no name to take in a folder: resolve it alone, to a file")
            jobs.append(Job(None, None))
            continue
        found = [(source, Path(source.name))]
        if source.is_dir():
            files = list(_files_under(source, folder))
            top = Path(source.resolve().name if len(sources) > 1 else "")
            found = [(path, top / path.relative_to(source)) for path in files if path.suffix.lower() in ENDINGS]
            passed_over += len(files) - len(found)
        jobs += [Job(path, folder and folder / f"{place}{'.json' * as_json}") for path, place in found]
    if not jobs:
        raise InputError(f"no file here ends in one of {' '.join(ENDINGS)}", ", ".join(paths))
    return Plan(_checked(jobs), passed_over)


def _files_under(source: Path, output: Path | None) -> Iterator[Path]:
    """In order of name. Hidden ones are left out, and so is our own output where that lies inside `source`."""
    inside = output.resolve() if output and source.resolve() in output.resolve().parents else None
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(source, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            is_ours = inside is not None and path.resolve().is_relative_to(inside) and _recorded(path)
            if not is_ours and (path.is_file() or not path.exists()):  # a pipe would wait for ever
                yield path
    for error in unreadable:
        warnings.warn(f"{error.filename} is left out: {error.strerror}", DataWarning, stacklevel=2)


def _checked(jobs: list[Job]) -> list[Job]:
    inputs = {_identity(job.source or 0) for job in jobs} - {None}
    writers: dict[Path, Job] = {}
    for job in jobs:
        if job.target is not None:
            if _identity(job.target) in inputs:
                raise CorefError(f"{job.target} is an input, and is never written over: choose another place with -o")
            if (other := writers.setdefault(job.target.resolve(), job)) is not job:
                raise CorefError(f"{other.name} and {job.name} would both go to {job.target}: give their folder")
    return jobs


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same for all the names and links of one plain file."""
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 (standard input has no path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def is_finished(target: Path, made_from: str) -> bool:
    """Whether `target` is there, and was made from the same text and settings."""
    return target.is_file() and _recorded(target) == made_from


def record(target: Path, made_from: str) -> None:
    with suppress(OSError):  # with no record, the work is only done again
        _record_path(target).write_text(made_from)


def _recorded(target: Path) -> str | None:
    with suppress(OSError):
        return _record_path(target).read_text()
    return None


def _record_path(target: Path) -> Path:
    """In the cache, so that the output holds nothing but the documents."""
    return cache_folder("resolved") / fingerprint(str(target.resolve()))

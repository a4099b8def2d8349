"""Which files `coref-ext resolve` reads, and where each is written."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from coref_ext.common.storage import narrow_mode
from coref_ext.containers.folders import files_under, lies_in
from coref_ext.containers.opening import ENDINGS, output_name
from coref_ext.errors import CorefError, InputError


class Job(NamedTuple):
    """One file to resolve, and where its result goes."""

    source: Path | None  # None: standard input
    target: Path | None  # None: standard output
    folder: Path | None = None  # the output folder, where the user named that and not `target`
    depth: int = 0  # how many of the folders above `target` mirror those above `source`

    @property
    def name(self) -> str:
        """The source, as messages name it."""
        return "standard input" if self.source is None else str(self.source)

    def make_folders(self) -> None:
        """Make the target's folders, each as private as the one that it mirrors. No link may lead out of `folder`."""
        if self.target is None:
            return
        if self.folder is not None and not lies_in(self.target.parent, self.folder):
            raise InputError(f"cannot write {self.target}: a link leads its folder out of {self.folder}")
        mirrored = zip(self.target.parents, self.source.parents[: self.depth] if self.source else (), strict=False)
        new = [(folder, original) for folder, original in mirrored if not folder.exists()]
        self.target.parent.mkdir(parents=True, exist_ok=True)
        for folder, original in new:
            narrow_mode(folder, [original])


class Plan(NamedTuple):
    """The files of one command."""

    jobs: list[Job]
    passed_over: int  # files in the folders, of other kinds


def plan(paths: list[str], output: str | None, as_json: bool) -> Plan:
    """Pair each input with its output. Refuses to write over an input, or twice to one place."""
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
        found = [(source, Path(source.name), 0)]
        if source.is_dir():
            files = list(files_under(source, folder))
            top = Path(source.resolve().name if len(sources) > 1 else "")
            places = {path: path.relative_to(source) for path in files if path.suffix.lower() in ENDINGS}
            found = [(path, top / place, len(place.parts)) for path, place in places.items()]
            passed_over += len(files) - len(found)
        jobs += [
            Job(path, folder and folder / (f"{place}.json" if as_json else output_name(str(place))), folder, depth)
            for path, place, depth in found
        ]
    if not jobs:
        raise InputError(f"no file here ends in one of {' '.join(ENDINGS)}", ", ".join(paths))
    return Plan(_checked(jobs), passed_over)


def _checked(jobs: list[Job]) -> list[Job]:
    inputs = {_identity(job.source or 0) for job in jobs} - {None}
    writers: dict[Path, Job] = {}
    for job in jobs:
        if job.target is not None:
            if _identity(job.target) in inputs:
                raise CorefError(f"{job.target} is an input, and is never written over: choose another place with -o")
            place = Path(os.path.realpath(job.target.parent), job.target.name)
            if (other := writers.setdefault(place, job)) is not job:
                raise CorefError(f"{other.name} and {job.name} would both go to {job.target}: give their folder")
    return jobs


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same for all the names and links of one plain file."""
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 (standard input has no path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None

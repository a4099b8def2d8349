"""The work of `coref-ext resolve`: documents go through the model in batches, and a file is written once done."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from more_itertools import mark_ends
from tqdm import tqdm

from coref_ext.cli.failures import printable, writing_to
from coref_ext.cli.model_options import import_spacy
from coref_ext.cli.output import counted
from coref_ext.cli.resolve_batches import Output, Settings, Text, output_of, resolve_batch
from coref_ext.cli.resolve_jobs import Job, Plan
from coref_ext.common.storage import fingerprint, is_finished, narrow_mode, write_output
from coref_ext.containers.base import ColumnError, Container, Part
from coref_ext.containers.opening import check_target, open_file, read_stream
from coref_ext.errors import CorefError, InputError, LanguageWarning, MissingExtraError
from coref_ext.predictors.batching import batches
from coref_ext.training.archives.digests import archive_digest, code_digest

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.collection.api import Collection
    from coref_ext.resolution import Resolution


_FILE_ERRORS = InputError, MissingExtraError, OSError


@dataclass(eq=False)
class _Input:
    job: Job
    file: Container | None = None  # None: it is finished already, or could not be opened
    made_from: str = "-"
    edits: int = 0
    has_warned: bool = False
    has_failed: bool = False  # then no more of it is read


class _Item(NamedTuple):
    """One of a file's parts, or none if it has no more to give. A batch may hold several files, or part of one.

    Reading runs ahead of writing, so an error waits here for its turn.
    """

    input: _Input
    part: Part | None = None
    is_last: bool = True
    outcome: Output | Resolution | Exception | None = None


def model_version(model: str) -> object:
    """A value that changes with the model or the code. For a model at a URL, it changes every time."""
    return archive_digest(model) or uuid.uuid4(), code_digest()


class ResolveRun:
    """Carries out a `Plan`, and counts the files that were resolved, skipped or failed."""

    def __init__(self, plan: Plan, settings: Settings, force: bool, collection: Collection | None = None) -> None:
        self.collection = collection
        self.plan = plan
        self.settings = settings
        self.force = force
        self.counts: Counter[str] = Counter()
        self.is_single = len(plan.jobs) == 1
        # A bar on a terminal, unless the results go there too. Anywhere else, a line for each file.
        on_terminal = sys.stdout.isatty() and plan.jobs[0].target is None
        self.bar = tqdm(total=len(plan.jobs), unit=" files", miniters=0, leave=False, disable=on_terminal or None)
        self.temporary = ExitStack()

    def run(self, resolver: Callable[[], Resolver], word_limit: Callable[[], int]) -> None:
        """Do every job. `resolver` loads the model, and is called only once there is something for it to do."""
        with self.bar, self.temporary, warnings.catch_warnings():
            warnings.simplefilter("ignore", LanguageWarning)  # `_outputs` gives it with the file's name
            resolved = self._resolved(_batches(self._items(word_limit)), resolver)
            for read, items in groupby(resolved, key=lambda item: item.input):
                with self._reporting_errors(read):
                    self._finish(read, items)
        self._sum_up()

    def _items(self, word_limit: Callable[[], int]) -> Iterator[_Item]:
        for read in map(_Input, self.plan.jobs):
            is_done, fault = False, None
            try:
                self._open(read)
                for _, is_last, part in mark_ends(read.file.parts() if read.file else ()):
                    if read.has_failed:
                        break
                    part = part.checked(word_limit())  # before spaCy's import, which takes seconds
                    import_spacy()
                    yield _Item(read, part, is_last)
                    is_done = is_last
            except _FILE_ERRORS as error:
                fault = error
            if not is_done:
                yield _Item(read, outcome=fault)

    def _open(self, read: _Input) -> None:
        """Gives `read` its file, unless there is nothing to do."""
        job, settings = read.job, self.settings
        file = open_file(
            job.source or self._standard_input(),
            job.name if job.source else "",
            column=settings.column,
            format=settings.format,
            encoding=settings.encoding,
            track_changes=settings.track_changes,
        )
        if job.target is None:
            if file.is_binary and sys.stdout.isatty() and not settings.as_json:
                raise InputError("it cannot be shown on a terminal: name a file for it with -o")
        else:
            if job.folder is None and not settings.as_json:
                check_target(file, job.target)
            read.made_from = fingerprint(file.digest(), file.format, settings, job.name if settings.as_json else None)
            with writing_to(job.target):
                job.make_folders()
                if not self.force and is_finished(_place(job.target, job), read.made_from):
                    narrow_mode(job.target, _sources(job), is_new=False)
                    return
        read.file = file

    def _standard_input(self) -> bytes | Path:
        """A table may have any length, so it waits on disk."""
        if self.settings.column is None:
            return read_stream(sys.stdin.buffer)
        copy = self.temporary.enter_context(tempfile.NamedTemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.flush()
        return Path(copy.name)

    def _resolved(self, batches: Iterator[list[_Item]], resolver: Callable[[], Resolver]) -> Iterator[_Item]:
        for first in batches:
            if any(item.part for item in first):
                break
            yield from first
        else:
            return
        predictor, waiting = resolver().predictor, deque[list[_Item]]()
        predictor.checked_options(self.settings.options)

        def texts(batch: list[_Item]) -> list[Text]:
            waiting.append(batch)
            files = ((item.input.file, item.part) for item in batch)
            return [Text(file.name, part, self._needs_result(file)) for file, part in files if file and part]

        work = partial(resolve_batch, predictor, self.settings)
        for outcomes in map(iter, predictor.map_batches(work, map(texts, chain([first], batches)))):
            yield from (item._replace(outcome=next(outcomes)) if item.part else item for item in waiting.popleft())

    def _needs_result(self, file: Container) -> bool:
        """Whether the output needs the collection or the open file, which a worker process does not have."""
        return self.collection is not None or (self.settings.as_json and file.has_places)

    def _finish(self, read: _Input, items: Iterator[_Item]) -> None:
        job, first = read.job, next(items)
        if isinstance(error := first.outcome, ColumnError) and self.settings.column is None and job.depth:
            _tell(f"warning: {job.name} is left out: {error.cause}")  # a folder's tables may hold no prose
            self._count("tables")
        elif isinstance(error, Exception):
            raise error
        elif read.file is None:
            self._count("skipped")
        else:
            self._write(read, read.file, self._outputs(read, read.file, chain([first], items)))

    def _outputs(self, read: _Input, file: Container, items: Iterable[_Item]) -> Iterator[Output]:
        for _, part, is_last, output in items:
            if isinstance(output, Exception):
                raise output
            if part is None or output is None:
                return
            if not isinstance(output, Output):
                result = output if self.collection is None else self.collection.named(output)
                output = output_of(result, self.settings, file.with_places)
            if output.warning and not read.has_warned:
                read.has_warned = True
                _tell(f"warning: {', '.join(filter(None, [read.job.name, part.place]))}: {output.warning}")
            read.edits += len(output.edits)
            if part.place:
                self.bar.set_postfix_str(part.place, refresh=False)
                self.bar.update(0)
            yield output
            if is_last:  # to ask for more would wait for the next batch
                return

    def _write(self, read: _Input, file: Container, outputs: Iterator[Output]) -> None:
        job = read.job
        content = (one.line for one in outputs) if self.settings.as_json else file.write(one.edits for one in outputs)
        if job.target is None:
            sys.stdout.buffer.writelines(content)
            sys.stdout.buffer.flush()
        else:
            with writing_to(job.target):
                is_named = job.folder is None
                force = self.force or is_named
                write_output(job.target, content, _sources(job), read.made_from, force=force, is_named=is_named)
        self.bar.set_postfix_str("", refresh=False)
        self._count("resolved")
        if self.bar.disable and not self.is_single:
            edits = counted(read.edits, "edit")
            _tell(f"[{self.counts.total()}/{len(self.plan.jobs)}] {job.name}: {file.format}, {edits}")

    def _count(self, kind: str) -> None:
        self.counts[kind] += 1
        self.bar.update()

    @contextmanager
    def _reporting_errors(self, read: _Input) -> Iterator[None]:
        """A file that cannot be read or written is reported, and the others are still done."""
        try:
            yield
        except BrokenPipeError:
            raise
        except _FILE_ERRORS as error:
            job, read.has_failed = read.job, True
            if isinstance(error, InputError):
                failure = InputError(error.cause, job.name, error.line)
            else:
                failure = InputError(getattr(error, "strerror", None) or str(error), job.name)
            if self.is_single:
                raise failure from None
            self._count("failed")
            _tell(f"error: {failure}")

    def _sum_up(self) -> None:
        parts = [f"Resolved {counted(self.counts['resolved'], 'file')}"]
        if skipped := self.counts["skipped"]:
            parts.append(f"skipped {skipped:,} already finished (--force does them again)")
        if tables := self.counts["tables"]:
            parts.append(f"left out {counted(tables, 'table')} for want of --column")
        if self.plan.passed_over:
            parts.append(f"left out {self.plan.passed_over:,} of other kinds")
        if self.plan.jobs[0].target is not None or not self.is_single:
            _tell("; ".join(parts))
        if failed := self.counts["failed"]:
            raise CorefError(f"{failed:,} of {len(self.plan.jobs):,} files could not be resolved")


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """A file that runs over several batches ends its last. So later ones do not hang on where a failed file stopped."""
    carried = None

    def ends_batch(item: _Item) -> bool:
        return item.is_last and item.input is carried

    for batch in batches(items, lambda item: len(item.part.text) if item.part else 0, ends_batch=ends_batch):
        carried = batch[-1].input
        yield batch


def _place(target: Path, job: Job) -> Path:
    """A link is written through only where the user named it."""
    return target if job.folder else Path(os.path.realpath(target))


def _sources(job: Job) -> list[Path]:
    return [job.source or Path("/dev/stdin")]


def _tell(line: str) -> None:
    tqdm.write(printable(line), file=sys.stderr)

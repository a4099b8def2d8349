"""The work of `coref-ext resolve`: documents go through the model in batches, and a file is written once done."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from more_itertools import constrained_batches, mark_ends
from tqdm import tqdm

from coref_ext.cli.failures import printable, writing_to
from coref_ext.cli.model_options import import_spacy
from coref_ext.cli.output import counted
from coref_ext.cli.resolve_jobs import Job, Plan
from coref_ext.common.storage import fingerprint, is_finished, narrow_mode, write_output
from coref_ext.containers.base import ColumnError, Container, within
from coref_ext.containers.opening import check_target, open_file, read_stream
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, LanguageWarning, MissingExtraError
from coref_ext.formats.json.lines import format_line
from coref_ext.markup.reading import check_model_limit
from coref_ext.predictors.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.text.lang import is_english
from coref_ext.training.archives.digests import archive_digest, code_digest

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.collection.api import Collection
    from coref_ext.resolution import Resolution


class Settings(NamedTuple):
    """All that decides a file's output, beside the file."""

    format: str | None
    encoding: str | None
    column: str | None
    track_changes: bool
    language: str | None
    as_json: bool
    options: RewriteOptions
    model: object


_FILE_ERRORS = InputError, MissingExtraError, OSError


@dataclass(eq=False)
class _Input:
    job: Job
    file: Container
    made_from: str
    edits: int = 0
    has_warned: bool = False
    error: Exception | None = None  # once it has one, no more of it is read


class _Item(NamedTuple):
    """One of a file's documents, or none if it has no more to give. A batch may hold several files, or part of one."""

    input: _Input
    document: Document | None = None
    place: str | None = None
    is_last: bool = True
    result: Resolution | None = None

    def size(self) -> int:
        return 0 if self.document is None else len(self.document.as_text.text)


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
            warnings.simplefilter("ignore", LanguageWarning)  # `_results` gives it with the file's name
            batches = constrained_batches(
                self._unfinished(word_limit), BATCH_CHARACTERS, BATCH_DOCUMENTS, get_len=_Item.size, strict=False
            )
            resolved = (item for batch in batches for item in self._resolve(batch, resolver))
            for read, items in groupby(resolved, key=lambda item: item.input):
                with self._reporting_errors(read.job):
                    try:
                        self._write(read, self._results(read, items))
                    except _FILE_ERRORS as error:
                        read.error = error
                        raise
        self._sum_up()

    def _unfinished(self, word_limit: Callable[[], int]) -> Iterator[_Item]:
        for job in self.plan.jobs:
            read = None
            with self._reporting_errors(job):
                read = self._open(job)
            if read is None:
                continue
            is_done = False
            try:
                for _, is_last, part in mark_ends(read.file.parts()):
                    if read.error:
                        break
                    with within(part.place):  # before spaCy's import, which takes seconds
                        check_model_limit(part.text, part.format, word_limit())
                    import_spacy()
                    yield _Item(read, read.file.document_of(part, self.settings.language), part.place, is_last)
                    is_done = is_last
            except _FILE_ERRORS as error:
                read.error = error
            if not is_done:
                yield _Item(read)

    def _open(self, job: Job) -> _Input | None:
        """None if there is nothing to do."""
        settings = self.settings
        try:
            file = open_file(
                job.source or self._standard_input(),
                job.name if job.source else "",
                column=settings.column,
                format=settings.format,
                encoding=settings.encoding,
                track_changes=settings.track_changes,
            )
        except ColumnError as error:
            if settings.column is not None or not job.depth:
                raise
            _tell(f"warning: {job.name} is left out: {error.cause}")  # a folder's tables may hold no prose
            self.counts["tables"] += 1
            self.bar.update()
            return None
        if job.target is None:
            if file.is_binary and sys.stdout.isatty() and not settings.as_json:
                raise InputError("it cannot be shown on a terminal: name a file for it with -o")
            return _Input(job, file, "-")
        if job.folder is None and not settings.as_json:
            check_target(file, job.target)
        made_from = fingerprint(file.digest(), file.format, settings, job.name if settings.as_json else None)
        with writing_to(job.target):
            job.make_folders()
            if not self.force and is_finished(_place(job.target, job), made_from):
                narrow_mode(job.target, _sources(job), is_new=False)
                self.counts["skipped"] += 1
                self.bar.update()
                return None
        return _Input(job, file, made_from)

    def _standard_input(self) -> bytes | Path:
        """A table may have any length, so it waits on disk."""
        if self.settings.column is None:
            return read_stream(sys.stdin.buffer)
        copy = self.temporary.enter_context(tempfile.NamedTemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.flush()
        return Path(copy.name)

    def _resolve(self, batch: tuple[_Item, ...], resolver: Callable[[], Resolver]) -> Iterator[_Item]:
        usable: dict[int, Document] = {}
        for number, (read, document, place, *_) in enumerate(batch):
            if document is not None and not read.error:
                predictor = resolver().predictor
                predictor.checked_options(self.settings.options)
                try:
                    with within(place):
                        usable[number] = predictor.checked(document)
                except InputError as error:
                    read.error = error
        results = resolver().predictor.resolve_documents(list(usable.values())) if usable else []
        found = dict(zip(usable, results, strict=True))
        return (item._replace(result=found.get(number)) for number, item in enumerate(batch))

    def _results(self, read: _Input, items: Iterable[_Item]) -> Iterator[tuple[Resolution, list[Edit]]]:
        for item in items:
            if read.error:
                raise read.error
            if item.result is None:
                return
            result = item.result.with_options(self.settings.options)
            if self.collection is not None:
                result = self.collection.named(result)
            if result.warning and not read.has_warned:
                read.has_warned = True
                _tell(f"warning: {', '.join(filter(None, [read.job.name, item.place]))}: {result.warning}")
            # A text that is declared to be in another language is copied, where rewriting would refuse it.
            edits = result.edits() if is_english(self.settings.language) else []
            read.edits += len(edits)
            if item.place:
                self.bar.set_postfix_str(item.place, refresh=False)
                self.bar.update(0)
            yield result, edits
            if item.is_last:  # to ask for more would wait for the next batch
                return

    def _content(self, read: _Input, results: Iterator[tuple[Resolution, list[Edit]]]) -> Iterator[bytes]:
        if read.error:
            raise read.error
        if self.settings.as_json:
            options = self.settings.options if is_english(self.settings.language) else None
            for result, _ in results:
                yield (format_line(read.file.with_places(result.to_json(options))) + "\n").encode()
        else:
            yield from read.file.write(edits for _, edits in results)

    def _write(self, read: _Input, results: Iterator[tuple[Resolution, list[Edit]]]) -> None:
        job, content = read.job, self._content(read, results)
        if job.target is None:
            sys.stdout.buffer.writelines(content)
            sys.stdout.buffer.flush()
        else:
            with writing_to(job.target):
                is_named = job.folder is None
                force = self.force or is_named
                write_output(job.target, content, _sources(job), read.made_from, force=force, is_named=is_named)
        self.counts["resolved"] += 1
        self.bar.set_postfix_str("", refresh=False)
        self.bar.update()
        if self.bar.disable and not self.is_single:
            edits = counted(read.edits, "edit")
            _tell(f"[{self.counts.total()}/{len(self.plan.jobs)}] {job.name}: {read.file.format}, {edits}")

    @contextmanager
    def _reporting_errors(self, job: Job) -> Iterator[None]:
        """A file that cannot be read or written is reported, and the others are still done."""
        try:
            yield
        except BrokenPipeError:
            raise
        except _FILE_ERRORS as error:
            if isinstance(error, InputError):
                failure = InputError(error.cause, job.name, error.line)
            else:
                failure = InputError(getattr(error, "strerror", None) or str(error), job.name)
            if self.is_single:
                raise failure from None
            self.counts["failed"] += 1
            self.bar.update()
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


def _place(target: Path, job: Job) -> Path:
    """A link is written through only where the user named it."""
    return target if job.folder else Path(os.path.realpath(target))


def _sources(job: Job) -> list[Path]:
    return [job.source or Path("/dev/stdin")]


def _tell(line: str) -> None:
    tqdm.write(printable(line), file=sys.stderr)

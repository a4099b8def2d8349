"""The work of `coref-ext resolve`: files in batches through the model, each written as soon as it is done."""

from __future__ import annotations

import os
import sys
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from more_itertools import constrained_batches
from tqdm import tqdm

from coref_ext.cli.failures import printable, writing_to
from coref_ext.cli.model_options import import_spacy
from coref_ext.cli.output import counted
from coref_ext.cli.resolve_jobs import Job, Plan
from coref_ext.common.storage import fingerprint, is_finished, narrow_mode, reason_to_keep, write_output
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, LanguageWarning
from coref_ext.formats.json.lines import format_line
from coref_ext.markup.files import TextFile, read_file
from coref_ext.markup.reading import check_model_limit, read_text
from coref_ext.predictors.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.text.lang import is_english
from coref_ext.training.archives.digests import archive_digest, code_digest

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.resolution import Resolution


class Settings(NamedTuple):
    """All that decides a file's output, beside the file."""

    format: str | None
    encoding: str | None
    language: str | None
    as_json: bool
    options: RewriteOptions
    model: object


class _Input(NamedTuple):
    job: Job
    file: TextFile
    document: Document
    made_from: str


def model_version(model: str) -> object:
    """A value that changes with the model or the code. For a model at a URL, it changes every time."""
    return archive_digest(model) or uuid.uuid4(), code_digest()


class ResolveRun:
    """Carries out a `Plan`, and counts the files that were resolved, skipped or failed."""

    def __init__(self, plan: Plan, settings: Settings, force: bool) -> None:
        self.plan = plan
        self.settings = settings
        self.force = force
        self.counts: Counter[str] = Counter()
        self.is_single = len(plan.jobs) == 1
        # A bar on a terminal, unless the results go there too. Anywhere else, a line for each file.
        on_terminal = sys.stdout.isatty() and plan.jobs[0].target is None
        self.bar = tqdm(total=len(plan.jobs), unit=" files", leave=False, disable=on_terminal or None)

    def run(self, resolver: Callable[[], Resolver], word_limit: Callable[[], int]) -> None:
        """Do every job. `resolver` loads the model, and is called only once there is something for it to do."""
        with self.bar, warnings.catch_warnings():
            warnings.simplefilter("ignore", LanguageWarning)  # `_write` gives it with the file's name
            unfinished = self._unfinished(word_limit)
            for batch in constrained_batches(
                unfinished, BATCH_CHARACTERS, BATCH_DOCUMENTS, get_len=lambda read: len(read.file.text), strict=False
            ):
                predictor, usable = resolver().predictor, []
                predictor.checked_options(self.settings.options)
                for read in batch:
                    with self._reporting_errors(read.job):
                        predictor.checked(read.document)
                        usable.append(read)
                results = predictor.resolve_documents([read.document for read in usable]) if usable else []
                for read, result in zip(usable, results, strict=True):
                    with self._reporting_errors(read.job):
                        self._write(read, result)
        self._sum_up()

    def _unfinished(self, word_limit: Callable[[], int]) -> Iterator[_Input]:
        for job in self.plan.jobs:
            read = None
            with self._reporting_errors(job):
                read = self._read(job, word_limit)
            if read is not None:
                yield read

    def _read(self, job: Job, word_limit: Callable[[], int]) -> _Input | None:
        with job.source.open("rb") if job.source else nullcontext(sys.stdin.buffer) as stream:
            file = read_file(
                stream, job.source.name if job.source else "", self.settings.format, self.settings.encoding
            )
        made_from = fingerprint(file, self.settings, job.name if self.settings.as_json else None)
        if job.target is not None:
            with writing_to(job.target):
                job.make_folders()
                if not self.force and is_finished(_place(job.target, job), made_from):
                    narrow_mode(job.target, _sources(job), is_new=False)
                    self.counts["skipped"] += 1
                    self.bar.update()
                    return None
        check_model_limit(file.text, file.format, word_limit())
        import_spacy()
        document = replace(
            read_text(file.text, file.format, self.settings.language), id=job.name if job.source else None
        )
        return _Input(job, file, document, made_from)

    def _write(self, read: _Input, result: Resolution) -> None:
        job, file, _, made_from = read
        result = result.with_options(self.settings.options)
        if result.warning:
            _tell(f"warning: {job.name}: {result.warning}")
        # A text that is declared to be in another language is copied, where rewriting would refuse it.
        is_kept = not is_english(self.settings.language)
        if self.settings.as_json:
            content = (format_line(result.to_json(None if is_kept else result.options)) + "\n").encode()
        else:
            content = file.encode(file.text if is_kept else result.resolved)
        if job.target is None:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            with writing_to(job.target):
                if job.folder is None and job.target.exists() and not job.target.is_file():
                    job.target.write_bytes(content)  # a pipe or a device is written to, not replaced
                elif job.folder is not None and not self.force and (reason := reason_to_keep(job.target, content)):
                    raise InputError(reason)
                else:
                    write_output(_place(job.target, job), content, _sources(job), made_from)
        self.counts["resolved"] += 1
        self.bar.update()
        if self.bar.disable and not self.is_single:
            edits = counted(0 if is_kept else len(result.edits()), "edit")
            _tell(f"[{self.counts.total()}/{len(self.plan.jobs)}] {job.name}: {file.format}, {edits}")

    @contextmanager
    def _reporting_errors(self, job: Job) -> Iterator[None]:
        """A file that cannot be read or written is reported, and the others are still done."""
        try:
            yield
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            if isinstance(error, InputError):
                failure = InputError(error.cause, job.name, error.line)
            else:
                failure = InputError(error.strerror or str(error), job.name)
            if self.is_single:
                raise failure from None
            self.counts["failed"] += 1
            self.bar.update()
            _tell(f"error: {failure}")

    def _sum_up(self) -> None:
        parts = [f"Resolved {counted(self.counts['resolved'], 'file')}"]
        if skipped := self.counts["skipped"]:
            parts.append(f"skipped {skipped:,} already finished (--force does them again)")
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

"""An output file that replaces the earlier one only once it is finished, and that a stopped run can go on with.

While a run is unfinished, a journal, OUT.resume, lies beside the output. Its first line has the run's settings, and
each later line has one batch's size and checksum. A batch counts only if the output still has its bytes, so nothing
needs syncing. If OUT already had content, the results go to OUT.partial until the run ends.
"""

import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from coref_ext.common.storage import is_plain_file, left_alone, narrow_mode
from coref_ext.errors import CorefError

CODE = "code"  # the setting that stands for coref_ext itself
# A header and rows of numbers, which a crash may have cut short.
_JOURNAL = re.compile(rb'(?:\{"settings": (?:null|\{"--).*(?:\n[][\d, ]*)*)?\0*')


class Batch(NamedTuple):
    """The output for one batch, with how many results it holds, and how many of those are errors."""

    content: bytes
    results: int
    errors: int


class Progress(NamedTuple):
    """The sums over the batches that have been written."""

    batches: int = 0
    size: int = 0  # bytes
    results: int = 0
    errors: int = 0

    def after(self, size: int, results: int, errors: int) -> "Progress":
        """The sums with one more batch."""
        return Progress(self.batches + 1, self.size + size, self.results + results, self.errors + errors)


class _Journal(NamedTuple):
    """What a journal says of its run."""

    settings: dict[str, Any] | None = None
    uses_partial: bool = False
    done: Progress = Progress()  # the batches that are still there
    journal_size: int = 0  # up to the last of them
    has_more: bool = True  # whether other bytes follow those batches
    is_torn: bool = False  # whether the journal or the results end in the middle of a line, as after a crash


class ResumableOutput:
    """The file `name`. `settings` has all that decides its content, as JSON, or is None if a run cannot be repeated."""

    def __init__(self, name: str, settings: dict[str, Any] | None, sources: Sequence[Path]) -> None:
        self.name, self.settings, self.sources = name, settings, sources
        self.target = Path(os.path.realpath(name))  # write through a link, rather than over it
        self.partial, self.journal = (Path(f"{self.target}.{ending}") for ending in ("partial", "resume"))
        is_device = Path(name).exists() and not self.target.is_file()
        self.allows_side_files = not is_device and os.access(self.target.parent, os.W_OK)  # for the two files beside it
        # With no earlier output to protect, results go straight to the output, where they can be read as they come.
        self._uses_partial = self.allows_side_files and self.target.exists() and self.target.stat().st_size > 0
        self.done = Progress()  # by an earlier run
        self._journal_size = 0

    @property
    def path(self) -> Path:
        """Where the results go until the run ends."""
        return self.partial if self._uses_partial else Path(self.name)

    @property
    def can_resume(self) -> bool:
        """Whether `--resume` would work if this run were stopped."""
        return self.allows_side_files and self.settings is not None

    @property
    def side_files(self) -> list[Path]:
        """The journal and the partial file, where this run uses them."""
        return [self.partial, self.journal] if self._uses_partial else [self.journal] * self.can_resume

    def resume(self) -> None:
        """Take what a stopped run wrote as `done`. Where there was none, the run starts from the beginning."""
        if self.settings is None or not self.allows_side_files:
            raise CorefError("--resume needs its input and output to be plain files, the output in a writable folder")
        stopped = self._read_journal()
        if stopped is None or (earlier := stopped.settings) is None:
            return
        if earlier.get(CODE) != self.settings[CODE]:
            print("the stopped run had another version of coref_ext or its libraries: starting again", file=sys.stderr)
        elif changed := [key for key in self.settings | earlier if self.settings.get(key) != earlier.get(key)]:
            raise CorefError(
                f"cannot resume {self.name}: the stopped run differs in its {' and '.join(changed)}. "
                "Repeat its command, or leave out --resume to start again"
            )
        elif stopped.done.batches:
            self.done, self._uses_partial, self._journal_size = stopped.done, stopped.uses_partial, stopped.journal_size

    def check_side_files(self, resuming: bool) -> None:
        """Refuse to replace a side file that we did not write. When `resuming`, one that a crash cut short is ours."""
        stopped = self._read_journal()
        is_ours = {
            self.journal: stopped is not None,
            self.partial: stopped is not None
            and is_plain_file(self.partial)
            and ((stopped.uses_partial and not stopped.has_more) or (resuming and stopped.is_torn)),
        }
        for path in self.side_files:
            is_empty = is_plain_file(path) and not path.stat().st_size
            if os.path.lexists(path) and not (is_ours[path] or is_empty):
                raise CorefError(left_alone(path, "this run needs its name, and it is not what a stopped run wrote"))

    def _read_journal(self) -> _Journal | None:
        """None unless a journal of ours is there."""
        if not is_plain_file(self.journal) or not _JOURNAL.fullmatch(content := self.journal.read_bytes()):
            return None
        *lines, cut_short = content.split(b"\n")
        stopped = _Journal(is_torn=bool(cut_short))
        with suppress(ValueError, IndexError, KeyError):
            header, done, journal_size = json.loads(lines[0]), Progress(), len(lines[0]) + 1
            stopped = _Journal(header["settings"], header["spares"])
            if not is_plain_file(path := self.partial if stopped.uses_partial else self.target):
                return stopped
            with path.open("rb") as output:
                for line in lines[1:]:
                    size, checksum, results, errors = json.loads(line)
                    if zlib.crc32(output.read(size)) != checksum:
                        break
                    done, journal_size = done.after(size, results, errors), journal_size + len(line) + 1
                output.seek(done.size)
                following = output.read(1)
                output.seek(-len(following), os.SEEK_END)
                is_torn = bool(cut_short) or (following in (b"{", b"#", b"\0") and output.read(1) != b"\n")
            return _Journal(
                stopped.settings,
                stopped.uses_partial,
                done,
                journal_size,
                bool(following),
                stopped.uses_partial and is_torn,
            )
        return stopped

    def _start(self) -> None:
        """Clear away a stopped run, and make each file private enough before anything is in it."""
        if self.allows_side_files and (stopped := self._read_journal()):
            if stopped.uses_partial and not stopped.has_more:
                self.partial.unlink()
            self.journal.unlink()
        for path in self.side_files:
            path.unlink(missing_ok=True)
            path.touch(0o600)  # the partial file gets the old output's mode at the end
        if not self._uses_partial and self.allows_side_files and not self.target.exists():
            self.target.touch()
            narrow_mode(self.target, self.sources)

    @contextmanager
    def writing(self) -> Iterator[Callable[[Batch], None]]:
        """Yields the function that writes a batch. If the block ends well the output is finished."""
        if not self.done.batches:
            self._start()
        narrow_mode(self.path, self.sources, is_new=False)
        with ExitStack() as files:
            file = files.enter_context(open_line_file(self.path, self.done.size))
            journal = files.enter_context(open_line_file(self.journal, self._journal_size)) if self.side_files else None
            size = self.done.size

            def note(value: object) -> None:
                if journal:
                    journal.write(f"{json.dumps(value)}\n".encode())

            def write(batch: Batch) -> None:
                nonlocal size
                # The journal comes first, so that a kill leaves no result that it does not know of.
                note([len(batch.content), zlib.crc32(batch.content), batch.results, batch.errors])
                file.write(batch.content)
                size += len(batch.content)

            if not self.done.batches:
                note({"settings": self.settings, "spares": self._uses_partial})
            try:
                yield write
            except BaseException as error:
                advice = ": add --resume to go on" if self.can_resume and not isinstance(error, CorefError) else ""
                if self._uses_partial or advice:
                    with suppress(OSError):
                        if self._uses_partial:
                            os.truncate(self.partial, size)  # half a batch could not be told from an edit
                        print(f"the results so far are in {self.path}{advice}", file=sys.stderr)
                raise
        if self._uses_partial:
            with suppress(OSError):  # the old file may be gone, or its file system may have no modes
                shutil.copymode(self.target, self.partial)
            narrow_mode(self.partial, self.sources, is_new=False)
            shutil.move(self.partial, self.target)  # which copies where the output is a mount point
        if self.side_files:
            self.journal.unlink(missing_ok=True)


class _LineFile:
    """A file that holds only whole lines, whatever stops the run."""

    def __init__(self, file: FileIO, size: int = 0) -> None:
        self._file = file
        self._whole = size  # bytes

    def write(self, lines: bytes) -> None:
        left = memoryview(lines)
        try:
            while left:
                left = left[self._file.write(left) :]
        except BaseException as error:
            with suppress(OSError):  # a pipe or a device cannot take anything back
                self._file.truncate(self._whole + lines.rfind(b"\n", 0, self._file.tell() - self._whole) + 1)
            if isinstance(error, OSError):
                error.filename = self._file.name
            raise
        self._whole += len(lines)


@contextmanager
def open_line_file(path: str | os.PathLike[str], keep: int = 0) -> Iterator[_LineFile]:
    """Lines are written after the file's first `keep` bytes."""
    with FileIO(os.fspath(path), "r+" if keep else "w") as file:
        if keep:
            file.seek(file.truncate(keep))
        yield _LineFile(file, keep)

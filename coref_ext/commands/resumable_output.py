"""An output file that spares the earlier one until it is finished, and that a stopped run can go on with.

While a run is unfinished, a journal lies beside the output. Its first line has the run's settings, and each later line
describes one batch that was written. A batch counts only if the output still has its bytes, so nothing needs syncing.
"""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from coref_ext.commands.line_output import open_line_file
from coref_ext.errors import CorefError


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
        return Progress(self.batches + 1, self.size + size, self.results + results, self.errors + errors)


class ResumableOutput:
    """The file `name`. `settings` has all that decides its content, as JSON, or is None if a run cannot be repeated."""

    def __init__(self, name: str, settings: dict[str, Any] | None) -> None:
        self.name, self.settings = name, settings
        self.target = Path(os.path.realpath(name))  # write through a link, rather than over it
        self.partial, self.journal = (Path(f"{self.target}.{ending}") for ending in ("partial", "resume"))
        is_device = Path(name).exists() and not self.target.is_file()
        self._has_room = not is_device and os.access(self.target.parent, os.W_OK)  # for the two files beside it
        # With nothing to spare, results go straight to the output, where they can be read as they come.
        self._spares = self._has_room and self.target.exists() and self.target.stat().st_size > 0
        self.done = Progress()  # by an earlier run
        self._journal_size = 0

    @property
    def path(self) -> Path:
        """Where the results go until the run ends."""
        return self.partial if self._spares else Path(self.name)

    @property
    def can_resume(self) -> bool:
        return self._has_room and self.settings is not None

    def resume(self) -> None:
        """Take what a stopped run wrote as `done`. Where there was none, the run starts from the beginning."""
        if self.settings is None or not self._has_room:
            raise CorefError("--resume needs its input and output to be plain files, the output in a writable folder")
        if not self.journal.exists():
            return
        with self.journal.open("rb") as journal, suppress(ValueError, FileNotFoundError):  # the kill cut it short
            header = json.loads(journal.readline())
            earlier = header["settings"]
            if changed := [key for key in self.settings | earlier if self.settings.get(key) != earlier.get(key)]:
                raise CorefError(
                    f"cannot resume {self.name}: the stopped run differs in its {' and '.join(changed)}. "
                    "Repeat its command, or leave out --resume to start again"
                )
            with (self.partial if header["spares"] else self.target).open("rb") as output:
                for line in journal:
                    size, checksum, results, errors = json.loads(line)
                    if not line.endswith(b"\n") or zlib.crc32(output.read(size)) != checksum:
                        break
                    self.done = self.done.after(size, results, errors)
                    self._spares, self._journal_size = header["spares"], journal.tell()

    @contextmanager
    def writing(self) -> Iterator[Callable[[Batch], None]]:
        """Yields the function that writes a batch. If the block ends well the output is finished."""
        with ExitStack() as files:
            if self._spares:
                self.partial.touch(0o600)  # private until it has the old file's mode
            file = files.enter_context(open_line_file(self.path, self.done.size))
            journal = files.enter_context(open_line_file(self.journal, self._journal_size)) if self.can_resume else None

            def note(value: object) -> None:
                if journal:
                    journal.write(f"{json.dumps(value)}\n".encode())

            def write(batch: Batch) -> None:
                file.write(batch.content)
                note([len(batch.content), zlib.crc32(batch.content), batch.results, batch.errors])

            if not self.done.batches:
                note({"settings": self.settings, "spares": self._spares})
            try:
                yield write
            except BaseException as error:
                advice = ": add --resume to go on" if journal and not isinstance(error, CorefError) else ""
                if self._spares or advice:
                    with suppress(OSError):
                        print(f"the results so far are in {self.path}{advice}", file=sys.stderr)
                raise
        if self._spares:
            with suppress(OSError):  # the old file may be gone, or its file system may have no modes
                shutil.copymode(self.target, self.partial)
            shutil.move(self.partial, self.target)  # which copies where the output is a mount point
        if self._has_room:
            self.journal.unlink(missing_ok=True)

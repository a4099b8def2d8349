"""Output that holds only whole lines, whatever stops the run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO


class LineFile:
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
def open_line_file(path: str | os.PathLike[str], keep: int = 0) -> Iterator[LineFile]:
    """Lines are written after the file's first `keep` bytes."""
    with FileIO(os.fspath(path), "r+" if keep else "w") as file:
        if keep:
            file.seek(file.truncate(keep))
        yield LineFile(file, keep)

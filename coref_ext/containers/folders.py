"""The files of a folder that a user names."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from coref_ext.common.storage import record_of
from coref_ext.errors import DataWarning

_HIDDEN = (".", "~$")  # the second is Word's lock on an open file


def files_under(source: Path, output: Path | None) -> Iterator[Path]:
    """In order of name, without hidden ones, links that lead outside, and our own output where that lies inside."""
    inside = output if output and lies_in(output, source) and not lies_in(source, output) else None

    def leave_out(path: object, cause: str | None) -> None:
        warnings.warn(f"{path} is left out: {cause}", DataWarning, stacklevel=2)

    for parent, folders, names in os.walk(source, onerror=lambda error: leave_out(error.filename, error.strerror)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in [*sorted(names), *folders] if not name.startswith(_HIDDEN)):
            if inside is not None and lies_in(path, inside) and record_of(path):
                continue
            if path.is_symlink() and not lies_in(path, source):
                leave_out(path, f"it is a link that leads out of {source}. To resolve it, name it")
            elif path.is_file() or not path.exists():  # a pipe would wait for ever
                yield path


def lies_in(path: Path, folder: Path) -> bool:
    """Once all links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))

"""The folder of a training run: held by one run at a time, and never overwritten by accident."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coref_ext.common.storage import atomic_path, cache_folder, fingerprint, narrow_mode
from coref_ext.errors import CorefError
from coref_ext.training.archives import CONFIG, ENCODER, META, VOCABULARY
from coref_ext.training.trainer import BEGUN

# What a run writes before its first step.
START_UP = (CONFIG, META, VOCABULARY, ENCODER, "out*.log", ".*.partial")


def default_folder(config: Path, params: dict[str, Any], recover: bool) -> Path:
    """`runs/NAME` for NAME.jsonnet, or `runs/FOLDER-NAME` where that belongs to another config of the same name."""
    config = config.absolute()
    longer = f"{config.parent.resolve().name}-{config.stem}"
    folders = [Path("runs", name) for name in (config.stem, longer, f"{longer}-{fingerprint(_label(config))[:8]}")]
    for folder in filter(_has_content, folders):
        owner = _owner(folder)
        if owner == _label(config) or (owner is None and _began_with(folder) == params):
            return folder
    # The short name is kept for experiments/gnncr.jsonnet, even if experiments/ontonotes/gnncr.jsonnet runs first.
    is_variant = (config.parent.resolve().parent / config.name).is_file()
    folder = next((one for one in folders[is_variant:] if not (_has_content(one) and _owner(one))), folders[-1])
    if _has_content(folder) and not recover:
        raise CorefError(
            f"{folder} is not known to hold a run of this config: choose another folder with -s. "
            f"If it does, give -s {folder} with --recover to resume it, or with --force to delete it"
        )
    if folder != folders[0]:
        print(f"{folders[0]} is for another config of this name, so this run goes to {folder}", file=sys.stderr)
    return folder


def claim(folder: Path, config: Path | None) -> None:
    """Record which config a default folder is for. With None, the user chose the folder, and it has no record."""
    with suppress(OSError):
        if config is None:
            _owner_file(folder).unlink()
        else:
            with atomic_path(_owner_file(folder)) as partial:
                partial.write_bytes(os.fsencode(_label(config)))


def _owner_file(folder: Path) -> Path:
    """Beside the folder, which AllenNLP wants empty."""
    return folder.parent / f".{folder.name}.coref_ext-config"


def _owner(folder: Path) -> str | None:
    """The config that the folder is for, if that is known and the config is still there."""
    with suppress(OSError):
        if Path(label := os.fsdecode(_owner_file(folder).read_bytes())).exists():
            return label
    return None


def _label(config: Path) -> str:
    """Relative to the working folder, as `runs` is, so that a project can be moved."""
    return os.path.relpath(config.resolve())


def _has_content(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _began_with(folder: Path) -> object:
    with suppress(OSError, ValueError):
        return json.loads((folder / CONFIG).read_bytes())
    return None


@contextmanager
def run_folder(
    folder: Path, recover: bool, force: bool, inputs: Iterable[Path], data: Sequence[Path] = ()
) -> Iterator[bool]:
    """Yields whether there is a run to resume. If not, the folder is empty, and as private as the `data` files."""
    with locked(folder, "-s"):
        contents = list(folder.iterdir()) if folder.is_dir() else []
        # A run that was killed as it started has no vocabulary to recover, and nothing to lose.
        died_at_start = (folder / CONFIG) in contents and all(any(map(one.match, START_UP)) for one in contents)
        inside = next((path for path in inputs if path.resolve().is_relative_to(folder.resolve())), None)
        if contents and not (recover or force):
            raise CorefError(
                f"{folder} holds an earlier run: resume it with --recover, choose another folder with -s, "
                "or delete it with --force"
            )
        if force and inside:
            raise CorefError(f"--force would delete {folder}, which holds the input {inside}: choose another")
        restart = recover and died_at_start and not inside and not (folder / VOCABULARY).exists()
        if contents and (restart or force):
            shutil.rmtree(folder)
            contents = []
        if is_new := not folder.exists():
            folder.mkdir(parents=True)
            narrow_mode(folder, data)
        try:
            yield bool(contents)
        except CorefError:
            # A run that never began must not stand in the way of the corrected one.
            if is_new and not (folder / BEGUN).exists() and not any(folder.glob("*.th")):
                shutil.rmtree(folder, ignore_errors=True)
            raise


@contextmanager
def locked(output: Path, flag: str) -> Iterator[None]:
    """Keep other runs from the folder or file that `flag` named. The lock lies elsewhere: --force deletes a folder."""
    with ExitStack() as stack:
        try:
            name = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()
            stack.enter_context(FileLock(cache_folder("runs") / f"{name}.lock", timeout=0))
        except Timeout:
            raise CorefError(
                f"another run is still writing to {output}: stop it, or choose another with {flag}"
            ) from None
        except OSError:
            pass  # with no cache to write in, the run goes on unguarded
        yield

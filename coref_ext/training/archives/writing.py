"""From a run's folder to `model.tar.gz`."""

import json
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.common.file_utils import cached_path
from safetensors.torch import save_file

from coref_ext.common.storage import atomic_path
from coref_ext.errors import CorefError
from coref_ext.training.archives import CONFIG, ENCODER, FORMAT, MANIFEST, META, VOCABULARY, WEIGHTS
from coref_ext.training.archives.configs import files_named, read_json


def write_archive(run: Path, weights: Path, destination: Path, included: Sequence[str]) -> None:
    """Pack a run's model with every file that its config names. `included` are the globs of `include_in_archive`."""
    members = {name: run / name for name in (CONFIG, META, VOCABULARY, ENCODER) if (run / name).exists()}
    members |= {path.relative_to(run).as_posix(): path for pattern in included for path in run.glob(pattern)}
    files = {}
    for number, (key, name) in enumerate(files_named(read_json(run / CONFIG)).items()):
        path = Path(cached_path(name))
        if destination.resolve().is_relative_to(path.resolve()):
            raise CorefError(f"{key} is {name}, which the new archive would replace or lie inside")
        files[key] = f"files/{number}/{path.name}"
        members[files[key]] = path

    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        members = {MANIFEST: Path(scratch, MANIFEST), **members, WEIGHTS: Path(scratch, WEIGHTS)}
        members[MANIFEST].write_text(json.dumps({"format": FORMAT, "files": files}), encoding="utf-8")
        state = torch.load(weights, map_location="cpu", weights_only=True)
        # Copies, since safetensors refuses tensors that share memory.
        save_file({name: state.pop(name).contiguous().clone() for name in list(state)}, members[WEIGHTS])
        pack(members, destination, [run])


def pack(members: dict[str, Path], destination: Path, sources: Sequence[Path]) -> None:
    """Write a `.tar.gz` file that is as private as its `sources`."""
    # Weights hardly shrink, and gzip's default level takes minutes over an encoder's.
    with (
        atomic_path(destination, sources) as partial,
        tarfile.open(partial, "w:gz", compresslevel=0, dereference=True) as tar,
    ):
        for name, path in members.items():
            tar.add(path, name, filter=_anonymous)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member

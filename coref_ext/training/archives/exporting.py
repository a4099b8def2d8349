"""New archives from old: the small form, which names its base encoder and leaves it out, or another config."""

import json
import tempfile
import warnings
from pathlib import Path
from typing import Any

from allennlp.common.params import with_overrides
from allennlp.models.archival import load_archive
from safetensors.torch import load_file, save

from coref_ext.common.storage import copy_files, narrow_mode
from coref_ext.errors import CorefError, DataWarning
from coref_ext.training.archives import CONFIG, ENCODER, MANIFEST, VOCABULARY, WEIGHTS
from coref_ext.training.archives.base_encoder import (
    NAME_KEY,
    REVISION,
    Base,
    checksum,
    compress_tokenizer,
    find_base,
    is_base,
    revision_of,
)
from coref_ext.training.archives.configs import read_json, settings
from coref_ext.training.archives.digests import model_files
from coref_ext.training.archives.loading import opened, read_manifest
from coref_ext.training.archives.writing import pack

LOCK = ".lock"  # which AllenNLP leaves in a vocabulary that it has read
NOT_OURS = "it is not an archive of coref_ext's. Give a run's model.tar.gz"


def export(archive: Path, destination: Path, overrides: dict[str, Any], revision: str | None = None) -> None:
    """Write the small form as a `.tar.gz` file or, under any other name, a folder, once it has been seen to load.

    `revision` is the base encoder's commit on the hub. By default it is that of the copy that this machine uses.
    """
    if revision is not None and not REVISION.fullmatch(revision):
        raise CorefError(f"a revision is a commit's whole hash, of 40 hexadecimal digits, not {revision!r}")
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        with opened(archive) as source:
            manifest, config = read_manifest(source), with_overrides(read_json(source / CONFIG), overrides)
            if not manifest:
                raise CorefError(NOT_OURS)
            name, earlier = _base_name(config), Base.named_in(manifest)
            small = copy_files(source, Path(scratch, "small"), leave_out=(WEIGHTS, LOCK))
            sha256 = _leave_out_base(source / WEIGHTS, small / WEIGHTS)
        if earlier:
            sha256, revision = earlier.sha256, revision or (earlier.revision if earlier.name == name else None)
        try:
            folder = Path(name) if Path(name).is_dir() else find_base(name, revision)
        except CorefError as error:
            folder = None
            warnings.warn(f"{destination} was not checked by loading it, since {error}", DataWarning, stacklevel=2)
        base = Base(name, sha256, revision or (revision_of(folder) if folder else None))

        _write_json(small / MANIFEST, manifest | {"base": base._asdict()})
        _write_json(small / CONFIG, config)
        compress_tokenizer(small / ENCODER)
        if folder:
            _check_loading(small, folder)
        elif overrides:
            load_archive(archive, overrides=overrides)  # or a misspelt key would be stored
        _deliver(small, destination, archive)


def _leave_out_base(whole: Path, small: Path) -> str:
    """Returns the checksum of what was left out. `whole` is mapped until then, and Windows could not remove it."""
    weights = load_file(whole)
    left_out = [key for key in weights if key.startswith("word_encoder.transformer.encoder.") and is_base(key)]
    sha256 = checksum(weights.pop(key) for key in left_out)
    small.write_bytes(save(weights))
    return sha256


def _check_loading(small: Path, base_folder: Path) -> None:
    try:
        load_archive(small, overrides={NAME_KEY: str(base_folder)})
    except CorefError as error:
        cause = str(error).removeprefix(f"cannot load {small}: ")
        raise CorefError(f"nothing was exported, since the result would not load: {cause}") from error
    (small / VOCABULARY / LOCK).unlink(missing_ok=True)


def copy_with(archive: Path, destination: Path, overrides: dict[str, Any]) -> None:
    """Write the same archive, in the same form, with these changes to its config."""
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        with opened(archive) as source:
            if not read_manifest(source):
                raise CorefError(NOT_OURS)
            copy = copy_files(source, Path(scratch, "copy"), leave_out=(LOCK,))
        _write_json(copy / CONFIG, with_overrides(read_json(copy / CONFIG), overrides))
        _deliver(copy, destination, archive)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _deliver(folder: Path, destination: Path, source: Path) -> None:
    sources = [source, *model_files(source)]
    if destination.name.endswith(".tar.gz"):
        pack({path.name: path for path in sorted(folder.iterdir())}, destination, sources)
    else:
        narrow_mode(folder, sources)
        folder.rename(destination)


def _base_name(config: dict[str, Any]) -> str:
    found = {place: value for place, _, value in settings(config)}
    kind, name, is_random = (
        found.get(f"model.word_encoder.transformer.{key}") for key in ("type", "model_name", "random_weights")
    )
    if kind not in ("frozen", "lora") or is_random:
        raise CorefError("only a pretrained `frozen` or `lora` transformer can be left out, and its config has none")
    return str(name)

"""New archives from old: the small form, which names its base encoder and leaves it out, or another config."""

import json
import tempfile
from pathlib import Path
from typing import Any

from allennlp.common.params import with_overrides
from safetensors.torch import load_file, save

from coref_ext.archives import CONFIG, ENCODER, MANIFEST, WEIGHTS
from coref_ext.archives.base_encoder import Base, checksum, is_base
from coref_ext.archives.configs import read_json, settings
from coref_ext.archives.loading import opened, read_manifest
from coref_ext.archives.tokenizer import compress_tokenizer
from coref_ext.archives.writing import pack
from coref_ext.errors import CorefError
from coref_ext.storage import copy_files

NOT_OURS = "it is not an archive of coref_ext's. Give a run's model.tar.gz"


def export(archive: Path, destination: Path, overrides: dict[str, Any]) -> None:
    """Write a `.tar.gz` file or, under any other name, a folder."""
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        with opened(archive) as source:
            manifest, config = read_manifest(source), with_overrides(read_json(source / CONFIG), overrides)
            if not manifest:
                raise CorefError(NOT_OURS)
            name, weights = _base_name(config), load_file(source / WEIGHTS)
            small = copy_files(source, Path(scratch, "small"), leave_out=(WEIGHTS, ".lock"))
        left_out = [key for key in weights if key.startswith("word_encoder.transformer.encoder.") and is_base(key)]
        earlier = Base.named_in(manifest)
        base = Base(name, earlier.sha256 if earlier else checksum(weights.pop(key) for key in left_out))

        _write_json(small / MANIFEST, manifest | {"base": base._asdict()})
        _write_json(small / CONFIG, config)
        compress_tokenizer(small / ENCODER)
        (small / WEIGHTS).write_bytes(save(weights))
        _deliver(small, destination)


def copy_with(archive: Path, destination: Path, overrides: dict[str, Any]) -> None:
    """Write the same archive, in the same form, with these changes to its config."""
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        with opened(archive) as source:
            if not read_manifest(source):
                raise CorefError(NOT_OURS)
            copy = copy_files(source, Path(scratch, "copy"), leave_out=(".lock",))
        _write_json(copy / CONFIG, with_overrides(read_json(copy / CONFIG), overrides))
        _deliver(copy, destination)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _deliver(folder: Path, destination: Path) -> None:
    if destination.name.endswith(".tar.gz"):
        pack({path.name: path for path in sorted(folder.iterdir())}, destination)
    else:
        folder.rename(destination)


def _base_name(config: dict[str, Any]) -> str:
    found = {place: value for place, _, value in settings(config)}
    kind, name, is_random = (
        found.get(f"model.word_encoder.transformer.{key}") for key in ("type", "model_name", "random_weights")
    )
    if kind not in ("frozen", "lora") or is_random:
        raise CorefError("only a pretrained `frozen` or `lora` transformer can be left out, and its config has none")
    return str(name)

"""The base encoder that a small archive leaves out: where to find it, its checksum, and its tokenizer."""

import gzip
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from torch import Tensor

from coref_ext.common import limits
from coref_ext.errors import CorefError

NAME_KEY = "model.word_encoder.transformer.model_name"
FOLDERS = "COREF_ENCODERS"
CHECKPOINTS = ("model.safetensors", "pytorch_model.bin")  # the first that a repository has is used
REVISION = re.compile(r"[0-9a-f]{40}")
TOKENIZER = "tokenizer.json"
GZIPPED = "tokenizer.json.gz"


class Base(NamedTuple):
    """A manifest's `base`: the encoder's name on the hub, its weights' `checksum`, and the hub's commit, if known."""

    name: str
    sha256: str
    revision: str | None = None

    @classmethod
    def named_in(cls, manifest: dict[str, Any]) -> "Base | None":
        """The manifest's base encoder, or None for an archive that holds its own."""
        match manifest.get("base"):
            case None:
                return None
            case {"name": str(name), "sha256": str(sha256), **rest}:
                revision = rest.get("revision")
                if revision is None or (isinstance(revision, str) and REVISION.fullmatch(revision)):
                    return cls(name, sha256, revision)
        raise CorefError("its manifest's `base` is damaged")


def is_base(name: str) -> bool:
    """Whether one of an encoder's weights is the pretrained model's, and not LoRA's."""
    return "lora_" not in name


def checksum(weights: Iterable[Tensor]) -> str:
    """The SHA-256 of weights' values, in any order and without their names, which LoRA and transformers change."""
    digests = sorted(hashlib.sha256(weight.contiguous().numpy(force=True).data).digest() for weight in weights)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _short_name(name: str) -> str:
    return PureWindowsPath(name).name  # which knows both kinds of slash


def users_copy(name: str) -> Path | None:
    """The encoder's folder under `$COREF_ENCODERS`, if it has one."""
    root, short = os.environ.get(FOLDERS), _short_name(name)
    return Path(root, short) if root and short not in ("", "..") and os.path.isdir(Path(root, short)) else None  # noqa: PTH112


def revision_of(folder: Path) -> str | None:
    """The commit that a folder in the hub's cache holds. Any other folder has none."""
    folder = folder.resolve()
    return folder.name if folder.parent.name == "snapshots" and REVISION.fullmatch(folder.name) else None


def find_base(name: str, revision: str | None = None) -> Path:
    """The encoder's folder: the user's copy, else the hub's cache, else a download. `name` is never read as a path."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    if folder := users_copy(name):
        return folder
    try:
        for file in CHECKPOINTS:
            if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
                return Path(cached).parent
        try:
            return Path(hf_hub_download(name, CHECKPOINTS[0], revision=revision)).parent
        except RemoteEntryNotFoundError:
            return Path(hf_hub_download(name, CHECKPOINTS[1], revision=revision)).parent
    except Exception as error:  # the hub's client raises those of its HTTP library, besides its own
        raise CorefError(
            f"it needs the encoder {name}{f' at revision {revision}' if revision else ''}, which could not be fetched "
            f"from the Hugging Face hub. Put its files in a folder DIR/{_short_name(name)}, and set {FOLDERS}=DIR. "
            f"The cause: {' '.join(str(error).split())}"
        ) from error


def compress_tokenizer(folder: Path) -> None:
    """Replace the folder's tokenizer by a gzip file. As text, it would be a fifth of a small archive."""
    if (folder / TOKENIZER).exists():
        (folder / GZIPPED).write_bytes(gzip.compress((folder / TOKENIZER).read_bytes(), mtime=0))
        (folder / TOKENIZER).unlink()


def read_tokenizer(folder: Path) -> bytes:
    """The tokenizer's JSON, whether it is compressed or not."""
    if not (folder / GZIPPED).exists():
        return (folder / TOKENIZER).read_bytes()
    with gzip.open(folder / GZIPPED) as file:
        content = file.read(limits.MAX_UNPACKED_BYTES + 1)
    if len(content) > limits.MAX_UNPACKED_BYTES:
        raise CorefError(f"{GZIPPED} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes")
    return content

"""The base encoder that a small archive leaves out: where to find it, and how to know it."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from torch import Tensor

from coref_ext.errors import CorefError

NAME_KEY = "model.word_encoder.transformer.model_name"
FOLDERS = "COREF_ENCODERS"
CHECKPOINT = "model.safetensors"


class Base(NamedTuple):
    name: str
    sha256: str

    @classmethod
    def named_in(cls, manifest: dict[str, Any]) -> "Base | None":
        if (base := manifest.get("base")) is None:
            return None
        if not isinstance(base, dict) or not all(isinstance(base.get(key), str) for key in cls._fields):
            raise CorefError("its manifest's `base` is damaged")
        return cls(base["name"], base["sha256"])


def is_base(name: str) -> bool:
    """Whether one of an encoder's weights is the pretrained model's, and not LoRA's."""
    return "lora_" not in name


def checksum(weights: Iterable[Tensor]) -> str:
    """Of the values alone, since LoRA and new releases of transformers both rename weights."""
    digests = sorted(hashlib.sha256(weight.contiguous().numpy(force=True).data).digest() for weight in weights)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _short_name(name: str) -> str:
    return PureWindowsPath(name).name  # which knows both kinds of slash


def users_copy(name: str) -> Path | None:
    """The encoder's folder under `$COREF_ENCODERS`, if it has one."""
    root, short = os.environ.get(FOLDERS), _short_name(name)
    return Path(root, short) if root and short not in ("", "..") and os.path.isdir(Path(root, short)) else None  # noqa: PTH112


def find_base(name: str) -> Path:
    """The user's folder, else the hub's cache, else a download. An archive's own word is never taken for a path."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if folder := users_copy(name):
        return folder
    try:
        cached = try_to_load_from_cache(name, CHECKPOINT)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, CHECKPOINT)).parent
    except Exception as error:  # the hub's client raises those of its HTTP library, besides its own
        raise CorefError(
            f"it needs the encoder {name}, which could not be fetched from the Hugging Face hub. Put its files "
            f"in a folder DIR/{_short_name(name)}, and set {FOLDERS}=DIR. The cause: {' '.join(str(error).split())}"
        ) from error

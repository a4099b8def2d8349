"""A frozen encoder's features, kept on disk between epochs and runs."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from coref_ext.common.storage import atomic_path, cache_folder
from coref_ext.modules.encoding.windows import Window

logger = logging.getLogger(__name__)


def fingerprint(module: nn.Module, *settings: object) -> str:
    """A digest of a module's weights, and of whatever else decides its output."""
    digest = hashlib.sha256(repr(settings).encode())
    for name, weight in module.state_dict().items():
        digest.update(name.encode())
        digest.update(weight.contiguous().numpy(force=True).data)
    return digest.hexdigest()


class FeatureCache:
    """One file for each window, named by the encoder's fingerprint and the window's pieces, so none can be stale.

    Past `max_bytes`, files that this run has not used make room, oldest first. After that nothing is added: epochs
    visit every window, so evicting our own would only trade one miss for another.
    """

    def __init__(self, encoder: str, max_bytes: int) -> None:
        self._encoder = encoder
        self._max_bytes = max_bytes
        self._folder = cache_folder("features")
        found = []
        for path in self._folder.glob("*.safetensors"):
            with suppress(FileNotFoundError):  # another process may be evicting
                found.append((path.stat().st_mtime, path, path.stat().st_size))
        self._unused = {path: size for _, path, size in sorted(found)}
        self._bytes = sum(self._unused.values())

    def get(self, window: Window) -> Tensor | None:
        path = self._path(window)
        try:
            features = load(path.read_bytes())["features"]
            os.utime(path)
        except (OSError, SafetensorError, KeyError):
            return None
        self._unused.pop(path, None)
        return features

    def put(self, window: Window, features: Tensor) -> None:
        content = save({"features": features.to(torch.device("cpu")).contiguous()})
        try:
            while self._unused and self._bytes + len(content) > self._max_bytes:
                oldest = next(iter(self._unused))
                self._bytes -= self._unused.pop(oldest)
                oldest.unlink(missing_ok=True)
            if self._bytes + len(content) <= self._max_bytes:
                with atomic_path(self._path(window)) as partial:
                    partial.touch(0o600)  # a private text can be worked out from its features
                    partial.write_bytes(content)
                self._bytes += len(content)
        except OSError as error:
            logger.warning("Features will no longer be cached: %s", error)
            self._unused, self._max_bytes = {}, 0

    def _path(self, window: Window) -> Path:
        key = hashlib.sha256(repr((self._encoder, window.sizes, window.pieces)).encode()).hexdigest()
        return self._folder / f"{key}.safetensors"

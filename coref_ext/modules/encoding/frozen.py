"""A frozen transformer, as GNNCR has, and the cache that keeps its features on disk between epochs and runs."""

import hashlib
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from coref_ext.common.storage import atomic_path, cache_folder
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.modules.encoding.precision import choose_precision
from coref_ext.modules.encoding.windows import Window
from coref_ext.modules.transformers import Transformer, normalised

if TYPE_CHECKING:  # it imports transformers, which takes seconds
    from coref_ext.modules.encoding.engines import Engine

logger = logging.getLogger(__name__)


def _fingerprint(module: nn.Module, *settings: object) -> str:
    """A digest of a module's weights, and of whatever else decides its output."""
    digest = hashlib.sha256(repr(settings).encode())
    for name, weight in module.state_dict().items():
        digest.update(name.encode())
        digest.update(weight.contiguous().numpy(force=True).data)
    return digest.hexdigest()


class _FeatureCache:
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


@Transformer.register("frozen")
class FrozenTransformer(Transformer):
    """Only the mix of layers is trained, so each window is encoded once and cached.

    Args:
        layers: the hidden states to mix. By default they are the last four.
        cache_gb: the most disk that cached features may take. 0 turns the cache off.
        cache_in_int8: on a CPU that can, fill the cache in int8: no gradient passes through the encoder.
        kwargs: those of `Transformer`.
    """

    def __init__(
        self, layers: list[int] | None = None, cache_gb: float = 8, cache_in_int8: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(layers=layers or [-4, -3, -2, -1], **kwargs)
        self.encoder.requires_grad_(False).eval()
        self.cache_gb = cache_gb
        self.cache_in_int8 = cache_in_int8
        self._cache: _FeatureCache | None = None
        self._cache_engine: Engine | None = None
        self._cuts: dict[int, tuple[Document, list[Window]]] = {}

    def train(self, mode: bool = True) -> "FrozenTransformer":
        """The encoder itself never uses dropout."""
        super().train(mode)
        self.encoder.eval()
        return self

    def _features(self, passages: Sequence[Passage]) -> list[Tensor]:
        if not self.runs_as_in_training and not any(passage.cut_from for passage in passages):
            return super()._features(passages)
        wanted = []  # for each passage: the windows that cover it, and its words among theirs
        for passage in passages:
            whole, start = passage.cut_from or (passage.document, 0)
            stop = start + len(passage.document.words)
            windows = self._windows_of(whole) if passage.cut_from else self.cut(whole)
            own = [window for window in windows if start - len(window.sizes) < window.start < stop]
            wanted.append((own, slice(start - own[0].start, stop - own[0].start)))
        encoded = iter(self._cached([window for own, _ in wanted for window in own]))
        return [self._mixed(torch.cat(list(islice(encoded, len(own))))[words].float()) for own, words in wanted]

    def _windows_of(self, whole: Document) -> list[Window]:
        """A training document is cut once, however many crops are drawn from it. Holding it keeps its id unique."""
        if id(whole) not in self._cuts:
            self._cuts[id(whole)] = whole, self.cut(whole)
        return self._cuts[id(whole)][1]

    @torch.no_grad()
    def _cached(self, windows: Sequence[Window]) -> list[Tensor]:
        cache = self._open_cache() if self.runs_as_in_training and self.cache_gb > 0 else None
        found = {index: hit for index, window in enumerate(windows) if cache and (hit := cache.get(window)) is not None}
        missing = [index for index in range(len(windows)) if index not in found]
        if cache and missing and self._cache_engine is None and self._caches_in_int8:
            self._cache_engine = self._build_engine("int8")
        engine = self._cache_engine if cache else None
        encoded = self._encode([windows[index] for index in missing], normalised, engine)
        found.update(zip(missing, encoded, strict=True))
        for index in missing:
            if cache:  # rounded now too, so that a cold cache trains as a warm one does
                found[index] = found[index] if self.precision == "float32" else found[index].half()
                cache.put(windows[index], found[index])
        return [found[index].to(self.device) for index in range(len(windows))]

    @property
    def _caches_in_int8(self) -> bool:
        from coref_ext.modules.encoding.int8 import obstacle_to_int8  # which imports transformers

        return self.cache_in_int8 and not obstacle_to_int8(self.encoder)

    def _open_cache(self) -> _FeatureCache:
        if self._cache is None:
            precision = "int8" if self._caches_in_int8 else choose_precision(self.precision, self.device, training=True)
            config = {key: value for key, value in self.encoder.config.to_dict().items() if not key.startswith("_")}
            settings = (sorted(config.items()), self.layers, self.pooling, self.precision, precision)
            self._cache = _FeatureCache(_fingerprint(self.encoder, *settings), int(self.cache_gb * 1e9))
        return self._cache

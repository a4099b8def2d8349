"""Mends to how AllenNLP writes archives."""

import tarfile
from types import SimpleNamespace
from typing import Any


def store_without_compression(archival: Any) -> None:
    """Weights hardly shrink, and gzip's default level takes minutes over an encoder's. The file is still gzip."""

    def open_archive(path: str, mode: str) -> tarfile.TarFile:
        return tarfile.open(path, "w:gz", compresslevel=0) if mode == "w:gz" else tarfile.open(path, "r:gz")

    archival.tarfile = SimpleNamespace(open=open_archive)

"""Digests of a model and of our code, which tell whether earlier work would come out the same today."""

import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from coref_ext.common.storage import digest_of, fingerprint
from coref_ext.resources.shipped import MODELS, shipped_model
from coref_ext.training.archives import CONFIG, ENCODER, MANIFEST, META, VOCABULARY, WEIGHTS

PACKAGE = Path(__file__).parents[2]
_MEMBERS = (CONFIG, MANIFEST, META, WEIGHTS, "weights.th", "best.th", VOCABULARY, ENCODER, "files")


def model_files(name: str | Path) -> list[Path]:
    """An archive, or the files of a folder that belong to its model: a run's also has logs, and maybe predictions."""
    path = shipped_model(name) or Path(name)
    members = [path / member for member in _MEMBERS] if path.is_dir() else [path]
    return sorted(file for member in members for file in (member, *member.rglob("[!.]*")) if file.is_file())


def archive_digest(name: str) -> str:
    """Of a model's content, or "" for what is not on this machine. Its manifest has the base encoder's checksum."""
    return " ".join(map(digest_of, model_files(name)))


def code_digest() -> str:
    """Of the package's code and word lists, and of the versions of the libraries that it requires."""
    files = [
        file
        for file in sorted(PACKAGE.rglob("[!.]*"))
        if file.is_file() and "__pycache__" not in file.parts and not file.is_relative_to(MODELS)
    ]
    versions = []
    with suppress(metadata.PackageNotFoundError):  # a checkout that is not installed
        for requirement in metadata.requires("coref-ext") or []:
            if ";" not in requirement:
                versions.append(metadata.version(re.split(r"[^\w.-]", requirement)[0]))
    return fingerprint(list(map(digest_of, files)), versions)

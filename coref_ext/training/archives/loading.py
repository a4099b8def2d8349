"""Opening an archive, or a run's folder, for AllenNLP's own loader: nothing leaves its folder or fills the disk."""

import gzip
import os
import pickle
import re
import shutil
import tarfile
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath
from typing import Any

from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.modules.module import register_module_parameter_registration_hook

from coref_ext.common import limits
from coref_ext.errors import CorefError
from coref_ext.resources.shipped import MODELS, shipped_model
from coref_ext.training.archives import CONFIG, ENCODER, FORMAT, MANIFEST, META, WEIGHTS
from coref_ext.training.archives.base_encoder import NAME_KEY, Base, find_base
from coref_ext.training.archives.configs import check_config, files_named, read_json, refuse_unsafe_keys

CHUNK = 1 << 20
NOT_PLAIN = "its member {!r} is a link or a device, not a plain file"


def require_archive(archive: str | os.PathLike[str]) -> None:
    """Raise unless this is a shipped model, a URL or a path that exists."""
    if not shipped_model(archive) and "://" not in str(archive) and not Path(archive).exists():
        raise CorefError(f"{archive}: no such archive")


def weights_in(folder: Path) -> list[Path]:
    """The weights files of an archive's or a run's folder. The first is the one that is loaded."""
    return [file for name in (WEIGHTS, "weights.th", "best.th") for file in folder.glob(name)]


@contextmanager
def checked_folder(path: Path, overrides: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Open an archive and check that it is safe to load. Yields its folder, and the overrides to load it with."""
    with opened(path) as folder:
        manifest, config = read_manifest(folder), read_json(folder / CONFIG)
        bundled = {key: str(folder / name) for key, name in manifest.get("files", {}).items()}
        overrides = {key: bundled[key] for key in files_named(config) if key in bundled} | overrides
        check_config(config, overrides)
        if (folder / META).exists() and not isinstance(read_json(folder / META).get("version"), str):
            raise CorefError(f"its {META} is damaged")
        if (folder / ENCODER).is_dir():
            refuse_unsafe_keys(read_json(folder / ENCODER / CONFIG), "its encoder's config")
        stored = weights_in(folder)
        if base := Base.named_in(manifest):
            if NAME_KEY not in overrides:
                overrides[NAME_KEY] = str(find_base(base.name, base.revision))
            elif not Path(overrides[NAME_KEY]).is_dir():
                raise CorefError(f"there is no folder {overrides[NAME_KEY]} to take its base encoder from")
            stored += [file for kind in ("*.safetensors", "*.bin") for file in Path(overrides[NAME_KEY]).glob(kind)]
        with _weights_within(sum(file.stat().st_size for file in stored)) if stored else nullcontext():
            yield folder, overrides


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """The archive's files. Whatever is refused inside the block names `path`."""
    shipped = path.parent == MODELS
    name = f"coref://{path.name}" if shipped else path
    try:
        if path.is_dir():
            if not shipped:  # an installer may have made the package of links
                _refuse_links(path)
            yield path
        else:
            with tempfile.TemporaryDirectory() as scratch:
                _unpack(path, Path(scratch))
                yield Path(scratch)
    except pickle.UnpicklingError:
        raise CorefError(f"cannot load {name}: its weights are a pickle of more than plain tensors") from None
    except RuntimeError as error:
        if not re.match(r"Error.* loading state.dict", str(error)):
            raise
        raise CorefError(
            f"cannot load {name}: its weights do not fit the config. {' '.join(str(error).split())}"
        ) from None
    except (AssertionError, KeyError, UnicodeError) as error:  # how AllenNLP meets a broken vocabulary or config
        raise CorefError(f"cannot load {name}: it is damaged ({error!r})") from error
    except (CorefError, SafetensorError) as error:
        raise CorefError(f"cannot load {name}: {error}") from None


def read_manifest(folder: Path) -> dict[str, Any]:
    """The archive's checked manifest. It is empty for a run's folder, or an archive of AllenNLP's own."""
    if not (folder / MANIFEST).exists():
        return {}
    manifest = read_json(folder / MANIFEST)
    version, files = manifest.get("format"), manifest.get("files")
    if isinstance(version, int) and version > FORMAT:
        raise CorefError(f"its format is {version}, and this release knows formats up to {FORMAT}: upgrade coref_ext")
    if version != FORMAT or not isinstance(files, dict) or not all(isinstance(name, str) for name in files.values()):
        raise CorefError(f"its {MANIFEST} is damaged")
    for name in files.values():
        _check_name(name)
    return manifest


@contextmanager
def _weights_within(stored_bytes: int) -> Iterator[None]:
    """Stop a config that asks for a far larger model than its weights could fill, before that takes the memory."""
    thread, left = threading.get_ident(), limits.MAX_ARCHIVE_RATIO * stored_bytes + limits.MAX_UNPACKED_BYTES

    def count(_module: nn.Module, _name: str, weight: Tensor) -> None:
        nonlocal left
        if threading.get_ident() == thread:
            left -= max(4096, weight.numel() * weight.element_size())
            if left < 0:
                raise CorefError(f"its config describes a model far larger than its {stored_bytes:,} bytes of weights")

    with register_module_parameter_registration_hook(count):
        yield


class _Bounded:
    """A gzip stream that refuses to grow far past its packed size, in a member or in a header."""

    def __init__(self, stream: gzip.GzipFile, packed_bytes: int) -> None:
        self._stream = stream
        self.limit = min(
            limits.MAX_ARCHIVE_BYTES, max(limits.MAX_UNPACKED_BYTES, limits.MAX_ARCHIVE_RATIO * packed_bytes)
        )

    def read(self, size: int) -> bytes:
        self.check(min(size, CHUNK) + self._stream.tell() - CHUNK)
        return self._stream.read(min(size, CHUNK))

    def check(self, size: int) -> None:
        if size > self.limit:
            raise CorefError(f"it unpacks to more than the limit of {self.limit:,} bytes")


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with gzip.open(archive) as stream:
            bounded: Any = _Bounded(stream, archive.stat().st_size)
            with tarfile.open(fileobj=bounded, mode="r|", bufsize=CHUNK) as members:
                total = 0
                for count, member in enumerate(members, start=1):
                    if count > limits.MAX_ARCHIVE_MEMBERS:
                        raise CorefError(f"it has more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} members")
                    total += member.size
                    bounded.check(total)
                    _unpack_member(members, member, folder)
            while bounded.read(CHUNK):  # gzip's checksum comes last
                pass
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CorefError(f"it is not a model archive, or is damaged ({error})") from None


def _unpack_member(members: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    _check_name(member.name)
    if member.isdir():
        (folder / member.name).mkdir(parents=True, exist_ok=True)
    elif member.isreg() and (content := members.extractfile(member)):
        (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / member.name).open("wb") as file:
            shutil.copyfileobj(content, file, CHUNK)
    else:
        raise CorefError(NOT_PLAIN.format(member.name))


def _refuse_links(folder: Path) -> None:
    """For an archive that is already a folder. wandb leaves links in a run's, which has no manifest to name them."""
    is_run = not (folder / MANIFEST).exists()
    for path in folder.rglob("*"):
        if is_run and path.is_relative_to(folder / "wandb"):
            continue
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise CorefError(NOT_PLAIN.format(path.relative_to(folder).as_posix()))


def _check_name(name: str) -> None:
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts:
        raise CorefError(f"its member {name!r} lies outside its folder")

"""Opening an archive, or a run's folder, for AllenNLP's own loader."""

import os
import pickle
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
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
from coref_ext.training.archives.unpacking import check_name, refuse_links, unpack


def require_archive(archive: str | os.PathLike[str]) -> None:
    if not shipped_model(archive) and "://" not in str(archive) and not Path(archive).exists():
        raise CorefError(f"{archive}: no such archive")


@contextmanager
def checked_folder(path: Path, overrides: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """(the archive's files, the overrides to load them with)."""
    with opened(path) as folder:
        manifest, config = read_manifest(folder), read_json(folder / CONFIG)
        bundled = {key: str(folder / name) for key, name in manifest.get("files", {}).items()}
        overrides = {key: bundled[key] for key in files_named(config) if key in bundled} | overrides
        check_config(config, overrides)
        if (folder / META).exists() and not isinstance(read_json(folder / META).get("version"), str):
            raise CorefError(f"its {META} is damaged")
        if (folder / ENCODER).is_dir():
            refuse_unsafe_keys(read_json(folder / ENCODER / CONFIG), "its encoder's config")
        stored = [file for name in (WEIGHTS, "weights.th", "best.th") for file in folder.glob(name)]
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
                refuse_links(path)
            yield path
        else:
            with tempfile.TemporaryDirectory() as scratch:
                unpack(path, Path(scratch))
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
    """Empty for a run's folder, or an archive of AllenNLP's own."""
    if not (folder / MANIFEST).exists():
        return {}
    manifest = read_json(folder / MANIFEST)
    version, files = manifest.get("format"), manifest.get("files")
    if isinstance(version, int) and version > FORMAT:
        raise CorefError(f"its format is {version}, and this release knows formats up to {FORMAT}: upgrade coref_ext")
    if version != FORMAT or not isinstance(files, dict) or not all(isinstance(name, str) for name in files.values()):
        raise CorefError(f"its {MANIFEST} is damaged")
    for name in files.values():
        check_name(name)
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

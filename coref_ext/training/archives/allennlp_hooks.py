"""Extends AllenNLP, so that it writes and opens archives through this package."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from coref_ext.common.memory import collection_paused
from coref_ext.common.patching import Flag, around
from coref_ext.errors import CorefError
from coref_ext.training.archives import CONFIG, WEIGHTS

if TYPE_CHECKING:
    from coref_ext.common.devices import Device

# AllenNLP itself takes a name with a dot for a path to import, which an archive must not be able to do.
registered_classes_only = Flag()


@runtime_checkable
class SelfContained(Protocol):
    """A model's class whose archives, if this is true, are written in our format."""

    self_contained: bool


def guard_class_names(registrable: Any) -> None:
    """Inside `registered_classes_only()`, refuse a config's `type` that AllenNLP would import as a dotted path."""

    @around(registrable.Registrable, "resolve_class_name")
    def resolve_class_name(original: Callable[..., Any], cls: Any, name: str) -> Any:
        if registered_classes_only and "." in name and name not in cls._registry[cls]:
            raise CorefError(f"its config names the class {name!r}, which is not a registered {cls.__name__}")
        return original(cls, name)


def read_our_weights(util: Any) -> None:
    """Let AllenNLP read a `.safetensors` file, and a checkpoint that leaves its frozen weights out."""

    @around(util, "read_state_dict")
    def read_state_dict(original: Callable[..., Any], path: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:
        import torch
        from safetensors.torch import load_file

        from coref_ext.training.frozen_weights import lacks_frozen, read_whole

        if Path(path).suffix == ".safetensors":
            state = load_file(path)
        elif lacks_frozen(Path(path)):
            state = read_whole(Path(path))
        else:
            return original(path, *args, **kwargs)
        if not any(args) and not (kwargs.get("strip_prefix") or kwargs.get("ignore")):
            return state
        torch.save(state, pickled := io.BytesIO())  # AllenNLP renames and drops keys only as it reads a pickle
        pickled.seek(0)
        return original(pickled, *args, **kwargs)


def extend_archival(archival: Any) -> None:
    """Write our models' archives in our format, and check every archive before it is loaded, on any device."""

    @around(archival, "archive_model")
    def archive_model(
        original: Callable[..., str],
        serialization_dir: str | os.PathLike[str],
        weights: str = "best.th",
        archive_path: str | os.PathLike[str] | None = None,
        include_in_archive: list[str] | None = None,
    ) -> str:
        from coref_ext.training.archives.writing import write_archive

        run = Path(serialization_dir)
        if not (run / weights).exists() or not _is_ours(run, archival):
            return original(serialization_dir, weights, archive_path, include_in_archive)
        destination = Path(archive_path or run)
        destination = destination / "model.tar.gz" if destination.is_dir() else destination
        write_archive(run, run / weights, destination, include_in_archive or [])
        return str(destination)

    @around(archival, "load_archive")
    def load_archive(
        original: Callable[..., Any],
        archive_file: str | os.PathLike[str],
        cuda_device: "Device" = -1,
        overrides: str | dict[str, Any] = "",
        weights_file: str | None = None,
    ) -> Any:
        import torch
        from allennlp.common.params import parse_overrides

        from coref_ext.common.devices import choose_device, cuda_number
        from coref_ext.resources.shipped import shipped_model
        from coref_ext.training.archives.loading import checked_folder
        from coref_ext.training.frozen_weights import BEST, lacks_frozen, with_frozen

        device = choose_device(cuda_device)
        given = overrides if isinstance(overrides, dict) else parse_overrides(overrides)
        path = shipped_model(archive_file) or Path(archival.cached_path(archive_file))
        with collection_paused(), checked_folder(path, given) as (folder, merged), registered_classes_only():
            ours = str(folder / WEIGHTS) if (folder / WEIGHTS).exists() else None
            if not weights_file or Path(weights_file).with_name(BEST).is_file() or not lacks_frozen(Path(weights_file)):
                archive = original(folder, cuda_number(device), merged, weights_file or ours)
            else:  # A checkpoint that has left its run takes the frozen weights from the archive.
                archive = original(folder, cuda_number(device), merged, ours)
                trained = torch.load(weights_file, map_location="cpu", weights_only=True)
                archive.model.load_state_dict(with_frozen(trained, archive.model.state_dict(), weights_file))
        if device.type == "mps":
            archive.model.to(device)
        return archive


def _is_ours(run: Path, archival: Any) -> bool:
    model = archival.Params.from_file(run / CONFIG).get("model", {}) if (run / CONFIG).exists() else {}
    name = model if isinstance(model, str) else model.get("type")
    if name == "from_archive":  # ours keeps a copy of the archive that it started from
        return True
    model_class = archival.Model.by_name(name) if name in archival.Model.list_available() else None
    return isinstance(model_class, SelfContained) and model_class.self_contained

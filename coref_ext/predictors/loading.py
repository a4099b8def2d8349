"""From an archive's path to a predictor, with a clear error for each way that can go wrong."""

import inspect
import os
from typing import Any

from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from coref_ext.common.devices import Device, choose_device
from coref_ext.errors import CorefError, unknown_name
from coref_ext.training.archives.loading import require_archive


def load_predictor(
    archive_path: str | os.PathLike[str],
    device: Device | None = None,
    overrides: str | dict[str, Any] = "",
    arguments: dict[str, Any] | None = None,
    name: str | None = None,
    weights_file: str | None = None,
    reader: str = "validation",
) -> Any:
    """The archive's default predictor, or the one registered as `name`, built with the keyword `arguments`."""
    require_archive(archive_path)
    place: Any = choose_device(device)  # our hook lets AllenNLP take a torch.device
    archive = load_archive(archive_path, place, overrides, weights_file or "")
    chosen = name or archive.model.default_predictor or ""
    if chosen:
        accepted = list(inspect.signature(Predictor.by_name(chosen)).parameters.values())[2:]  # after model, reader
        names = [parameter.name for parameter in accepted]
        unknown = sorted(set(arguments or {}) - set(names))
        if unknown and not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted):
            raise CorefError(unknown_name("predictor argument", unknown[0], names))
    return Predictor.from_archive(archive, chosen, dataset_reader_to_load=reader, extra_args=arguments)

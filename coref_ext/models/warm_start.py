"""Starting a run from what another has learned."""

import logging
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError

from coref_ext.modules.pair_features import Genre, PairFeature
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives.base_encoder import checksum
from coref_ext.training.archives.loading import require_archive

logger = logging.getLogger(__name__)


@torch.no_grad()
def start_from(model: Any, archive: str) -> None:
    """Copy in every weight that `archive` trained. `model` may have more, such as a new LoRA delta."""
    from allennlp.models.archival import load_archive  # which imports the models

    require_archive(archive)
    source = load_archive(archive).model
    if type(source).__name__ != type(model).__name__:
        raise ConfigurationError(f"pretrained_file: {archive} holds a {type(source).__name__}, not one of our models")
    if unlike := _difference(source, model):
        raise ConfigurationError(f"pretrained_file: {archive} has {unlike}")
    ours = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    if shipped_model(archive) is not None:  # it can change its parts after a config was written for it
        for name in _other_parts(source, model):
            logger.warning("pretrained_file: %s has another type of %s, so this one starts afresh", archive, name)
            setattr(source, name, None)
    for name, weight in source.named_parameters():
        if not weight.requires_grad:
            continue
        if name in ours and ours[name].shape == weight.shape:
            ours[name].copy_(weight)
        elif name not in ours and _may_be_newer(archive, name):
            logger.warning(
                "pretrained_file: this model has no place for %s of %s, and starts without it", name, archive
            )
        else:
            found = f"has it as {list(ours[name].shape)}" if name in ours else "trains no such weight"
            raise ConfigurationError(f"pretrained_file: {archive} has {name} {list(weight.shape)}; this model {found}")


def _other_parts(source: Any, model: Any) -> list[str]:
    """The parts that both have, but of different types, in which a weight of one name may mean different things."""
    ours = dict(model.named_children())
    return [name for name, part in source.named_children() if not isinstance(ours.get(name, part), type(part))]


def _may_be_newer(archive: str, weight: str) -> bool:
    """A shipped model's head can gain parts after a config was written for it."""
    return shipped_model(archive) is not None and not weight.startswith("word_encoder.")


def _difference(source: Any, model: Any) -> str | None:
    """What would change the meaning of weights whose names and shapes still fit."""
    features = _features(source)
    for part, kinds in features.items():
        if _features(model).get(part, [])[: len(kinds)] != kinds:
            return f"other pair features in its {part}: keep them in order, and add new ones at the end"
    uses_vocabulary = source.word_encoder.embedders or any(Genre in kinds for kinds in features.values())
    if uses_vocabulary and source.vocab._token_to_index != model.vocab._token_to_index:
        return "another vocabulary. Take that too, with vocabulary: {type: 'from_files', directory: 'RUN/vocabulary'}"
    theirs, ours = source.word_encoder.transformer, model.word_encoder.transformer
    if theirs is None or ours is None:
        return None
    for setting in ("layers", "pooling", "alpha"):
        if hasattr(theirs, setting) and getattr(theirs, setting) != getattr(ours, setting, None):
            return f"a transformer whose {setting} is {getattr(theirs, setting)}"
    base_is_trained = all(weight.requires_grad for weight in theirs.encoder.parameters())
    if not base_is_trained and checksum(theirs.base_weights().values()) != checksum(ours.base_weights().values()):
        return "another base encoder"
    return None


def _features(model: Any) -> dict[str, list[type[PairFeature]]]:
    return {name: list(map(type, part.features)) for name, part in model.named_children() if hasattr(part, "features")}

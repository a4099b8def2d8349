"""Starting a run from what another has learned."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import Model
from torch import Tensor, nn


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """All but a frozen or LoRA encoder's base."""
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


@torch.no_grad()
def start_from(model: Model, archive: str, uses_vocabulary: bool) -> None:
    """Copy in every weight that `archive` trained. `model` may have more, such as a new LoRA delta."""
    from allennlp.models.archival import load_archive  # which imports the models

    from coref_ext.predictors.loading import require_archive

    require_archive(archive)
    source = load_archive(archive).model
    if uses_vocabulary and source.vocab._token_to_index != model.vocab._token_to_index:
        raise ConfigurationError(
            f"pretrained_file: {archive} has another vocabulary. Take that from it too, with "
            "vocabulary: {type: 'from_files', directory: ARCHIVE}"
        )
    ours = dict(model.named_parameters())
    for name, weight in trained_weights(source).items():
        if name not in ours or ours[name].shape != weight.shape:
            found = f"has it as {list(ours[name].shape)}" if name in ours else "has no such weight"
            raise ConfigurationError(f"pretrained_file: {archive} has {name} {list(weight.shape)}; this model {found}")
        ours[name].copy_(weight)

"""Copies of a model that cost almost no memory, so that an engine can change one and leave the original alone."""

import copy
from collections.abc import Mapping
from itertools import chain

from torch import nn
from transformers import PreTrainedModel


def sharing_copy(model: PreTrainedModel, replacements: Mapping[nn.Module, nn.Module] | None = None) -> PreTrainedModel:
    """A copy that shares the model's tensors, with each module in `replacements` swapped for its value."""
    copied: dict[int, object] = {id(tensor): tensor for tensor in chain(model.parameters(), model.buffers())}
    copied.update({id(old): new for old, new in (replacements or {}).items()})
    return copy.deepcopy(model, copied)


def linear_layers(model: nn.Module) -> list[nn.Linear]:
    """The plain linear layers. A subclass may compute something else, so it is left out."""
    return [module for module in model.modules() if type(module) is nn.Linear]

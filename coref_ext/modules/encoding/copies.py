"""Copies of a model that cost almost no memory, so that an engine can change one and leave the original alone."""

import copy
from collections.abc import Mapping
from itertools import chain
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel


def sharing_copy(model: PreTrainedModel, replacements: Mapping[nn.Module, nn.Module] | None = None) -> PreTrainedModel:
    """A copy that shares the model's tensors, with each module in `replacements` swapped for its value."""
    copied: dict[int, object] = {id(tensor): tensor for tensor in chain(model.parameters(), model.buffers())}
    copied.update({id(old): new for old, new in (replacements or {}).items()})
    return copy.deepcopy(model, copied)


@torch.no_grad()
def merged_copy(model: PreTrainedModel) -> PreTrainedModel:
    """A copy in which each of peft's LoRA layers is a plain one, W + ΔW. Every other tensor is shared."""
    from peft.tuners.lora import LoraLayer

    merged: dict[nn.Module, nn.Module] = {}
    layer: Any
    for layer in model.modules():
        if issubclass(type(layer), LoraLayer):
            plain = merged[layer] = sharing_copy(layer.get_base_layer())
            with torch.autocast(model.device.type, enabled=False):
                plain.weight = nn.Parameter(layer.get_delta_weight("default").add_(plain.weight), requires_grad=False)
    return sharing_copy(model, merged)


def linear_layers(model: nn.Module) -> list[nn.Linear]:
    """The plain linear layers. A subclass may compute something else, so it is left out."""
    return [module for module in model.modules() if type(module) is nn.Linear]

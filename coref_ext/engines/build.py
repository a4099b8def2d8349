"""Choose an engine for a model."""

from collections.abc import Sequence
from typing import Literal

from transformers import PreTrainedModel

from coref_ext.engines.engine import Engine
from coref_ext.engines.precision import Precision, choose_precision
from coref_ext.engines.torch_engine import TorchEngine

EngineName = Literal["auto", "torch", "onnx"]


def build_engine(
    model: PreTrainedModel, layers: Sequence[int], precision: Precision, engine: EngineName = "auto"
) -> Engine:
    """An engine that gives `hidden_states[layer]` of `model` for each of `layers`."""
    chosen = choose_precision(precision, model.device, training=False)
    return TorchEngine(model, layers, "float32" if chosen == "int8" else chosen)

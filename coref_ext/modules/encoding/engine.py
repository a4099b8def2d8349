"""What every engine offers."""

from typing import Protocol

from torch import Tensor

from coref_ext.modules.encoding.precision import Precision


class Engine(Protocol):
    """An encoder made ready for inference."""

    precision: Precision
    batch_pieces: int  # how many pieces, padding included, a call should hold for the best speed
    skips_padding: bool  # if so, windows of any lengths may share a call

    def __call__(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        """Right-padded (batch, length) in; one float32 (batch, length, width) out for each chosen layer.

        What stands at padded positions is finite, and means nothing.
        """

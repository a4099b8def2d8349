"""Which of torch's attention kernels the encoder may use."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def attention_for_any_shape(device: torch.device) -> AbstractContextManager[object]:
    """Leaves out cuDNN's kernel, which is built anew for each shape, and few batches of text have the same."""
    if device.type != "cuda":
        return nullcontext()
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])

"""Gives back the case that an uncased encoder throws away."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from coref_ext.dataset_readers.passage import Passage

LOWER, CAPITALISED, UPPER, EDGE = range(4)
CASES = 4


def _case(word: str) -> int:
    return UPPER if len(word) > 1 and word.isupper() else CAPITALISED if word[:1].isupper() else LOWER


class WordCase(nn.Module):
    """A vector for the case of a word and of its two neighbours in the sentence, which tell where a name ends."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(CASES**3, dim))  # zero, so that a warm start is unchanged

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        """(T, dim), for the passages' words end to end."""
        sentences = (words for passage in passages for words in passage.document.sentences)
        cases = np.array([EDGE, *(case for words in sentences for case in (*map(_case, words), EDGE))])
        before, own, after = cases[:-2], cases[1:-1], cases[2:]
        rows = ((before * CASES + own) * CASES + after)[own != EDGE]
        return nn.functional.embedding(torch.as_tensor(rows, device=self.vectors.device), self.vectors)

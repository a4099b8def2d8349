"""The word layers of Lee's implementation, which AllenNLP lacks: its BiLSTM, and its fixed word vectors."""

from itertools import pairwise

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.token_embedders import TokenEmbedder
from allennlp.modules.token_embedders.embedding import EmbeddingsTextFile
from torch import Tensor, nn

from coref_ext.modules.layers import Dropout
from coref_ext.modules.tensors import on_device, take


class _CoupledLstm(nn.Module):
    """Both directions of one layer, with a learned first state. The forget gate is one minus the input gate."""

    def __init__(self, input_dim: int, hidden_dim: int, dropout: float) -> None:
        super().__init__()
        weights = torch.empty(2, 3, input_dim + hidden_dim, hidden_dim)  # direction, gate
        for block in weights.flatten(0, 1):
            nn.init.orthogonal_(block)
        weights = torch.cat(weights.unbind(dim=1), dim=2)
        self.input_weight = nn.Parameter(weights[:, :input_dim].clone())
        self.state_weight = nn.Parameter(weights[:, input_dim:].clone())
        self.bias = nn.Parameter(torch.zeros(2, 1, 3 * hidden_dim))
        self.first_state = nn.Parameter(torch.zeros(2, 1, hidden_dim))
        self.first_cell = nn.Parameter(torch.zeros(2, 1, hidden_dim))
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, running: list[int]) -> Tensor:
        """(2, N, D) words, step by step, with `running[t]` sequences still going at step t -> (2, N, hidden)."""
        state, cell = (first.expand(-1, running[0], -1) for first in (self.first_state, self.first_cell))
        keep = self.dropout(torch.ones_like(state))  # one mask for all steps
        states = []
        steps = torch.baddbmm(self.bias, inputs, self.input_weight).split(running, dim=1)
        for step, (before, count) in zip(steps, pairwise([running[0], *running]), strict=True):
            if count < before:
                state, cell, keep = state[:, :count], cell[:, :count], keep[:, :count]
            gates = torch.baddbmm(step, state * keep if self.training else state, self.state_weight).float()
            write, candidate, show = gates.chunk(3, dim=2)
            cell = torch.lerp(cell, candidate.tanh(), write.sigmoid())
            state = cell.tanh() * show.sigmoid()
            states.append(state)
        return torch.cat(states, dim=1)


@Seq2SeqEncoder.register("coref_highway_lstm")
class HighwayLstm(Seq2SeqEncoder):
    """A stack of BiLSTMs with coupled gates. Above the first, a gate mixes each layer's output with its input.

    Args:
        input_dim: D, the size of a word's vector.
        hidden_dim: the size of each direction's state.
        layers: how many are stacked.
        dropout: on the recurrent state, and on each layer's output.
    """

    def __init__(self, input_dim: int, hidden_dim: int = 200, layers: int = 3, dropout: float = 0.4) -> None:
        super().__init__()
        self._input_dim, self._output_dim = input_dim, 2 * hidden_dim
        inputs = [input_dim] + [self._output_dim] * (layers - 1)
        self.layers = nn.ModuleList(_CoupledLstm(dim, hidden_dim, dropout) for dim in inputs)
        self.highways = nn.ModuleList(nn.Linear(dim, dim) for dim in inputs[1:])
        self.dropout = Dropout(dropout)

    def get_input_dim(self) -> int:
        """D."""
        return self._input_dim

    def get_output_dim(self) -> int:
        """2 · hidden."""
        return self._output_dim

    def is_bidirectional(self) -> bool:
        """Always."""
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(B, L, 2 · hidden), from `inputs` (B, L, D) that are padded on the right, and their `mask` (B, L)."""
        words = self.encode_packed(inputs[mask], mask.sum(dim=1).numpy(force=True))
        return words.new_zeros(*mask.shape, self._output_dim).masked_scatter(mask[..., None], words)

    def encode_packed(self, words: Tensor, lengths: np.ndarray) -> Tensor:
        """(N, D) words of sequences that have these (B,) lengths, end to end -> (N, 2 · hidden)."""
        longest_first = np.argsort(-lengths, kind="stable")
        step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[longest_first])
        ends = np.cumsum(lengths)[longest_first[rank]]
        order = np.stack([ends - lengths[longest_first[rank]] + step, ends - 1 - step])  # (2, N) words as visited
        visit, restore = on_device(np.stack([order, order.argsort(axis=1)]), words.device)
        running = np.bincount(step).tolist()

        for depth, layer in enumerate(self.layers):
            directions = layer(take(words, visit), running)
            output = self.dropout(torch.cat([take(directions[0], restore[0]), take(directions[1], restore[1])], dim=1))
            words = torch.lerp(words, output, self.highways[depth - 1](output).float().sigmoid()) if depth else output
        return words


@TokenEmbedder.register("coref_word_vectors")
class FixedWordVectors(TokenEmbedder):
    """Frozen vectors such as GloVe's, at length 1, with zeros for an unknown word. An archive holds them.

    Args:
        embedding_dim: the size of the file's vectors.
        pretrained_file: a text file with a word and its numbers on each line, which may be compressed.
        vocab_namespace: where the vocabulary has the words.
    """

    def __init__(
        self, vocab: Vocabulary, embedding_dim: int, pretrained_file: str | None = None, vocab_namespace: str = "tokens"
    ) -> None:
        super().__init__()
        numbers = vocab.get_token_to_index_vocabulary(vocab_namespace)
        table = torch.zeros(len(numbers), embedding_dim)
        if pretrained_file is not None:
            with EmbeddingsTextFile(pretrained_file) as lines:
                for line in filter(str.strip, lines):
                    # GloVe 840B has words with spaces in them, so count the fields from the right.
                    word, *values = line.rstrip().rsplit(" ", embedding_dim)
                    if word in numbers and len(values) == embedding_dim:
                        table[numbers[word]] = table.new_tensor([float(value) for value in values])
            if not table.any():
                raise ConfigurationError(f"{pretrained_file} has no vector of size {embedding_dim} for any known word")
        self.weight = nn.Parameter(nn.functional.normalize(table, dim=1), requires_grad=False)

    def get_output_dim(self) -> int:
        """The size of a word's vector."""
        return self.weight.size(1)

    def forward(self, tokens: Tensor) -> Tensor:
        """Token ids (B, L) -> (B, L, embedding_dim)."""
        return take(self.weight, tokens)

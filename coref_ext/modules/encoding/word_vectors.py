"""Fixed word vectors, such as GloVe, as Lee's implementation uses them."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules.token_embedders import TokenEmbedder
from allennlp.modules.token_embedders.embedding import EmbeddingsTextFile
from torch import Tensor, nn

from coref_ext.modules.tensors import take


@TokenEmbedder.register("coref_word_vectors")
class FixedWordVectors(TokenEmbedder):
    """Frozen vectors of length 1, and zeros for a word that the file lacks. An archive holds them, so loads no file.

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

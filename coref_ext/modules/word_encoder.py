"""From words to vectors: any concatenation of embedders and a transformer, with a BiLSTM on top or none."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy, Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Instance, Vocabulary
from allennlp.data.fields import TextField
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder
from allennlp.modules.encoder_base import _EncoderBase
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from allennlp.nn.util import move_to_device
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from coref_ext.common.segments import pack
from coref_ext.dataset_readers.passage import Passage
from coref_ext.modules.encoding.lee_layers import HighwayLstm
from coref_ext.modules.layers import Dropout
from coref_ext.modules.tensors import joined, on_device
from coref_ext.modules.transformers import Transformer

PADDED_WORDS = 16_384  # in one batch of sentences


class WordVectors(NamedTuple):
    """One passage's T words."""

    context: Tensor  # (T, context_dim) for a span's ends
    head: Tensor  # (T, head_dim) what head attention averages

    @staticmethod
    def join(parts: "Sequence[WordVectors]") -> "WordVectors":
        """Several passages' words, end to end."""
        context = joined([one.context for one in parts])
        are_same = all(one.head is one.context for one in parts)
        return WordVectors(context, context if are_same else joined([one.head for one in parts]))


class WordEncoder(nn.Module, Registrable):
    """Two vectors for each word, as `WordVectors`: one in context, and one for head attention to average.

    Args:
        token_embedders: AllenNLP's embedders, by the names of the reader's `token_indexers`.
        transformer: a pretrained encoder. Among the inputs it is named "transformer".
        context_inputs: the inputs that are concatenated for the context layer. By default all are.
        head_inputs: those that are concatenated for head attention. By default all are.
        context_layer: such as a BiLSTM. Its input size is supplied.
        by_sentence: whether the context layer starts afresh at each sentence.
        dropout: on both concatenations.
        word_case: add a learned vector for each word's case to the transformer's, for one that is uncased.
    """

    default_implementation = "concatenation"
    _here: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        token_embedders: dict[str, TokenEmbedder] | None = None,
        transformer: Transformer | None = None,
        context_inputs: list[str] | None = None,
        head_inputs: list[str] | None = None,
        context_layer: Lazy[Seq2SeqEncoder] | None = None,
        by_sentence: bool = True,
        dropout: float = 0.5,
        word_case: bool = False,
    ) -> None:
        super().__init__()
        self._vocab = vocab
        self.embedders = nn.ModuleDict(
            {name: BasicTextFieldEmbedder({name: embedder}) for name, embedder in (token_embedders or {}).items()}
        )
        self.transformer = transformer
        dims = {name: embedder.get_output_dim() for name, embedder in (token_embedders or {}).items()}
        if transformer is not None:
            dims["transformer"] = transformer.get_output_dim()
        if not dims:
            raise ConfigurationError("word_encoder needs a transformer or token_embedders")
        if word_case and transformer is None:
            raise ConfigurationError("word_encoder.word_case needs a transformer")
        self.word_case = WordCase(dims["transformer"]) if word_case else None
        self.context_inputs, self.head_inputs = context_inputs or sorted(dims), head_inputs or sorted(dims)
        if unknown := {*self.context_inputs, *self.head_inputs} - set(dims):
            raise ConfigurationError(f"word_encoder has no input {sorted(unknown)}; it has {sorted(dims)}")
        self.head_dim = sum(dims[name] for name in self.head_inputs)
        self.context_dim = sum(dims[name] for name in self.context_inputs)
        self.context_layer = None
        if context_layer is not None:
            self.context_layer = context_layer.construct(input_dim=self.context_dim, input_size=self.context_dim)
            self.context_dim = self.context_layer.get_output_dim()
        self.by_sentence = by_sentence
        self.dropout = Dropout(dropout)
        self.register_buffer("_here", torch.zeros(0), persistent=False)  # follows the module to its device

    def forward(self, passages: Sequence[Passage]) -> list[WordVectors]:
        """(T, context_dim) and (T, head_dim) vectors for each of `passages`, none of which is empty."""
        named = self._embed(passages)  # each (T, dim), for the passages' words end to end
        if self.transformer is not None:
            named["transformer"] = joined(self.transformer(passages))
        if self.word_case is not None:
            named["transformer"] = named["transformer"] + self.word_case(passages)
        context = head = self.dropout(joined([named[name] for name in self.context_inputs], dim=1))
        if self.head_inputs != self.context_inputs:
            head = self.dropout(joined([named[name] for name in self.head_inputs], dim=1))
        sizes = [len(passage.document.words) for passage in passages]
        if self.context_layer is not None:
            sentences = [len(words) for passage in passages for words in passage.document.sentences if words]
            context = self._in_context(context, sentences if self.by_sentence else sizes)
        contexts = context.float().split(sizes)
        return list(map(WordVectors, contexts, contexts if head is context else head.split(sizes)))

    def _embed(self, passages: Sequence[Passage]) -> dict[str, Tensor]:
        """(T, dim) from each embedder, which sees one sentence at a time."""
        if not self.embedders:
            return {}
        if missing := {name for passage in passages for name in self.embedders if name not in passage.token_indexers}:
            raise ConfigurationError(f"dataset_reader.token_indexers lacks {sorted(missing)}, which the model embeds")
        fields = [field for passage in passages for field in passage.text_fields()]

        def embed(name: str, chosen: list[int], _mask: Tensor) -> Tensor:
            for module in self.embedders[name].modules():
                if isinstance(module, _EncoderBase):  # ELMo would start from the state that the last batch left
                    module.reset_states()
            indexer = {name: passages[0].token_indexers[name]}
            batch = Batch([Instance({"text": TextField(fields[index].tokens, indexer)}) for index in chosen])
            batch.index_instances(self._vocab)
            return self.embedders[name](move_to_device(batch.as_tensor_dict()["text"], self._here.device))

        return {name: self._in_batches(list(map(len, fields)), partial(embed, name)) for name in self.embedders}

    def _in_context(self, words: Tensor, lengths: list[int]) -> Tensor:
        """The context layer over each run of these lengths: (T, D) -> (T, context_dim)."""
        layer = self.context_layer
        assert layer is not None
        if type(layer) is HighwayLstm:  # which needs no padding
            return layer.encode_packed(words, np.array(lengths))
        runs = words.split(lengths)
        return self._in_batches(
            lengths, lambda chosen, mask: layer(pad_sequence([runs[i] for i in chosen], batch_first=True), mask)
        )

    def _in_batches(self, lengths: list[int], encode: Callable[[list[int], Tensor], Tensor]) -> Tensor:
        """(T, D) for sentences of these lengths. `encode` gives (B, L, D) for the sentences and mask of one batch."""
        device, encoded = self._here.device, {}
        for chosen in pack(lengths, PADDED_WORDS):
            sizes = [lengths[index] for index in chosen]
            mask = torch.arange(sizes[0], device=device) < on_device(sizes, device)[:, None]
            encoded.update(dict(zip(chosen, encode(chosen, mask)[mask].float().split(sizes), strict=True)))
        return torch.cat([encoded[index] for index in range(len(lengths))])


WordEncoder.register("concatenation")(WordEncoder)


LOWER, CAPITALISED, UPPER, EDGE = range(4)
CASES = 4


def _case(word: str) -> int:
    return UPPER if len(word) > 1 and word.isupper() else CAPITALISED if word[:1].isupper() else LOWER


class WordCase(nn.Module):
    """Gives back the case that an uncased encoder throws away, which tells where a name ends.

    It learns a vector for each combination of the cases of a word and its two neighbours in the sentence.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(CASES**3, dim))  # zero, so that a warm start is unchanged

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        """(T, dim), for the passages' words end to end."""
        sentences = (words for passage in passages for words in passage.document.sentences)
        cases = np.array([EDGE, *(case for words in sentences for case in (*map(_case, words), EDGE))])
        before, own, after = cases[:-2], cases[1:-1], cases[2:]
        rows = ((before * CASES + own) * CASES + after)[own != EDGE]
        return nn.functional.embedding(on_device(rows, self.vectors.device), self.vectors)

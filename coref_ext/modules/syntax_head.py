"""Tags and dependency trees from the encoder's word vectors. Neither paper has them: naming and rewriting use them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from allennlp.common import Registrable
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm

from coref_ext.common.segments import pack, segment
from coref_ext.decoding.forests import best_forests
from coref_ext.document import NO_HEAD, Document, Parse
from coref_ext.modules.encoding.lee_layers import HighwayLstm
from coref_ext.modules.layers import Dropout
from coref_ext.modules.tensors import full_precision, joined, on_device, take
from coref_ext.text.lang.en.tag_set import RELATIONS, TAGS

LONGEST_RUN = 128  # words. A longer sentence is parsed in parts, since its arcs grow as its square.
FURTHEST = 12  # words. Arcs that are longer share one bias in each direction.
PADDED_WORDS = 4096  # in one batch of sentences

_TAGS, _RELATIONS = np.array(TAGS, dtype=object), np.array(RELATIONS, dtype=object)


class SyntaxHead(nn.Module, Registrable):
    """A tagger and a biaffine parser (Dozat and Manning, 2017) over one BiLSTM, for Penn tags and UD's relations.

    No gradient reaches the word vectors, so coreference is learned as it would be without this part.

    Args:
        input_dim: D, the size of a word's vector, which the model supplies.
        hidden_dim: H, the size of a word's state.
        arc_dim: the size of the layers that score arcs and their relations.
        dropout: on the states and those layers.
    """

    default_implementation = "biaffine"

    def __init__(self, input_dim: int, hidden_dim: int = 256, arc_dim: int = 128, dropout: float = 0.2) -> None:
        super().__init__()
        self.projection = nn.Linear(input_dim, hidden_dim)
        self.context = HighwayLstm(hidden_dim, hidden_dim // 2, layers=1, dropout=dropout)
        self.tagger = nn.Linear(hidden_dim, len(TAGS))
        self.as_dependent = nn.Sequential(
            nn.Linear(hidden_dim, arc_dim), nn.GELU(), Dropout(dropout), nn.Linear(arc_dim, arc_dim + 1)
        )
        self.as_head = nn.Sequential(nn.Linear(hidden_dim, arc_dim), nn.GELU(), Dropout(dropout))
        self.by_distance = nn.Embedding(2 * FURTHEST + 1, 1)
        nn.init.zeros_(self.by_distance.weight)
        self.labeller = nn.Sequential(
            nn.Linear(2 * hidden_dim, arc_dim), nn.GELU(), Dropout(dropout), nn.Linear(arc_dim, len(RELATIONS))
        )

    def forward(self, documents: Sequence[Document], vectors: Sequence[Tensor]) -> list[Parse]:
        """The parse of each of `documents`, from its (T, D) `vectors`."""
        with torch.no_grad(), full_precision(vectors[0]):
            bounds = _run_bounds(documents)
            states = self._states(vectors, bounds)
            tags = self.tagger(states).argmax(dim=1)
            heads = np.arange(len(states))  # a root is its own head
            for words, is_word, scores in list(self._arc_scores(states, bounds)):  # a GPU is waited for only once
                found = best_forests(scores.numpy(force=True), is_word.sum(axis=1))
                heads[words[is_word]] = (words[:, :1] + found)[is_word]
            relations = self._relation_scores(states, heads).argmax(dim=1)
        lengths = [len(own) for own in vectors]
        starts = np.cumsum([0, *lengths])
        heads = np.where(heads == np.arange(len(heads)), NO_HEAD, heads - np.repeat(starts[:-1], lengths))
        columns = _TAGS[tags.numpy(force=True)], heads, _RELATIONS[relations.numpy(force=True)]
        return [Parse(*(column[start:stop].tolist() for column in columns)) for start, stop in pairwise(starts)]

    def loss(self, documents: Sequence[Document], vectors: Sequence[Tensor]) -> Tensor:
        """-log P of each word's gold tag, head and relation, summed over `documents` with (T, D) `vectors`."""
        bounds, whole = _run_bounds(documents), Parse.join([one.labels.parse for one in documents if one.labels.parse])
        gold = Parse.join([whole.excerpt(*ends) for ends in pairwise(bounds.tolist())])  # no arc leaves its run
        heads = np.where(np.equal(gold.heads, NO_HEAD), np.arange(len(gold.heads)), gold.heads)

        def total(scores: Tensor, right: Sequence[int] | np.ndarray) -> Tensor:
            return cross_entropy(scores, on_device(right, scores.device), reduction="sum")

        with full_precision(vectors[0]):
            states = self._states(vectors, bounds)
            loss = total(self.tagger(states), list(map(TAGS.index, gold.tags)))
            loss = loss + total(self._relation_scores(states, heads), list(map(RELATIONS.index, gold.relations)))
            for words, is_word, scores in self._arc_scores(states, bounds):
                rows = on_device(np.flatnonzero(is_word), scores.device)
                loss = loss + total(take(scores.flatten(0, 1), rows), (heads[words] - words[:, :1])[is_word])
        return loss

    def _states(self, vectors: Sequence[Tensor], bounds: np.ndarray) -> Tensor:
        """(N, H) for the documents' words, end to end."""
        words = joined(vectors).detach().float()
        words = self.projection(layer_norm(words, words.shape[1:]))
        return words + self.context.encode_packed(words, np.diff(bounds))

    def _arc_scores(self, states: Tensor, bounds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, Tensor]]:
        """For each batch of runs: their (B, L) words, which of those are not padding, and (B, L, L) scores.

        Row i scores each word as the head of word i, and the diagonal scores i as a root.
        """
        dependents, heads, lengths = self.as_dependent(states), self.as_head(states), np.diff(bounds)
        for runs in pack(lengths.tolist(), PADDED_WORDS, least_share=0.5):
            places = np.arange(lengths[runs[0]])
            is_word = places < lengths[runs, None]
            words = bounds[runs, None] + places * is_word
            index = on_device(words, states.device)
            distances = on_device((places - places[:, None]).clip(-FURTHEST, FURTHEST), states.device)
            own = take(dependents, index)
            scores = torch.bmm(own[..., 1:], take(heads, index).mT) + torch.diag_embed(own[..., 0])
            scores = scores + self.by_distance(distances + FURTHEST)[..., 0]
            is_padding = on_device(~is_word[:, None, :], states.device)
            yield words, is_word, scores.masked_fill(is_padding, -torch.inf)

    def _relation_scores(self, states: Tensor, heads: np.ndarray) -> Tensor:
        """(N, relations), for the arcs from these (N,) heads."""
        return self.labeller(torch.cat([states, take(states, on_device(heads, states.device))], dim=1))


SyntaxHead.register("biaffine")(SyntaxHead)


def _run_bounds(documents: Sequence[Document]) -> np.ndarray:
    """The first word of each sentence, or part of a long one, over all the documents. Then the number of words."""
    lengths = []
    for length in (len(words) for document in documents for words in document.sentences if words):
        runs = [(0, length)] if length <= LONGEST_RUN else segment([0, length], range(length + 1), LONGEST_RUN)
        lengths += [stop - start for start, stop in runs]
    return np.cumsum([0, *lengths])

"""s_a(i, j) = w_a · FFNN_a([g_i, g_j, g_i ∘ g_j, φ(i, j)]): Lee eq. 4, GNNCR eq. 1."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_ext.modules.layers import Dropout, SplitFeedForward
from coref_ext.modules.mentions import PackedMentions
from coref_ext.modules.pair_features import PairFeature
from coref_ext.modules.tensors import chunks, joined, summed_rows, take


class AntecedentScorer(nn.Module, Registrable):
    """FFNN_a, with the layers `hidden_dims`. Each of `features` is embedded in `feature_dim` numbers."""

    default_implementation = "feedforward"

    def __init__(
        self,
        span_dim: int,
        hidden_dims: list[int],
        features: list[PairFeature] | None = None,
        feature_dim: int = 20,
        dropout: float = 0.2,
    ) -> None:
        super().__init__()
        self.features = features or []
        self.embeddings = nn.ModuleList(nn.Embedding(feature.size, feature_dim) for feature in self.features)
        inputs = {"span": span_dim, "antecedent": span_dim, "product": span_dim}
        inputs |= {f"feature_{number}": feature_dim for number in range(len(self.features))}
        self.feedforward = SplitFeedForward(inputs, hidden_dims, dropout)
        self.dropout = Dropout(dropout)

    def forward(self, mentions: PackedMentions, vectors: Tensor, spans: Tensor, antecedents: Tensor) -> Tensor:
        """s_a(i, j): (N, K).

        Args:
            mentions: the M kept spans, from which the features φ come.
            vectors: (M, G) their current vectors, which refinement changes.
            spans: (N,) each i, as an index.
            antecedents: (N, K) the j of each.
        """
        blocks = self.feedforward.blocks
        table, table_rows = self._first_layer_table(mentions, vectors, spans, antecedents)
        scores = []
        for rows in chunks(len(spans), antecedents.size(1) * vectors.size(1), vectors.device):
            products = take(vectors, antecedents[rows]).mul_(take(vectors, spans[rows])[:, None])
            first_layer = blocks["product"](products)  # (rows, K, H)
            first_layer += summed_rows(table, table_rows[rows])
            scores.append(self.feedforward(first_layer))
        return joined(scores)

    def _first_layer_table(
        self, mentions: PackedMentions, vectors: Tensor, spans: Tensor, antecedents: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The first layer's term for each g_i, g_j and feature value (R, H), and each pair's rows (N, K, 2 + F)."""
        blocks = self.feedforward.blocks
        tables = [blocks["span"](vectors), blocks["antecedent"](vectors)]
        rows = [spans[:, None].expand_as(antecedents), antecedents + len(vectors)]
        for number, (feature, embedding) in enumerate(zip(self.features, self.embeddings, strict=True)):
            rows.append(feature(mentions, spans, antecedents) + sum(map(len, tables)))
            tables.append(blocks[f"feature_{number}"](self.dropout(embedding.weight)))
        return torch.cat(tables).float(), torch.stack(rows, dim=2)


AntecedentScorer.register("feedforward")(AntecedentScorer)

"""s_a(i, j) = w_a · FFNN_a([g_i, g_j, g_i ∘ g_j, φ(i, j)]): Lee eq. 4, GNNCR eq. 1."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from coref_ext.modules.layers import Dropout, SplitFeedForward
from coref_ext.modules.mentions import PackedMentions
from coref_ext.modules.pair_features import PairFeature
from coref_ext.modules.tensors import chunks, take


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
        span_table, antecedent_table = blocks["span"](vectors), blocks["antecedent"](vectors)  # (M, H)
        feature_table, feature_rows = self._feature_rows(mentions, spans, antecedents)
        scores = []
        for rows in chunks(len(spans), antecedents.size(1) * vectors.size(1), vectors.device):
            products = take(vectors, antecedents[rows]).mul_(take(vectors, spans[rows])[:, None])
            first_layer = blocks["product"](products)  # (rows, K, H)
            first_layer += take(span_table, spans[rows])[:, None]
            first_layer += take(antecedent_table, antecedents[rows])
            if self.features:
                one_hot = feature_table.new_zeros(*first_layer.shape[:2], len(feature_table))
                first_layer += one_hot.scatter_(2, feature_rows[rows], 1.0) @ feature_table
            scores.append(self.feedforward(first_layer))
        return torch.cat(scores)

    def _feature_rows(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> tuple[Tensor, Tensor]:
        """The first layer's term for every value of every feature (values, H), and each pair's rows of it (N, K, F)."""
        tables = [self.feedforward.bias.new_zeros(0, self.feedforward.width)]
        rows = [antecedents.new_zeros(*antecedents.shape, 0)]
        for number, (feature, embedding) in enumerate(zip(self.features, self.embeddings, strict=True)):
            rows.append(feature(mentions, spans, antecedents)[..., None] + sum(map(len, tables)))
            tables.append(self.feedforward.blocks[f"feature_{number}"](self.dropout(embedding.weight)).float())
        return torch.cat(tables), torch.cat(rows, dim=2)


AntecedentScorer.register("feedforward")(AntecedentScorer)

"""From word vectors to kept spans: span vectors, s_m (Lee eq. 3), and the first stage of pruning."""

from typing import Literal, NamedTuple

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.decoding.spans import best_uncrossed
from coref_ext.document import Document
from coref_ext.modules.dropout import Dropout
from coref_ext.modules.feedforward import Prior, SplitFeedForward
from coref_ext.modules.mentions import Mentions
from coref_ext.modules.tensors import chunks, full_precision, take
from coref_ext.modules.word_encoder import WordVectors


class ScoredSpans(NamedTuple):
    """Every span that was considered, kept or not."""

    spans: np.ndarray  # (N, 2)
    scores: Tensor  # (N,)


def enumerate_spans(document: Document, max_width: int) -> np.ndarray:
    """Every span of up to `max_width` words inside one sentence, sorted: (N, 2)."""
    bounds = np.array(document.sentence_bounds)
    words_left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(bounds[-1])  # (T,) in each word's sentence
    first, extra = np.nonzero(np.arange(max_width) < words_left[:, None])
    return np.stack([first, first + extra], axis=1)


class MentionDetector(nn.Module, Registrable):
    """Scores every span from g = [first word, last word, attended head, width], and keeps the best."""

    default_implementation = "span_ranking"

    def __init__(
        self,
        context_dim: int,
        head_dim: int,
        hidden_dims: list[int],
        max_width: int = 30,
        spans_per_word: float = 0.4,
        min_spans: int = 0,
        allow_crossing: bool = False,
        head_attention_from: Literal["context", "head"] = "context",
        width_dim: int = 20,
        width_prior: bool = False,
        projection_dim: int | None = None,
        dropout: float = 0.2,
    ) -> None:
        super().__init__()
        if max_width < 1 or spans_per_word <= 0:
            raise ConfigurationError("max_width and spans_per_word must be above 0")
        self.max_width = max_width
        self.spans_per_word = spans_per_word
        self.min_spans = min_spans
        self.allow_crossing = allow_crossing
        self.head_attention_from = head_attention_from
        self.head_attention = nn.Linear({"context": context_dim, "head": head_dim}[head_attention_from], 1, bias=False)
        self.width_embedding = nn.Embedding(max_width, width_dim)
        self.width_prior = Prior(max_width, width_dim) if width_prior else None
        self._parts = {"first": context_dim, "last": context_dim, "head": head_dim, "width": width_dim}
        self.feedforward = SplitFeedForward(self._parts, hidden_dims, dropout)
        nn.init.constant_(self.feedforward.output.bias, -3.0)  # few spans are mentions
        span_dim = sum(self._parts.values())
        self.projection = nn.Linear(span_dim, projection_dim) if projection_dim else None
        self._output_dim = projection_dim or span_dim
        self.dropout = Dropout(dropout)

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, document: Document, words: WordVectors) -> tuple[Mentions, ScoredSpans]:
        with full_precision(words.context):
            head_logits = self.head_attention(getattr(words, self.head_attention_from)).squeeze(-1)  # (T,)
        widths = self.dropout(self.width_embedding.weight)  # (W, width_dim)
        if document.mentions is None:
            spans = enumerate_spans(document, self.max_width)
            considered = ScoredSpans(spans, self._score_all(spans, words, head_logits, widths))
            kept = self._prune(considered, len(document.words))
            spans, scores = spans[kept], take(considered.scores, torch.as_tensor(kept, device=widths.device))
            parts = self._span_parts(spans, words, head_logits, widths)
        else:
            spans = np.array(sorted(set(document.mentions)), dtype=np.int64).reshape(-1, 2)
            parts = self._span_parts(spans, words, head_logits, widths)
            first_layer = torch.stack([self.feedforward.blocks[name](part) for name, part in parts.items()]).sum(dim=0)
            scores = self._score(first_layer, self._width_index(spans, widths.device))
            considered = ScoredSpans(spans, scores)
        vectors = torch.cat(list(parts.values()), dim=1)
        if self.projection is not None:
            vectors = self.projection(vectors).float()
        return Mentions(document, spans, np.arange(len(spans)), vectors, scores), considered

    def _width_index(self, spans: np.ndarray, device: torch.device) -> Tensor:
        """Given mentions may be wider than any that we enumerate."""
        return torch.as_tensor(np.minimum(spans[:, 1] - spans[:, 0], self.max_width - 1), device=device)

    def _score(self, first_layer: Tensor, width: Tensor) -> Tensor:
        scores = self.feedforward(first_layer)
        return scores if self.width_prior is None else scores + self.width_prior(width)

    def _score_all(self, spans: np.ndarray, words: WordVectors, head_logits: Tensor, widths: Tensor) -> Tensor:
        """s_m for all (N, 2) spans, without building their vectors: the head is averaged after the first layer."""
        blocks, device, length = self.feedforward.blocks, widths.device, len(head_logits)
        first_table, last_table = blocks["first"](words.context), blocks["last"](words.context)  # (T, H)
        head_table, width_table = blocks["head"](words.head), blocks["width"](widths)
        first, last = torch.as_tensor(spans, device=device).unbind(dim=1)
        span_start = np.searchsorted(spans[:, 0], np.arange(length + 1))
        steps = torch.arange(self.max_width, device=device)
        beyond = steps[None, :] > steps[:, None]  # (W widths, W words)

        scores = []
        for rows in chunks(length, self.max_width * self.feedforward.width, device):
            band = (torch.arange(rows.start, rows.stop, device=device)[:, None] + steps).clamp_(max=length - 1)
            attention = take(head_logits, band)[:, None, :].masked_fill(beyond, -torch.inf).softmax(dim=2)
            heads = torch.bmm(attention, take(head_table, band))  # (starts, W, H)
            these = slice(span_start[rows.start], span_start[rows.stop])
            width = last[these] - first[these]
            first_layer = take(heads.flatten(0, 1), (first[these] - rows.start) * self.max_width + width)
            first_layer = first_layer + take(first_table, first[these])
            first_layer += take(last_table, last[these])
            first_layer += take(width_table, width)
            scores.append(self._score(first_layer, width))
        return torch.cat(scores)

    def _prune(self, considered: ScoredSpans, length: int) -> np.ndarray:
        count = min(len(considered.spans), max(self.min_spans, int(self.spans_per_word * length)))
        by_score = considered.scores.argsort(descending=True, stable=True).numpy(force=True)
        if self.allow_crossing or count == 0:
            return np.sort(by_score[:count])
        first, last = np.ascontiguousarray(considered.spans.T)
        return best_uncrossed(first, last, by_score, count)

    def _span_parts(
        self, spans: np.ndarray, words: WordVectors, head_logits: Tensor, widths: Tensor
    ) -> dict[str, Tensor]:
        """The parts of g for (M, 2) spans. Attention runs over one flat list of their words, whatever their widths."""
        device = widths.device
        sizes = spans[:, 1] - spans[:, 0] + 1
        owners = np.repeat(np.arange(len(spans)), sizes)
        positions = np.arange(len(owners)) + (spans[:, 0] - (np.cumsum(sizes) - sizes))[owners]
        owner, word = torch.as_tensor(np.stack([owners, positions]), device=device)

        logits = take(head_logits, word)
        peak = logits.new_zeros(len(spans)).scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
        weights = (logits - take(peak, owner)).exp()
        weights = weights / take(weights.new_zeros(len(spans)).index_add(0, owner, weights), owner)
        head = words.head.new_zeros(len(spans), words.head.size(1))
        first, last = torch.as_tensor(spans, device=device).unbind(dim=1)
        return {
            "first": take(words.context, first),
            "last": take(words.context, last),
            "head": head.index_add(0, owner, weights[:, None] * take(words.head, word)),
            "width": take(widths, self._width_index(spans, device)),
        }


MentionDetector.register("span_ranking")(MentionDetector)

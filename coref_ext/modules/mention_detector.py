"""From word vectors to kept spans: span vectors g_i, mention scores s_m, and the first stage of pruning."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from scipy.special import expit, logit, softmax
from torch import Tensor, nn

from coref_ext.decoding.spans import best_first, best_uncrossed
from coref_ext.document import Document
from coref_ext.entities.types import REFERRING, TypedSpans
from coref_ext.modules.layers import Dropout, Prior, SplitFeedForward
from coref_ext.modules.mentions import Mentions
from coref_ext.modules.tensors import (
    chunks,
    full_precision,
    joined,
    on_device,
    segment_softmax,
    summed_rows,
    take,
    weighted_sums,
)
from coref_ext.modules.word_encoder import WordVectors


class ScoredSpans(NamedTuple):
    """Every span of a document that was considered, kept or not: what the mention losses need."""

    spans: np.ndarray  # (N, 2) first and last words
    scores: Tensor  # (N,) s_m
    head_logits: Tensor | None = None  # (T,) head attention, before its softmax
    kinds: Tensor | None = None  # (N, 1 + C) logits: of being a mention where singletons count, and of C types
    type_names: Sequence[str] = ()


class _Tables(NamedTuple):
    """What span vectors are made from, for a batch's T words."""

    context: Tensor  # (T, context_dim)
    head: Tensor  # (T, head_dim)
    head_logits: Tensor  # (T,)
    widths: Tensor  # (W, width_dim)


def _enumerate_spans(document: Document, max_width: int) -> np.ndarray:
    """The given mentions, or else every span of up to `max_width` words inside one sentence, sorted: (N, 2)."""
    if document.mentions is not None:
        return np.array(sorted(set(document.mentions)), dtype=np.int64).reshape(-1, 2)
    bounds = np.array(document.sentence_bounds)
    words_left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(bounds[-1])  # (T,) in each word's sentence
    counts = np.minimum(words_left, max_width)
    first = np.repeat(np.arange(len(counts)), counts)
    return np.stack([first, first + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)], axis=1)


def _ends_and_heads(spans: np.ndarray, table: Tensor, head_logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The (N,) first and last words of (N, 2) spans, and each one's rows of a (T, D) table, averaged by attention.

    Attention runs over one flat list of the spans' words, whatever their widths.
    """
    first, last = on_device(spans, table.device).unbind(dim=1)
    sizes, total = last - first + 1, int(spans[:, 1].sum() - spans[:, 0].sum()) + len(spans)
    owner, offsets = torch.repeat_interleave(sizes, output_size=total), sizes.cumsum(dim=0) - sizes
    word = torch.arange(total, device=table.device) + take(first - offsets, owner)
    attention = segment_softmax(take(head_logits, word), owner, len(spans))
    return first, last, weighted_sums(table, word, attention, offsets)


def _most_attended(spans: np.ndarray, head_logits: np.ndarray) -> np.ndarray:
    """The word with the most attention in each of (M, 2) spans, counted from its first: (M,)."""
    first, last = spans[:, :1], spans[:, 1:]
    return head_logits[np.minimum(first + np.arange((last - first).max(initial=0) + 1), last)].argmax(axis=1)


class MentionDetector(nn.Module, Registrable):
    """s_m(i) = w_m · FFNN_m(g_i): Lee eq. 3, GNNCR eq. 1. The best spans are kept, `spans_per_word` · T of them.

    g_i = [first word, last word, head, width], where the head is the span's words averaged by attention.
    With `entity_types`, which neither paper has, FFNN_m also finds singletons and each span's type, and a kept span's
    vector takes in its expected type. The `mention_kinds` objective trains both.
    """

    default_implementation = "span_ranking"
    entity_types: Sequence[str] = ()  # for a subclass with a constructor of its own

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
        entity_types: list[str] | None = None,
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
        parts = {"first": context_dim, "last": context_dim, "head": head_dim, "width": width_dim}
        self.feedforward = SplitFeedForward(parts, hidden_dims, dropout)
        nn.init.constant_(self.feedforward.output.bias, -3.0)  # few spans are mentions
        span_dim = sum(parts.values())
        self.projection = nn.Linear(span_dim, projection_dim) if projection_dim else None
        self._output_dim = projection_dim or span_dim
        self.dropout = Dropout(dropout)
        self.entity_types = entity_types or []
        self.kinds = self.type_embedding = None
        if self.entity_types:
            self.kinds = nn.Linear(hidden_dims[-1], 1 + len(self.entity_types))
            nn.init.constant_(self.kinds.bias, -3.0)
            self.type_embedding = nn.Linear(len(self.entity_types), self._output_dim, bias=False)

    def get_output_dim(self) -> int:
        """G, the size of a span's vector."""
        return self._output_dim

    def forward(self, document: Document, words: WordVectors) -> tuple[Mentions, ScoredSpans]:
        """`detect` for one `document` and the vectors of its `words`."""
        return self.detect([document], [words])[0]

    def detect(
        self, documents: Sequence[Document], vectors: Sequence[WordVectors]
    ) -> list[tuple[Mentions, ScoredSpans]]:
        """Each document's kept spans, and all that were considered. The documents' words are packed end to end.

        Args:
            documents: one that has `mentions` keeps exactly those.
            vectors: for each document, (T, context_dim) and (T, head_dim).
        """
        words, lengths = WordVectors.join(vectors), [len(one.words) for one in documents]
        with full_precision(words.context):
            head_logits = self.head_attention(getattr(words, self.head_attention_from)).squeeze(-1)  # (T,)
        tables = _Tables(*words, head_logits, self.dropout(self.width_embedding.weight))

        # 1. Score all N spans (Lee eq. 3). Column 0 is s_m, and any others are `ScoredSpans.kinds`.
        own_spans = [_enumerate_spans(document, self.max_width) for document in documents]
        sizes = [len(own) for own in own_spans]
        spans = np.concatenate(list(map(np.add, own_spans, np.cumsum([0, *lengths[:-1]]))))  # (N, 2)
        scores = self._score_spans(spans, tables)
        by_document = scores[:, 0].split(sizes), head_logits.split(lengths), scores[:, 1:].split(sizes)
        considered = [ScoredSpans(*own, self.entity_types) for own in zip(own_spans, *by_document, strict=True)]

        # 2. Keep the best of each document: M in all.
        offsets = np.cumsum([0, *sizes[:-1]])
        own_scores, attention = np.split(scores.numpy(force=True), offsets[1:]), head_logits.numpy(force=True)
        own_kept = [self._prune(*own) for own in zip(documents, own_spans, own_scores, strict=True)]
        counts = [len(own) for own in own_kept]
        kept = np.concatenate(own_kept) + np.repeat(offsets, counts)  # (M,) among the N

        # 3. Build g_i for those alone.
        span_vectors = torch.cat(list(self._span_parts(spans[kept], tables).values()), dim=1)  # (M, G)
        if self.projection is not None:
            span_vectors = self.projection(span_vectors).float()
        kept_scores = take(scores, on_device(kept, scores.device))
        if self.type_embedding is not None:
            span_vectors = span_vectors + self.type_embedding(kept_scores[:, 2:].softmax(dim=1)).float()

        # 4. Hand each document its share.
        g, s_m = span_vectors.split(counts), kept_scores[:, 0].split(counts)
        heads = np.split(_most_attended(spans[kept], attention), np.cumsum(counts)[:-1])
        found = []
        for d, (document, own, rows) in enumerate(zip(documents, own_spans, own_kept, strict=True)):
            typed = self._typed(own, own_scores[d][:, 1:], rows) if self.entity_types and not self.training else None
            mentions = Mentions(document, own[rows], np.arange(len(rows)), g[d], s_m[d], {}, typed, heads[d])
            found.append((mentions, considered[d]))
        return found

    def _typed(self, spans: np.ndarray, kinds: np.ndarray, kept: np.ndarray) -> TypedSpans:
        """The types of the `kept` spans and of likely singletons, from the (N, 1 + C) logits of all spans."""
        is_wanted = kinds[:, 0] >= logit(REFERRING)
        is_wanted[kept] = True
        rows = np.flatnonzero(is_wanted)
        return TypedSpans(self.entity_types, spans[rows], expit(kinds[rows, 0]), softmax(kinds[rows, 1:], axis=1))

    def _width_index(self, first: Tensor, last: Tensor) -> Tensor:
        """Given mentions may be wider than any that we enumerate."""
        return (last - first).clamp_(max=self.max_width - 1)

    def _score(self, first_layer: Tensor, width: Tensor) -> Tensor:
        """(N, 1): s_m. With `entity_types`, (N, 2 + C): s_m, and then the logits of `ScoredSpans.kinds`."""
        hidden = self.feedforward.last_layer(first_layer)
        scores = self.feedforward.score(hidden)
        if self.width_prior is not None:
            scores = scores + self.width_prior(width)
        return scores[:, None] if self.kinds is None else torch.cat([scores[:, None], self.kinds(hidden).float()], 1)

    def _score_spans(self, spans: np.ndarray, tables: _Tables) -> Tensor:
        """`_score` for (N, 2) spans, without their vectors: FFNN_m's first layer is applied to each word just once."""
        context, head, head_logits, widths = tables
        blocks, length = self.feedforward.blocks, len(context)
        head_table = blocks["head"](head).float()  # (T, H)
        table = torch.cat([blocks["first"](context), blocks["last"](context), blocks["width"](widths)]).float()
        scores = []
        for rows in chunks(len(spans), self.feedforward.width, table.device):
            first, last, heads = _ends_and_heads(spans[rows], head_table, head_logits)
            width = self._width_index(first, last)
            first_layer = summed_rows(table, torch.stack([first, length + last, 2 * length + width], dim=1))
            scores.append(self._score(first_layer.add_(heads), width))
        return joined(scores)

    def _prune(self, document: Document, spans: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The indices, ascending, of those to keep among a document's (N, 2) spans, by column 0 of their `scores`."""
        if document.mentions is not None:
            return np.arange(len(spans))
        count = min(len(spans), max(self.min_spans, int(self.spans_per_word * len(document.words))))
        by_score = best_first(scores[:, 0])
        if self.allow_crossing or count == 0:
            return np.sort(by_score[:count])
        first, last = np.ascontiguousarray(spans.T)
        return best_uncrossed(first, last, by_score, count)

    def _span_parts(self, spans: np.ndarray, tables: _Tables) -> dict[str, Tensor]:
        """The parts of g for (M, 2) spans."""
        first, last, heads = _ends_and_heads(spans, tables.head, tables.head_logits)
        return {
            "first": take(tables.context, first),
            "last": take(tables.context, last),
            "head": heads,
            "width": take(tables.widths, self._width_index(first, last)),
        }


MentionDetector.register("span_ranking")(MentionDetector)

"""From word vectors to kept spans: span vectors, s_m (Lee eq. 3), and the first stage of pruning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from scipy.special import expit, logit, softmax
from torch import Tensor, nn

from coref_ext.decoding.spans import best_uncrossed
from coref_ext.document import Document, Span
from coref_ext.entities.types import REFERRING, TypedSpans
from coref_ext.modules.layers import Dropout, Prior, SplitFeedForward
from coref_ext.modules.mentions import Mentions
from coref_ext.modules.tensors import chunks, full_precision, segment_softmax, take, weighted_sums
from coref_ext.modules.word_encoder import WordVectors


class _SpansAndScores(NamedTuple):
    spans: np.ndarray  # (N, 2)
    scores: Tensor  # (N,)


class ScoredSpans(_SpansAndScores):
    """Every span that was considered, kept or not. It unpacks as (spans, scores)."""

    head_logits: Tensor | None = None  # (T,)
    kinds: Tensor | None = None  # (N, 1 + C) logits: of being a mention where singletons count, and of each type
    type_names: Sequence[str] = ()


def enumerate_spans(document: Document, max_width: int) -> np.ndarray:
    """Every span of up to `max_width` words inside one sentence, sorted: (N, 2)."""
    bounds = np.array(document.sentence_bounds)
    words_left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(bounds[-1])  # (T,) in each word's sentence
    first, extra = np.nonzero(np.arange(max_width) < words_left[:, None])
    return np.stack([first, first + extra], axis=1)


def _spans(given: Sequence[Span]) -> np.ndarray:
    return np.array(sorted(set(given)), dtype=np.int64).reshape(-1, 2)


def _most_attended(spans: np.ndarray, head_logits: np.ndarray) -> np.ndarray:
    """The word with the most attention in each of (M, 2) spans, counted from its first: (M,)."""
    first, last = spans[:, :1], spans[:, 1:]
    return head_logits[np.minimum(first + np.arange((last - first).max(initial=0) + 1), last)].argmax(axis=1)


class MentionDetector(nn.Module, Registrable):
    """Scores every span from g = [first word, last word, attended head, width], and keeps the best.

    With `entity_types`, FFNN_m also gives each span's type and finds singletons, and a kept span's vector takes in its
    expected type. The `mention_kinds` objective trains both.
    """

    default_implementation = "span_ranking"
    takes_batches = True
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
        self._parts = {"first": context_dim, "last": context_dim, "head": head_dim, "width": width_dim}
        self.feedforward = SplitFeedForward(self._parts, hidden_dims, dropout)
        nn.init.constant_(self.feedforward.output.bias, -3.0)  # few spans are mentions
        span_dim = sum(self._parts.values())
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
        return self._output_dim

    def forward(self, document: Document, words: WordVectors) -> tuple[Mentions, ScoredSpans]:
        return self.detect([document], [words])[0]

    def detect(
        self, documents: Sequence[Document], vectors: Sequence[WordVectors]
    ) -> list[tuple[Mentions, ScoredSpans]]:
        """Each document's kept spans, and all that were considered. The documents' words are packed end to end."""
        words = WordVectors(*map(torch.cat, zip(*vectors, strict=True)))
        starts = np.cumsum([0, *(len(document.words) for document in documents[:-1])])
        with full_precision(words.context):
            head_logits = self.head_attention(getattr(words, self.head_attention_from)).squeeze(-1)  # (T,)
        widths = self.dropout(self.width_embedding.weight)  # (W, width_dim)

        def packed(spans: Sequence[np.ndarray]) -> np.ndarray:
            return np.concatenate([own + start for own, start in zip(spans, starts, strict=True)])

        # A document has either every span or its given mentions, and an empty list of the other kind.
        every = [_spans([]) if one.mentions is not None else enumerate_spans(one, self.max_width) for one in documents]
        given = [_spans(one.mentions or []) for one in documents]
        scores = self._score_all(packed(every), words, head_logits, widths)
        if any(map(len, given)):
            scores = torch.cat([scores, self._score_given(packed(given), words, head_logits, widths)])
        lists = every + given
        sizes = [len(spans) for spans in lists]
        tables, offsets, on_host = scores[:, 0].split(sizes), np.cumsum([0, *sizes]), scores.numpy(force=True)
        kinds, logits = scores[:, 1:].split(sizes), head_logits.split([len(one.words) for one in documents])

        considered, kept, places, typed = [], [], [], []
        for number, document in enumerate(documents):
            table = number if document.mentions is None else len(documents) + number
            spans, own = lists[table], on_host[offsets[table] : offsets[table + 1]]
            chosen = self._prune(spans, own[:, 0], len(document.words)) if table == number else np.arange(len(spans))
            scored = ScoredSpans(spans, tables[table])
            scored.head_logits, scored.kinds, scored.type_names = logits[number], kinds[table], self.entity_types
            considered.append(scored)
            typed.append(self._typed(spans, own[:, 1:], chosen) if self.entity_types and not self.training else None)
            kept.append(spans[chosen])
            places.append(offsets[table] + chosen)

        span_vectors = torch.cat(list(self._span_parts(packed(kept), words, head_logits, widths).values()), dim=1)
        if self.projection is not None:
            span_vectors = self.projection(span_vectors).float()
        kept_scores = take(scores, torch.as_tensor(np.concatenate(places), device=scores.device))
        if self.type_embedding is not None:
            span_vectors = span_vectors + self.type_embedding(kept_scores[:, 2:].softmax(dim=1)).float()
        counts = [len(spans) for spans in kept]
        heads = np.split(_most_attended(packed(kept), head_logits.numpy(force=True)), np.cumsum(counts[:-1], dtype=int))
        own_parts = span_vectors.split(counts), kept_scores[:, 0].split(counts)
        found = zip(documents, kept, map(np.arange, counts), *own_parts, strict=True)
        mentions = (
            replace(Mentions(*fields), typed=types, heads=own_heads)
            for fields, types, own_heads in zip(found, typed, heads, strict=True)
        )
        return list(zip(mentions, considered, strict=True))

    def _typed(self, spans: np.ndarray, kinds: np.ndarray, kept: np.ndarray) -> TypedSpans:
        """From the (N, 1 + C) logits of all spans."""
        rows = np.union1d(kept, np.flatnonzero(kinds[:, 0] >= logit(REFERRING)))
        return TypedSpans(self.entity_types, spans[rows], expit(kinds[rows, 0]), softmax(kinds[rows, 1:], axis=1))

    def _width_index(self, spans: np.ndarray, device: torch.device) -> Tensor:
        """Given mentions may be wider than any that we enumerate."""
        return torch.as_tensor(np.minimum(spans[:, 1] - spans[:, 0], self.max_width - 1), device=device)

    def _score(self, first_layer: Tensor, width: Tensor) -> Tensor:
        """(N, 1): s_m. With `entity_types`, (N, 2 + C): s_m, and then the logits of `ScoredSpans.kinds`."""
        hidden = self.feedforward.last_layer(first_layer)
        scores = self.feedforward.score(hidden)
        if self.width_prior is not None:
            scores = scores + self.width_prior(width)
        return scores[:, None] if self.kinds is None else torch.cat([scores[:, None], self.kinds(hidden).float()], 1)

    def _score_given(self, spans: np.ndarray, words: WordVectors, head_logits: Tensor, widths: Tensor) -> Tensor:
        parts = self._span_parts(spans, words, head_logits, widths)
        first_layer = torch.stack([self.feedforward.blocks[name](part) for name, part in parts.items()]).sum(dim=0)
        return self._score(first_layer, self._width_index(spans, widths.device))

    def _score_all(self, spans: np.ndarray, words: WordVectors, head_logits: Tensor, widths: Tensor) -> Tensor:
        """`_score` for sorted (N, 2) spans, without their vectors: the head is averaged after the first layer."""
        if not len(spans):
            return head_logits.new_zeros(0, 2 + len(self.entity_types) if self.entity_types else 1)
        blocks, device, length = self.feedforward.blocks, widths.device, len(head_logits)
        first_table, last_table = blocks["first"](words.context), blocks["last"](words.context)  # (T, H)
        head_table, width_table = blocks["head"](words.head), blocks["width"](widths)
        first, last = torch.as_tensor(spans, device=device).unbind(dim=1)
        span_start = np.searchsorted(spans[:, 0], np.arange(length + 1))
        widest = int((spans[:, 1] - spans[:, 0]).max()) + 1
        steps = torch.arange(widest, device=device)
        beyond = steps[None, :] > steps[:, None]  # (W widths, W words)

        scores = []
        for rows in chunks(length, widest * self.feedforward.width, device):
            band = (torch.arange(rows.start, rows.stop, device=device)[:, None] + steps).clamp_(max=length - 1)
            attention = take(head_logits, band)[:, None, :].masked_fill(beyond, -torch.inf).softmax(dim=2)
            heads = torch.bmm(attention, take(head_table, band))  # (starts, W, H)
            these = slice(span_start[rows.start], span_start[rows.stop])
            width = last[these] - first[these]
            first_layer = take(heads.flatten(0, 1), (first[these] - rows.start) * widest + width)
            first_layer += take(first_table, first[these])
            first_layer += take(last_table, last[these])
            first_layer += take(width_table, width)
            scores.append(self._score(first_layer, width))
        return torch.cat(scores)

    def _prune(self, spans: np.ndarray, scores: np.ndarray, length: int) -> np.ndarray:
        """The indices, ascending, of the spans to keep from a document of `length` words."""
        count = min(len(spans), max(self.min_spans, int(self.spans_per_word * length)))
        by_score = np.argsort(-scores, kind="stable")
        if self.allow_crossing or count == 0:
            return np.sort(by_score[:count])
        first, last = np.ascontiguousarray(spans.T)
        return best_uncrossed(first, last, by_score, count)

    def _span_parts(
        self, spans: np.ndarray, words: WordVectors, head_logits: Tensor, widths: Tensor
    ) -> dict[str, Tensor]:
        """The parts of g for (M, 2) spans. Attention runs over one flat list of their words, whatever their widths."""
        device = widths.device
        sizes = spans[:, 1] - spans[:, 0] + 1
        owners = np.repeat(np.arange(len(spans)), sizes)
        offsets = np.cumsum(sizes) - sizes
        positions = np.arange(len(owners)) + (spans[:, 0] - offsets)[owners]
        owner, word = torch.as_tensor(np.stack([owners, positions]), device=device)
        attention = segment_softmax(take(head_logits, word), owner, len(spans))
        first, last = torch.as_tensor(spans, device=device).unbind(dim=1)
        return {
            "first": take(words.context, first),
            "last": take(words.context, last),
            "head": weighted_sums(words.head, word, attention, torch.as_tensor(offsets, device=device)),
            "width": take(widths, self._width_index(spans, device)),
        }


MentionDetector.register("span_ranking")(MentionDetector)

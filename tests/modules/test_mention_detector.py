from dataclasses import replace

import pytest
import torch

from coref_ext.document import Document, Span
from coref_ext.modules.mention_detector import MentionDetector
from coref_ext.modules.word_encoder import WordVectors
from tests.support import assert_same_values_and_gradients, plain_ffnn, randomise

DOCUMENT = Document([list("abcdef"), ["g"], list("hij")])


def make(**options):
    detector = randomise(MentionDetector(5, 3, [7, 4], max_width=4, width_dim=2, **options), 0.7).eval()
    return detector, WordVectors(torch.randn(10, 5, requires_grad=True), torch.randn(10, 3, requires_grad=True))


def plain(detector, words, first, last):
    """(g, s_m) of one span."""
    attention = detector.head_attention(getattr(words, detector.head_attention_from)[first : last + 1]).softmax(0)
    width = min(last - first, 3)
    head = (attention * words.head[first : last + 1]).sum(0)
    vector = torch.cat([words.context[first], words.context[last], head, detector.width_embedding.weight[width]])
    score = plain_ffnn(detector.feedforward, vector)
    if detector.width_prior:
        score = score + detector.width_prior.embedding[width] @ detector.width_prior.weight
    return (detector.projection(vector) if detector.projection else vector), score


@pytest.mark.parametrize("options", [{}, {"head_attention_from": "head", "width_prior": True, "projection_dim": 6}])
def test_scores_and_vectors_equal_the_equations(options, chunking):
    detector, words = make(**options)
    mentions, considered = detector(DOCUMENT, words)
    spans = [
        [i, j]
        for start, stop in [(0, 6), (6, 7), (7, 10)]
        for i in range(start, stop)
        for j in range(i, min(stop, i + 4))
    ]
    assert considered.spans.tolist() == spans
    leaves = [*words, *detector.parameters()]
    scores = torch.stack([plain(detector, words, *span)[1] for span in spans])
    assert_same_values_and_gradients(considered.scores, scores, leaves)
    vectors, scores = map(torch.stack, zip(*(plain(detector, words, *span) for span in mentions.spans), strict=True))
    assert_same_values_and_gradients(mentions.vectors, vectors, leaves)
    assert_same_values_and_gradients(mentions.scores, scores, leaves)


@pytest.mark.parametrize(("options", "count"), [({}, 4), ({"spans_per_word": 0.29}, 2), ({"min_spans": 7}, 7)])
def test_the_best_spans_are_kept_in_order(options, count):
    detector, words = make(allow_crossing=True, **options)
    mentions, considered = detector(DOCUMENT, words)
    assert mentions.spans.tolist() == sorted(considered.spans[considered.scores.topk(count).indices].tolist())


def test_kept_spans_do_not_cross():
    detector, words = make(min_spans=100)
    spans = detector(DOCUMENT, words)[0].spans.tolist()
    assert len(spans) > 10
    assert not any(a < c <= b < d for a, b in spans for c, d in spans)


def test_given_mentions_may_be_wide_and_cross_sentences():
    detector, words = make(width_prior=True)
    mentions, _ = detector(replace(DOCUMENT, mentions=[Span(9, 9), Span(1, 8), Span(9, 9)]), words)
    assert mentions.spans.tolist() == [[1, 8], [9, 9]]
    scores = torch.stack([plain(detector, words, *span)[1] for span in mentions.spans])
    assert_same_values_and_gradients(mentions.scores, scores, detector.parameters())

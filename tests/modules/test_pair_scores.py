"""Pruners, the antecedent scorer and the pair features, against their equations."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
import torch
from allennlp.data import Vocabulary

from coref_ext.document import Document
from coref_ext.modules import pair_features as features
from coref_ext.modules.antecedent_pruners import CoarseToFinePruner, DistancePruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.mentions import Mentions
from tests.support import assert_same_values_and_gradients, plain_ffnn, random_mentions, randomise, take_scores


def bucket(distance):
    return distance if distance < 5 else min(9, distance.bit_length() + 2)


def listed(candidates):
    return [row[scores.isfinite()].tolist() for row, scores in zip(*candidates, strict=True)]


def test_distance_pruning_keeps_the_nearest():
    mentions = random_mentions()
    candidates = DistancePruner(3)(mentions)
    assert listed(candidates) == [[j for j in (i - 1, i - 2, i - 3) if j >= 0] for i in range(9)]
    plain = [mentions.scores[i] + mentions.scores[j] for i, row in enumerate(listed(candidates)) for j in row]
    assert_same_values_and_gradients(
        candidates.scores[candidates.scores.isfinite()], torch.stack(plain), [mentions.scores]
    )


@pytest.mark.parametrize("count", [3, 50])
def test_coarse_to_fine_keeps_the_best_by_the_coarse_score(count, chunking):
    mentions = random_mentions()
    pruner = randomise(CoarseToFinePruner(6, count, priors=[features.Distance()])).eval()
    g, s_m, prior = mentions.vectors, mentions.scores, pruner.priors[0]

    def plain(i, j):
        return s_m[i] + s_m[j] + g[i] @ pruner.bilinear.weight.T @ g[j] + prior.embedding[bucket(i - j)] @ prior.weight

    candidates = pruner(mentions)
    assert listed(candidates) == [sorted(range(i), key=lambda j: -plain(i, j))[:count] for i in range(9)]
    expected = torch.stack([plain(i, j) for i, row in enumerate(listed(candidates)) for j in row])
    real = candidates.scores.isfinite()
    for scores in (candidates.scores, pruner.score(mentions, mentions.indices, candidates.indices)):
        assert_same_values_and_gradients(scores[real], expected, [g, s_m, *pruner.parameters()])


def test_the_antecedent_score_equals_the_concatenation(chunking):
    mentions = random_mentions()
    scorer = randomise(AntecedentScorer(6, [7, 4], [features.Distance(), features.Speaker()], feature_dim=3)).eval()
    g, speakers = mentions.vectors, [mentions.document.speakers[first] for first, _ in mentions.spans]

    def plain(i, j):
        phi = scorer.embeddings[0].weight[bucket(i - j)], scorer.embeddings[1].weight[1 + (speakers[i] == speakers[j])]
        return plain_ffnn(scorer.feedforward, g[i], g[j], g[i] * g[j], *phi)

    spans, antecedents = [3, 8, 6, 2], [[0, 2], [0, 7], [5, 1], [1, 0]]
    expected = torch.stack([torch.stack([plain(i, j) for j in row]) for i, row in zip(spans, antecedents, strict=True)])
    fast = scorer(mentions, g, torch.tensor(spans), torch.tensor(antecedents))
    assert_same_values_and_gradients(fast, expected, [g, *scorer.parameters()])


def values(feature, document, spans):
    """The feature for the last span against each of the others."""
    count = len(spans)
    mentions = Mentions(document, np.array(spans), np.arange(count), torch.zeros(count, 1), torch.zeros(count))
    return feature(mentions, mentions.indices[-1:], mentions.indices[None, :-1])[0].tolist()


def test_distance_buckets():
    assert values(features.Distance(), Document([]), [(0, 0)] * 200) == [bucket(199 - j) for j in range(199)]


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        (features.SameText(), [2, 1, 0, 1]),
        (features.SameLastWord(), [2, 2, 0, 1]),
        (features.Overlap(), [0, 0, 0, 1]),
        (features.SentenceDistance(), [1, 1, 1, 0]),
        (features.Speaker(), [1, 1, 0, 2]),
    ],
)
def test_features_of_words(feature, expected):
    sentences = [["The", "dog", "ate", "it"], ["in", "the", "dog", "'s", "bed"]]
    document = Document(sentences, speakers=["a", "a", "a", None, *"bbbbb"])
    assert values(feature, document, [(0, 1), (1, 1), (3, 3), (4, 8), (5, 7)]) == expected


def test_speech_roles_tell_each_pair_of_roles_and_speakers_apart():
    def value(first, second, speakers):
        return values(features.SpeechRoles(), Document([[first, second]], speakers=speakers), [(0, 0), (1, 1)])[0]

    roles, speakers = ("I", "we", "you"), (None, ["a", "a"], ["a", "b"])
    assert sorted(value(*case) for case in product(roles, roles, speakers)) == list(range(1, features.SpeechRoles.size))
    assert value("My", "yourself", ["a", "b"]) == value("I", "you", ["a", "b"])
    assert value("I", "she", ["a", "a"]) == value("US", "we", ["a", "a"]) == 0


@pytest.mark.parametrize("kind", [DistancePruner, partial(CoarseToFinePruner, 6, dropout=0)])
def test_separate_speakers_rules_out_only_one_speakers_i_with_anothers_and_only_in_prediction(kind):
    document = Document([["I", "you", "me", "my", "I"]], speakers=["a", "a", "a", "b", None])
    mentions = replace(random_mentions(5), document=document, spans=np.arange(5).repeat(2).reshape(5, 2))
    pruner = kind(max_antecedents=4, separate_speakers=True)
    for training, expected in [(True, set()), (False, {(3, 0), (3, 2)})]:
        scores = take_scores(*pruner.train(training)(mentions))
        assert {pair for pair, score in scores.items() if score < -50} == expected


def test_a_missing_or_unseen_genre_is_unknown():
    genre = features.Genre(Vocabulary({"genres": {"news": 1}}))
    news, missing, unseen = (values(genre, Document([], genre=name), [(0, 0)] * 2) for name in ("news", None, "poem"))
    assert missing == unseen != news


def test_features_share_a_description_only_if_their_class_and_settings_are_the_same():
    spans = np.array([[0, 0], [1, 1]])
    mentions = Mentions(Document([["she", "she"]]), spans, np.arange(2), torch.zeros(2, 1), torch.zeros(2))
    kinds = [features.SameText(), features.SameText(any_language=True), features.SameLastWord(), features.SameText()]
    assert [feature(mentions, torch.tensor([1]), torch.tensor([[0]])).item() for feature in kinds] == [0, 2, 0, 0]
    assert len(mentions.traits) == 3

"""The sibling scorers and the losses, against their equations."""

import numpy as np
import pytest
import torch

from coref_ext.document import Document, Span
from coref_ext.modules.antecedent_pruners import CoarseToFinePruner
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.sibling_scorers import FeedForwardSiblings, SumOfArcs
from coref_ext.objectives.antecedents import antecedent_loss
from coref_ext.objectives.mentions import GoldMentions
from coref_ext.objectives.objective import Scores
from coref_ext.objectives.siblings import sibling_loss
from tests.support import assert_same_values_and_gradients, plain_ffnn, random_mentions, randomise, take_scores

ENTITIES = np.array([0, -1, 0, 1, 0, -1, 1, 0, 2])
ZERO = torch.zeros(())


@pytest.fixture
def graph():
    mentions, pruner = random_mentions(), CoarseToFinePruner(6, 4).eval()

    def score_any(spans, earlier):
        return pruner.score(mentions, spans, earlier[:, None])[:, 0]

    return AntecedentGraph(mentions, mentions.vectors, *pruner(mentions), score_any)


def marginal(choices):
    """-log P(gold) over (score, is gold) choices and the dummy."""
    gold = [score for score, is_gold in choices if is_gold] or [ZERO]
    return -torch.log(sum(score.exp() for score in gold) / (1 + sum(score.exp() for score, _ in choices)))


def corefer(i, j):
    return ENTITIES[i] == ENTITIES[j] >= 0


def test_the_marginal_likelihood(graph):
    s = take_scores(graph.antecedents, graph.scores)
    plain = [marginal([(score, corefer(i, j)) for (span, j), score in s.items() if span == i]) for i in range(9)]
    assert_same_values_and_gradients(antecedent_loss(graph, ENTITIES), torch.stack(plain), [graph.vectors])


@pytest.mark.parametrize("most", [None, 1])
@pytest.mark.parametrize("gamma", [0.8, 0.0, None])
def test_the_sibling_likelihood(graph, gamma, most, chunking):
    scorer = SumOfArcs() if gamma is None else randomise(FeedForwardSiblings(6, [7, 4], gamma)).eval()
    s, g = take_scores(graph.antecedents, graph.scores), graph.vectors

    def score(i, j, k):
        if gamma is None:
            return s[i, j] + (0 if k is None else s[k, j] + graph.score_any(torch.tensor([i]), torch.tensor([k]))[0])
        return gamma * s[i, j] + (1 - gamma) * (0 if k is None else plain_ffnn(scorer.feedforward, g[i], g[j], g[k]))

    def choices(i, j):
        siblings = sorted((k for k in range(j + 1, i) if (k, j) in s), key=lambda k: -s[k, j])[:most]
        gold = [k for k in siblings if corefer(i, k)] or [None]
        return [(score(i, j, k), corefer(i, j) and k in gold) for k in [None, *siblings]]

    plain = [marginal([choice for span, j in s if span == i for choice in choices(i, j)]) for i in range(9)]
    fast = sibling_loss(graph, ENTITIES, scorer, most)
    assert_same_values_and_gradients(fast, torch.stack(plain), [g, graph.mentions.scores, *scorer.parameters()])


def test_the_mention_loss():
    scores = torch.tensor([2.0, -1.0, 0.5], requires_grad=True)
    considered = ScoredSpans(np.array([[0, 0], [0, 1], [1, 1]]), scores)
    p = scores.sigmoid()
    plain = -((1 - p[0]) * p[1] * (1 - p[2])).log()
    document = Document([list("abcdefghij")], clusters=[[Span(5, 9), Span(0, 1)]])
    assert_same_values_and_gradients(GoldMentions()(Scores(None, None, [(document, considered)])), plain, [scores])

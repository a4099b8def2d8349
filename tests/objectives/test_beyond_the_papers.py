"""Our own pruner, sibling scorer and their objectives, against their definitions written plainly."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from torch.nn.functional import layer_norm

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding.arcs import Arcs
from coref_ext.decoding.trees import greedy_tree
from coref_ext.models.pair_scores import PairScores
from coref_ext.models.validation import ValidationScores
from coref_ext.modules.antecedent_pruners import CoarseSelectionPruner, DistancePruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.pair_features import Overlap
from coref_ext.modules.refiners import GraphRefiner
from coref_ext.modules.sibling_scorers import FeedForwardSiblings, ResidualSiblings
from coref_ext.objectives.antecedents import Antecedents, Selection
from coref_ext.objectives.objective import LabelledGraph, Scores
from coref_ext.objectives.siblings import TreeSiblings
from tests.support import (
    assert_same_values_and_gradients,
    build_model,
    plain_ffnn,
    random_mentions,
    randomise,
    take_scores,
)

ENTITIES = np.array([0, -1, 0, 1, 0, -1, 1, 0, 2])
COUNTED = np.arange(9) != 4
ZERO = torch.zeros(())


def scored_graph(mentions, pruner, scorer, refiner, average_passes=False):
    candidates = pruner(mentions)
    score = PairScores(mentions, candidates, pruner, scorer)
    vectors = refiner(mentions.vectors, candidates.indices, score) if refiner else mentions.vectors
    return score.graph(vectors, average_passes)


def corefer(i, j):
    return ENTITIES[i] == ENTITIES[j] >= 0


def loss_of(objective, graph, pruner, siblings=None):
    passages = [Passage(one.document) for one in graph.mentions.documents]
    return objective(Scores(pruner, siblings, graphs=[LabelledGraph(graph, passages, ENTITIES, COUNTED)]))


def log_sum(scores):
    return torch.stack(list(scores)).logsumexp(0)


def test_the_coarse_score_only_selects_and_learns_from_all_earlier_spans():
    mentions, pruner = random_mentions(), randomise(CoarseSelectionPruner(6, 3, selection_priors=[Overlap()])).eval()
    g, s_m, prior = layer_norm(mentions.vectors, [6]), mentions.scores, pruner.selection_priors[0]

    def coarse(i, j):
        overlap = int(mentions.spans[i, 0] <= mentions.spans[j, 1])
        return (
            s_m[i] + s_m[j] + g[i] @ pruner.bilinear.weight.T @ g[j] / 6**0.5 + prior.embedding[overlap] @ prior.weight
        )

    graph = scored_graph(mentions, pruner, None, None)
    best = [(i, j) for i in range(9) for j in sorted(range(i), key=lambda j: -coarse(i, j))[:3]]
    assert take_scores(graph.antecedents, graph.scores) == {(i, j): s_m[i] + s_m[j] for i, j in best}

    plain = sum(
        log_sum(coarse(i, j) for j in range(i)) - log_sum(coarse(i, j) for j in range(i) if corefer(i, j))
        for i in (2, 6, 7)  # those counted that have a gold antecedent
    )
    loss = loss_of(Selection(), graph, pruner)
    assert_same_values_and_gradients(loss, plain, pruner.parameters())
    assert torch.autograd.grad(loss, [mentions.vectors, s_m], allow_unused=True) == (None, None)


def test_the_residual_sibling_term_starts_at_zero_and_is_its_concatenation():
    graph, scorer = scored_graph(random_mentions(), DistancePruner(4), None, None), ResidualSiblings(6, [7]).eval()
    arcs = Arcs.among(graph.arrays[0], np.isfinite(graph.arrays[1]))
    ((arc, earlier),) = arcs.sibling_pairs()
    assert not scorer(graph, arcs, arc, earlier).any()
    randomise(scorer)
    s, g = take_scores(graph.antecedents, graph.scores), layer_norm(graph.vectors, [6])

    def likely(i, j):
        choices = log_sum([ZERO, *(score for (span, _), score in s.items() if span == i)])
        return torch.stack([(s[i, j] / 2).sigmoid(), (s[i, j] - choices).exp()])

    plain = [
        plain_ffnn(scorer.feedforward, g[i], g[j], g[k], g[i] * g[k], likely(i, j), likely(k, j), likely(i, k))
        for i, j, k in zip(arcs.child[arc], arcs.head[arc], arcs.child[earlier], strict=True)
    ]
    assert_same_values_and_gradients(scorer(graph, arcs, arc, earlier), torch.stack(plain), scorer.parameters())


@pytest.mark.parametrize("seed", range(4))
def test_tree_siblings_scores_a_head_by_the_whole_tree_with_that_one_change(seed):
    pruner, scorer = DistancePruner(5), randomise(FeedForwardSiblings(6, [7], gamma=0.5)).eval()
    graph = scored_graph(random_mentions(seed=seed), pruner, None, None)
    s, g, greedy = take_scores(graph.antecedents, graph.scores), graph.vectors, greedy_tree(*graph.arrays).tolist()

    def tree_score(span, head):
        heads, total = [*greedy[:span], head, *greedy[span + 1 :]], ZERO
        for j in range(9):
            children = [i for i in range(9) if heads[i] == j]
            total = total + sum(0.5 * s[i, j] for i in children)
            total = total + sum(0.5 * plain_ffnn(scorer.feedforward, g[i], g[j], g[k]) for k, i in pairwise(children))
        return total

    def loss(i):
        heads = [j for span, j in s if span == i]
        gold = [j for j in heads if corefer(i, j)] or [-1]
        return log_sum(tree_score(i, j) for j in [-1, *heads]) - log_sum(tree_score(i, j) for j in gold)

    plain = sum(map(loss, np.flatnonzero(COUNTED)))
    assert_same_values_and_gradients(
        loss_of(TreeSiblings(margin=None), graph, pruner, scorer), plain, scorer.parameters()
    )


def test_candidate_recall_counts_the_spans_that_had_a_gold_antecedent_to_keep():
    validation = ValidationScores()
    nearest_two = np.maximum(np.arange(9)[:, None] - [1, 2], 0)
    validation.add_candidates(ENTITIES, nearest_two)  # 2 and 4 keep one; 6 and 7 do not
    assert validation.report(True, torch.device("cpu"))["candidate_recall"] == 2 / 4


@pytest.mark.parametrize(
    ("kind", "message"), [("tree_siblings", "needs a sibling_scorer"), ("selection", "with a coarse score")]
)
def test_an_objective_without_its_part_is_refused(kind, message):
    with pytest.raises(ConfigurationError, match=f"objectives.mine .*{message}"):
        build_model("lee2017", objectives={"mine": {"type": kind}})


def test_averaged_passes_are_each_trained_and_decoded_as_their_mean():
    mentions, pruner, scorer = random_mentions(), DistancePruner(3), randomise(AntecedentScorer(6, [7])).eval()
    refiner = randomise(GraphRefiner(6))
    before, after = (scored_graph(mentions, pruner, scorer, part) for part in (None, refiner))
    mean = scored_graph(mentions, pruner, scorer, refiner, average_passes=True)
    torch.testing.assert_close(mean.scores, (before.scores + after.scores) / 2)
    torch.testing.assert_close(mean.score_any(torch.tensor([5]), torch.tensor([3]))[0], mean.scores[5, 1])
    apart = loss_of(Antecedents(), before, pruner) + loss_of(Antecedents(), after, pruner)
    assert_same_values_and_gradients(loss_of(Antecedents(), mean, pruner), apart, scorer.parameters())

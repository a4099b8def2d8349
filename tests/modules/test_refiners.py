import pytest
import torch

from coref_ext.modules.antecedent_pruners import CoarseToFinePruner
from coref_ext.modules.refiners import AttendedAntecedents, GraphRefiner
from tests.support import assert_same_values_and_gradients, random_mentions, randomise, take_scores


@pytest.fixture
def graph():
    """(vectors, antecedents, a scoring function of any vectors)."""
    mentions = random_mentions()
    antecedents, coarse = CoarseToFinePruner(6, 3).eval()(mentions)
    return mentions.vectors, antecedents, lambda g: coarse + 0.3 * (g[:, None] * g[antecedents].tanh()).sum(2)


def plain_layer(refiner, vectors, antecedents, scores):
    edges = take_scores(antecedents, scores)
    updated = []
    for i, own in enumerate(vectors):
        neighbours = {j: score for (span, j), score in edges.items() if span == i}
        if not refiner.forward_only:
            neighbours |= {span: score for (span, j), score in edges.items() if j == i}
        if refiner.edges == "uniform":
            logits = dict.fromkeys(neighbours or [i], torch.zeros(()))
        else:
            logits = {i: torch.zeros(()), **neighbours}
            count = {"soft": None, "hard": 1, "top_k": 2}[refiner.edges]
            logits = dict(sorted(logits.items(), key=lambda edge: -edge[1])[:count])
        weights = torch.stack(list(logits.values())).softmax(0)
        message = sum(weight * vectors[j] for weight, j in zip(weights, logits, strict=True))
        beta = torch.sigmoid(refiner.gate(torch.cat([own, message])))
        updated.append(beta * message + (1 - beta) * own)
    return torch.stack(updated)


@pytest.mark.parametrize("edges", ["soft", "hard", "top_k", "uniform"])
@pytest.mark.parametrize("forward_only", [False, True])
def test_message_passing_equals_the_equations(graph, edges, forward_only):
    vectors, antecedents, score = graph
    refiner = randomise(GraphRefiner(6, layers=2, edges=edges, top_k=2, forward_only=forward_only))
    plain = vectors
    for _ in range(2):
        plain = plain_layer(refiner, plain, antecedents, score(plain))
    assert_same_values_and_gradients(refiner(*graph), plain, [vectors, *refiner.parameters()])


@pytest.mark.parametrize("layers", [0, 1, 2, 3])
def test_forward_only_is_lees_refinement(graph, layers, chunking):
    gnn, lee = randomise(GraphRefiner(6, layers, forward_only=True)), AttendedAntecedents(6, order=layers + 1)
    lee.load_state_dict(gnn.state_dict())
    assert_same_values_and_gradients(lee(*graph), gnn(*graph), [graph[0]])


def test_a_hard_tie_goes_to_the_span_itself():
    weights = GraphRefiner(2, edges="hard").gather(
        torch.eye(2), torch.tensor([[0], [0]]), torch.tensor([[-torch.inf], [0.0]])
    )
    assert weights.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("forward_only", [False, True])
def test_information_flows_backward_to_clinton(forward_only):
    """ "Clinton", "Hillary Clinton", "he", as (the name, gender). Only the way back tells "Clinton" its gender."""
    vectors = torch.tensor([[1.0, 0.0], [1.0, 1.0], [0.0, -1.0]])
    antecedents = torch.tensor([[0, 0], [0, 1], [0, 1]])
    liking = torch.tensor([[-torch.inf, -torch.inf], [4.0, -torch.inf], [1.0, 0.0]])

    def score(g):
        return liking + 8 * g[:, None, 1] * g[antecedents, 1]

    refiner = GraphRefiner(2, forward_only=forward_only)
    for weight in refiner.parameters():
        torch.nn.init.zeros_(weight)
    refined = refiner(vectors, antecedents, score)
    clinton_is_female, he_links_to_clinton = refined[0, 1] > 0.4, score(refined)[2, 0] > 0
    assert (clinton_is_female, he_links_to_clinton) == (not forward_only, forward_only)

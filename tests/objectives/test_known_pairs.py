from itertools import product
from math import log, prod

import numpy as np
import pytest
import torch

from coref_ext.dataset_readers.partial_labels import KnownPair, exhaustive_pairs
from coref_ext.decoding.clusters import first_mentions
from coref_ext.document import Document, Span
from coref_ext.modules.mentions import AntecedentGraph, Mentions
from coref_ext.objectives.known_pairs import first_phrase, naming_loss, pair_loss, same_entity
from tests.support import assert_same_values_and_gradients


def nearest(size, count):
    """Each span's candidates, and which places are unused."""
    earlier = torch.arange(size)[:, None] - 1 - torch.arange(count)
    return torch.where(earlier < 0, torch.arange(size)[:, None], earlier), earlier < 0


@pytest.mark.parametrize("count", [1, 3, 6])
def test_same_entity_is_the_sum_over_every_tree(count):
    torch.manual_seed(count)
    antecedents, unused = nearest(6, count)
    logits = torch.randn(6, count, requires_grad=True)
    scores = logits.masked_fill(unused, -torch.inf)
    chances = torch.cat([scores, torch.zeros(6, 1)], dim=1).softmax(dim=1)  # the dummy is column -1
    plain = torch.zeros(6, 6)
    for columns in product(*(range(-1, min(span, count)) for span in range(6))):
        first = first_mentions(np.array([-1 if one < 0 else span - 1 - one for span, one in enumerate(columns)]))
        chance = prod(chances[span, column] for span, column in enumerate(columns))
        plain = plain + chance * torch.as_tensor(first[:, None] == first)
    assert_same_values_and_gradients(same_entity(antecedents, scores).float(), plain, [logits])


def loss_of(text, kept, labelled, corefer, weight=1.0):
    """Two kept spans, of which the second is the text's last word and links to the first three times in four."""
    words = text.split()
    pronoun = Span(len(words) - 1, len(words) - 1)
    mentions = Mentions(Document([words]), np.array([kept, pronoun]), np.arange(2), torch.zeros(2, 1), torch.zeros(2))
    graph = AntecedentGraph(mentions, None, torch.tensor([[0], [0]]), torch.tensor([[-torch.inf], [log(3)]]), None)
    return pair_loss(graph, [KnownPair(pronoun, Span(*labelled), corefer, weight)]).item()


@pytest.mark.parametrize(
    ("text", "kept", "labelled", "counts_for", "counts_against"),
    [
        ("Mara said she", (0, 0), (0, 0), True, True),
        ("Mara 's dog saw her", (0, 1), (0, 0), True, True),
        ("Mara 's dog saw her", (0, 2), (0, 0), False, False),
        ("Dr. Mara Voss said she", (0, 2), (1, 2), True, True),
        ("Mara Voss said she", (1, 1), (0, 1), True, True),
        ("The nurse said she", (1, 1), (0, 1), False, True),
        ("Mara , who won , said she", (0, 4), (0, 0), True, True),
        ("the friend of him said he", (0, 3), (3, 3), False, False),
        ("the wife of John said he", (0, 3), (3, 3), False, False),
        ("Mara met the rival her", (0, 0), (2, 4), False, False),
        ("Mara met Ines and she", (0, 0), (2, 2), False, False),
    ],
)
def test_a_label_counts_only_for_spans_that_stand_for_it(text, kept, labelled, counts_for, counts_against):
    assert loss_of(text, kept, labelled, True) == pytest.approx(-log(0.75) * counts_for, abs=1e-4)
    assert loss_of(text, kept, labelled, False, weight=2) == pytest.approx(-2 * log(0.25) * counts_against, abs=1e-4)


def test_first_phrase_is_the_sum_over_every_tree():
    torch.manual_seed(0)
    antecedents, unused = nearest(6, 3)
    logits, is_pronoun = torch.randn(6, 3, requires_grad=True), torch.tensor([0, 1, 0, 1, 1, 1]).bool()
    scores = logits.masked_fill(unused, -torch.inf)
    chances = torch.cat([scores, torch.zeros(6, 1)], dim=1).softmax(dim=1)
    plain = torch.zeros(6, 6)
    for columns in product(*(range(-1, min(span, 3)) for span in range(6))):
        reached = torch.zeros(6, 6)
        for span in range(6):
            at = span
            while columns[at] >= 0 and is_pronoun[at := at - 1 - columns[at]]:
                pass
            reached[span, at] = float(at != span and not is_pronoun[at])
        plain = plain + reached * prod(chances[span, column] for span, column in enumerate(columns))
    assert_same_values_and_gradients(first_phrase(antecedents, scores, is_pronoun).float(), plain, [logits])


@pytest.mark.parametrize(
    ("text", "kept", "cluster", "chance"),
    [
        ("Mara said she", (0, 0), [(0, 0)], 0.75),
        ("Mara said she", (0, 0), [], 0.25),
        ("She said she", (0, 0), [], 1),
        ("Mara knew Mara said she", (0, 0), [(2, 2)], 0.75),
        ("the lease of Mara ends it", (0, 3), [(0, 1)], 0.75),
        ("Mara and Ines said she", (0, 2), [(0, 0)], 1),  # the name was pruned, so there is nothing to learn
    ],
)
def test_an_exhaustive_label_gives_the_chance_of_its_names_or_of_none(text, kept, cluster, chance):
    words = text.split()
    pronoun = Span(len(words) - 1, len(words) - 1)
    document = Document([words], clusters=[[*(Span(*name) for name in cluster), pronoun]])
    mentions = Mentions(document, np.array([kept, pronoun]), np.arange(2), torch.zeros(2, 1), torch.zeros(2))
    graph = AntecedentGraph(mentions, None, torch.tensor([[0], [0]]), torch.tensor([[-torch.inf], [log(3)]]), None)
    assert naming_loss(graph, list(exhaustive_pairs(document))).item() == pytest.approx(-log(chance), abs=1e-4)

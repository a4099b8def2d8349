"""The syntax head: its decoder against enumeration, its loss written plainly, and its place in the model."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import NO_HEAD, Document, Labels, Parse, Span
from coref_ext.evaluation.attachment import attachment_scores
from coref_ext.modules.syntax_head import FURTHEST, LONGEST_RUN, SyntaxHead
from coref_ext.text.lang.en.tag_set import RELATIONS, TAGS
from tests.support import DOCUMENTS, build_model, random_document, randomise

GOLD = Parse(
    ["NNP", "VBD", "PRP$", "NN", ".", "PRP", "VBD"],
    [1, NO_HEAD, 3, 1, 1, 6, NO_HEAD],
    ["nsubj", "root", "nmod:poss", "obj", "punct", "nsubj", "root"],
)
PARSED = Document([["Mara", "lost", "her", "key", "."], [], ["She", "left"]], clusters=[], labels=Labels(parse=GOLD))
SMALL = {"hidden_dim": 16, "arc_dim": 8, "dropout": 0}


def is_forest(heads):
    """Roots are their own heads."""
    reached = list(heads)
    for _ in heads:
        reached = [heads[word] for word in reached]
    return all(heads[word] == word for word in reached)


def parses(model, *documents):
    with torch.no_grad():
        return model([Passage(one) for one in documents], groupings=True)["parse"]


def test_the_loss_is_each_words_tag_head_and_relation():
    head, vectors = randomise(SyntaxHead(6, **SMALL)), torch.randn(7, 6)
    expected = 0
    for start, stop in ((0, 5), (5, 7)):
        words = head.projection(torch.nn.functional.layer_norm(vectors[start:stop], [6]))
        states = words + head.context(words[None], torch.ones(1, len(words), dtype=torch.bool))[0]
        for word, (state, tag, gold, relation) in enumerate(zip(states, *GOLD.excerpt(start, stop), strict=True)):
            gold, own = word if gold == NO_HEAD else gold, head.as_dependent(state)
            arcs = [
                own[1:] @ head.as_head(other)
                + own[0] * (place == word)
                + head.by_distance.weight[place - word + FURTHEST, 0]
                for place, other in enumerate(states)
            ]
            expected -= torch.stack(arcs).log_softmax(0)[gold] + head.tagger(state).log_softmax(0)[TAGS.index(tag)]
            expected -= head.labeller(torch.cat([state, states[gold]])).log_softmax(0)[RELATIONS.index(relation)]
    torch.testing.assert_close(head.loss([PARSED], [vectors]), expected)


def test_the_model_learns_a_parse_and_no_other_weight_moves_for_it():
    with_parse, without = (build_model(syntax_head=SMALL) for _ in range(2))
    with_parse([Passage(PARSED)])["loss"].backward()
    without([Passage(PARSED.with_labels(parse=None))])["loss"].backward()
    for (name, one), other in zip(with_parse.named_parameters(), without.parameters(), strict=True):
        if name.startswith("syntax_head."):
            assert one.grad is not None and other.grad is None
        else:
            torch.testing.assert_close(one.grad, other.grad)

    optimizer = torch.optim.Adam(with_parse.syntax_head.parameters(), 0.05)
    for _ in range(40):
        optimizer.zero_grad()
        with_parse([Passage(PARSED)])["loss"].backward()
        optimizer.step()
    assert parses(with_parse, Document(PARSED.sentences)) == [GOLD]


def test_a_gold_parse_never_reaches_the_entity_builder():
    assert parses(build_model(), PARSED) == [None]
    assert parses(build_model(syntax_head=SMALL), PARSED) != [GOLD]


def test_every_word_of_any_document_is_in_a_tree_of_its_sentence_whatever_its_batch():
    model = randomise(build_model(syntax_head=SMALL, blocks={"block_words": 150}))
    long = random_document(400)
    overlapping = replace(long, mentions=[Span(first, first + 20) for first in range(0, 370, 10)])
    documents = [DOCUMENTS[0], Document([]), long, overlapping, Document([long.words[: LONGEST_RUN + 9]])]
    found = parses(model, *documents)
    assert found == [parses(model, one)[0] or Parse([], [], []) for one in documents]
    for document, parse in zip(documents, found, strict=True):
        heads = [word if head == NO_HEAD else head for word, head in enumerate(parse.heads)]
        sentences = np.searchsorted(document.sentence_bounds, range(len(document.words)), side="right")
        assert is_forest(heads) and sentences[heads].tolist() == sentences.tolist()


def test_attachment_needs_the_head_and_the_whole_relation():
    found = Parse(["NN", *GOLD.tags[1:]], [3, *GOLD.heads[1:]], [*GOLD.relations[:2], "nmod", *GOLD.relations[3:]])
    assert attachment_scores([GOLD], [found]) == pytest.approx((6 / 7, 6 / 7, 5 / 7))

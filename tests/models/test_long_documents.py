from dataclasses import replace

import numpy as np
import pytest
import torch

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document, Span
from coref_ext.errors import InputError
from coref_ext.models.long_documents import EntityMemory, recall_keys
from tests.support import build_model, random_document, randomise, run


def test_a_short_document_gets_exactly_the_unblocked_result():
    document = random_document(120)
    exact, fitting = (run(randomise(build_model(blocks__block_words=size)), document) for size in (10**6, 120))
    assert (exact["clusters"], exact["confidences"]) == (fitting["clusters"], fitting["confidences"])


@torch.no_grad()
def test_segments_that_recall_everything_link_as_one_segment_does(monkeypatch):
    """First order, where a span's choice depends on nothing after it."""
    model = randomise(build_model("necr", blocks={"recent_spans": 1000}))
    passages = [Passage(random_document(150))]
    [whole] = model.run(passages).linked()
    monkeypatch.setattr("coref_ext.models.long_documents.MOST_SPANS", 13)
    [cut] = model.run(passages).linked()
    assert len(whole.spans) > 3 * 13
    assert list(cut.links.antecedents) == list(whole.links.antecedents)
    assert cut.links.probabilities == pytest.approx(whole.links.probabilities, abs=1e-5)


@pytest.mark.slow
def test_no_step_grows_with_the_document():
    model = randomise(build_model(blocks={"block_words": 100, "recent_spans": 10, "recent_entities": 5}))
    sizes = []
    model.antecedent_pruner.register_forward_hook(lambda _, inputs, __: sizes.append(len(inputs[0])))
    output = run(model, random_document(3000))
    assert len(output["top_spans"][0]) > 800
    assert max(sizes) < 150
    spans = [span for cluster in output["clusters"][0] for span in cluster]
    assert len(spans) == len(set(spans))


def model_that_links_equal_names(**changes):
    """That is its only rule, so the blocks are what is tested."""
    features = {"type": "coarse_to_fine", "max_antecedents": 5, "priors": ["same_text"]}
    model = build_model(
        "necr", antecedent_pruner=features, antecedent_scorer=None, word_encoder__context_layer=None, **changes
    )
    for weight in [*model.mention_detector.parameters(), *model.antecedent_pruner.parameters()]:
        torch.nn.init.zeros_(weight)
    prior = model.antecedent_pruner.priors[0]
    prior.weight.data[0], prior.embedding.data[:, 0] = 1, torch.tensor([-5.0, -5.0, 5.0])
    return model


@pytest.mark.slow
def test_a_name_that_returns_after_20000_words_rejoins_its_entity():
    model = model_that_links_equal_names()
    filler = [[f"n{number}", *["the"] * 9] for number in range(2000)]
    mentions = [Span(0, 0), *(Span(2 + 10 * number, 2 + 10 * number) for number in range(2001))]
    document = Document([["Mara", "left"], *filler, ["Mara", "won"]], mentions=mentions)
    assert run(model, document)["clusters"] == [[[(0, 0), (20002, 20002)]]]


def test_two_people_over_five_encoder_windows_stay_two_entities():
    model = model_that_links_equal_names(blocks__block_words=50)
    sentences = [["Mara", "saw", "Tom", "finish", "the", "race", "."]] * 40
    names = [[Span(7 * copy + word, 7 * copy + word) for copy in range(40)] for word in (0, 2)]
    document = Document(sentences, mentions=names[0] + names[1])
    assert len(model.word_encoder.transformer.cut(document)) >= 5
    assert run(model, document)["clusters"] == [names]


def test_a_given_mention_may_cross_a_blocks_edge():
    document = replace(random_document(60), mentions=[Span(0, 0), Span(5, 40), Span(30, 31), Span(59, 59)])
    output = run(build_model(blocks__block_words=15), document)
    assert output["top_spans"][0].tolist() == [list(span) for span in document.mentions]


def test_too_long_a_document_is_refused_with_the_setting_to_raise():
    with pytest.raises(InputError, match=r"250,001 words.*model\.blocks\.max_document_words"):
        run(build_model(), Document([["a"] * 250_001]))


def test_dense_given_mentions_are_linked_in_parts_or_refused(monkeypatch):
    monkeypatch.setattr("coref_ext.models.long_documents.MOST_SPANS", 40)
    model, sizes = build_model(blocks={"recent_spans": 5, "recent_entities": 0}), []
    model.antecedent_pruner.register_forward_hook(lambda _, inputs, __: sizes.append(len(inputs[0])))
    document = Document([[f"w{n}" for n in range(30)]], mentions=[Span(i, i + j) for i in range(27) for j in range(4)])
    assert len(run(model, document)["top_spans"][0]) == 108
    assert sizes == [40, 45, 33]
    monkeypatch.undo()
    with pytest.raises(InputError, match="given mentions near word"):
        run(model, Document([["a"] * 1000], mentions=[Span(i, i + j) for i in range(900) for j in range(30)]))


def test_memory_recalls_recent_spans_recent_entities_and_shared_names():
    memory = EntityMemory(recent=1, entities=1)
    spans = [["Mara", "Voss"], ["a", "dog"], ["it"], ["Tom"], ["he"], ["him"], ["rain"], ["snow"]]
    memory.remember([recall_keys(words) for words in spans], np.array([-1, -1, 1, -1, 3, 4, -1, -1]))
    assert list(memory.recall([["sleet"]])) == [3, 5, 7]
    assert list(memory.recall([recall_keys(["Ms", "Voss"])])) == [0, 3, 5, 7]


def test_memory_recalls_no_more_as_the_document_grows():
    memory = EntityMemory(recent=5, entities=3)
    for segment in range(50):
        start = 10 * segment
        memory.remember([["it"]] * 10, np.array([-1, *range(start, start + 9)]))
    assert len(memory.recall([["it"]])) <= 5 + 2 * 3 + EntityMemory.SPANS_PER_KEY

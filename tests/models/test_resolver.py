from dataclasses import replace

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document, Span
from coref_ext.errors import CorefError
from tests.models.variants import VARIANTS, build_variant
from tests.support import DOCUMENTS, build_model, random_document, randomise, run

TINY = [
    Document(sentences, clusters=[])
    for sentences in ([], [[]], [["Hi"]], [["Hi", "."]], [["Mara", "", "\u200b", "left"]])
]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_result_does_not_depend_on_its_batch_mates(name):
    model = build_variant(name)
    model.decoder.link_threshold = -10  # so that random weights make links to compare
    documents = [random_document(90), DOCUMENTS[2], *TINY, random_document(31, seed=1)]
    together = run(model, *documents)
    for number, document in enumerate(documents):
        alone = run(model, document)
        assert alone["clusters"][0] == together["clusters"][number]
        assert torch.equal(alone["top_spans"][0], together["top_spans"][number])
        torch.testing.assert_close(alone["confidences"][0], together["confidences"][number], atol=1e-4, rtol=0)
    assert any(together["clusters"])


@pytest.mark.parametrize("min_spans", [0, 20])
@pytest.mark.parametrize("name", VARIANTS)
def test_tiny_and_odd_documents_train(name, min_spans):
    model = build_variant(name).train()
    model.mention_detector.min_spans = min_spans
    for document in [*TINY, DOCUMENTS[0]]:
        loss = model([Passage(document)])["loss"]
        loss.backward()
        assert loss.isfinite()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


def test_a_long_sentence_does_not_pad_the_short_ones(monkeypatch):
    lstm = {"type": "lstm", "hidden_size": 8, "bidirectional": True}
    model, shapes = randomise(build_model(word_encoder__context_layer=lstm)), []
    passage = Passage(Document([["Tom"]] * 30 + [["Mara", "won"] * 20] + [["Hi", "."]]))
    together = model.word_encoder([passage])[0].context
    monkeypatch.setattr("coref_ext.modules.word_encoder.PADDED_WORDS", 70)
    model.word_encoder.context_layer.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[1].shape))
    torch.testing.assert_close(model.word_encoder([passage])[0].context, together)
    assert shapes == [(1, 40), (31, 2)]


@pytest.mark.slow
def test_the_joint_loss_weighs_its_terms():
    def loss(siblings, mentions):
        model = randomise(build_model(sibling_loss_weight=siblings, mention_loss_weight=mentions))
        return run(model, DOCUMENTS[0])["loss"].item()

    base = loss(0, 0)
    siblings, mentions = loss(1, 0) - base, loss(0, 1) - base
    assert min(base, siblings, mentions) > 0
    assert loss(0.25, 2) == pytest.approx(base + 0.25 * siblings + 2 * mentions, rel=1e-5)


def test_gamma_of_one_decodes_as_greedy_does():
    document = random_document(200)

    def tree(**changes):
        return run(randomise(build_model(**changes)), document)["predicted_antecedents"][0].tolist()

    assert tree(sibling_scorer__gamma=1) == tree(decoder={"type": "greedy"}) != tree(sibling_scorer__gamma=0.05)


@pytest.mark.parametrize("system", ["necr", "gnncr"])
def test_a_link_threshold_trades_links(system):
    models = [randomise(build_model(system, decoder__link_threshold=level)) for level in (-1e4, 1e4)]
    links = [int((run(model, DOCUMENTS[0])["predicted_antecedents"][0] >= 0).sum()) for model in models]
    assert links == [19, 0]


@pytest.mark.slow
def test_singletons_are_the_unlinked_spans_that_are_likely_mentions(resolver, monkeypatch):
    model = resolver.predictor._model
    monkeypatch.setattr(model.decoder, "link_threshold", 1e4)
    assert run(model, DOCUMENTS[3])["clusters"] == [[]]
    monkeypatch.setattr(model, "singleton_threshold", 0.5)
    assert run(model, DOCUMENTS[3])["clusters"] == [sorted([span] for one in DOCUMENTS[3].clusters for span in one)]


def test_a_singleton_threshold_needs_a_mention_loss(archive):
    with pytest.raises(ConfigurationError, match="singleton_threshold needs a mention loss"):
        build_model(singleton_threshold=0.5, mention_loss_weight=0)
    build_model(singleton_threshold=0.5, mention_loss_weight=1)
    build_model(singleton_threshold=0.5, mention_loss_weight=0, objectives={"more": {"type": "mentions"}})
    with pytest.warns(UserWarning, match="trained without one"):
        opened = load_archive(archive, overrides={"model.singleton_threshold": 0.5, "model.mention_loss_weight": 0})
    assert opened.model.singleton_threshold == 0.5


@pytest.mark.parametrize(
    ("key", "value"), [("sibling_loss_weight", 2.0), ("max_training_siblings", 1), ("mention_loss_weight", 3.0)]
)
def test_each_loss_setting_changes_the_loss(key, value):
    usual, changed = (randomise(build_model(**{"sibling_loss_weight": 1, **more})) for more in ({}, {key: value}))
    assert run(usual, DOCUMENTS[0])["loss"] != run(changed, DOCUMENTS[0])["loss"]


def test_validation_reports_each_figure(resolver):
    model = resolver.predictor._model
    model.get_metrics(reset=True)
    # The model knows {Mara, she, her}, {the race, it} and {Tom, he}. This key adds a span too wide to be kept.
    first, *others = DOCUMENTS[3].clusters
    run(model, replace(DOCUMENTS[3], clusters=[[*first, Span(8, 16)], *others]))
    metrics = model.get_metrics(reset=True)
    assert metrics["mention_recall"] == metrics["mentions_recall"] == 7 / 8
    assert (metrics["muc_precision"], metrics["muc_recall"]) == (1, 4 / 5)
    assert metrics["conll_f1"] == pytest.approx(sum(metrics[f"{name}_f1"] for name in ("muc", "b_cubed", "ceaf_e")) / 3)
    assert model.get_metrics(reset=True)["mention_recall"] == 0


def test_a_loss_that_is_not_a_number_names_the_document():
    model = build_model().train()
    model.antecedent_scorer.feedforward.bias.data.fill_(torch.nan)
    with pytest.raises(CorefError, match="document bakery"):
        model([Passage(DOCUMENTS[1])])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sibling_scorer": None}, "needs a sibling_scorer"),
        ({"refiner": {"type": "gnn", "layer": 2}}, "'layer': did you mean 'layers'"),
        ({"word_encoder__transformer__windw_pieces": 2}, "did you mean 'window_pieces'"),
        ({"refiner__edges": "sofft"}, "must be one of 'soft'"),
        ({"refiner__layers": "two"}, "layers to be a int. It is 'two'"),
        ({"sibling_scorer__gamma": 2}, "gamma must be from 0 to 1"),
        ({"word_encoder__head_inputs": ["glove"]}, "no input .'glove'"),
    ],
)
def test_a_bad_config_is_named(changes, message):
    with pytest.raises(ConfigurationError, match=message):
        build_model(**changes)

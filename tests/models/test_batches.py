"""A batch packed end to end gives what its documents do alone, in about as many torch calls as one of them."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from benchmarks.speed.ours import calls_before_decoding
from coref_ext.dataset_readers.partial_labels import known_pairs
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.modules.antecedent_pruners import SPANS_TOGETHER, AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.decoders import Decoder
from coref_ext.modules.mention_detector import MentionDetector
from coref_ext.modules.mentions import Candidates
from coref_ext.modules.pair_features import Match, PairFeature
from coref_ext.modules.refiners import Refiner
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.objectives.objective import Objective
from tests.models.variants import VARIANTS, build_variant
from tests.support import DOCUMENTS, assert_same_values_and_gradients, build_model, random_document, randomise, run

pytestmark = pytest.mark.slow

GIVEN = replace(DOCUMENTS[1], mentions=[span for cluster in DOCUMENTS[1].clusters for span in cluster])
PARTLY = Passage(replace(DOCUMENTS[0], clusters=None), known_pairs=list(known_pairs(DOCUMENTS[0])))
MIXED = [Passage(DOCUMENTS[2]), Passage(GIVEN), Passage(Document([["Hi"]], clusters=[])), PARTLY, Passage(DOCUMENTS[3])]


@pytest.mark.parametrize("together", [1, 45, 512])
@pytest.mark.parametrize("name", VARIANTS)
def test_a_batchs_loss_and_gradients_are_the_sums_of_its_documents(name, together, monkeypatch):
    monkeypatch.setitem(SPANS_TOGETHER, "cpu", together)
    model = build_variant(name)
    alone = sum(model([passage])["loss"] for passage in MIXED)
    batch = model([*MIXED, Passage(random_document(20))])["loss"]  # an unlabelled document costs nothing
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    assert_same_values_and_gradients(batch / alone.item(), alone / alone.item(), weights)


@pytest.mark.parametrize("start", ["eisner", "greedy", "best"])
def test_each_document_has_its_own_tree_in_its_own_numbers(start):
    model = randomise(build_model(decoder__start=start, sibling_scorer__gamma=0.3))
    documents = [random_document(length, length) for length in (3, 40, 1, 70, 55, 8, 64, 90)]
    together = run(model, *documents)
    for number, document in enumerate(documents):
        alone = run(model, document)
        for key in ("antecedent_indices", "predicted_antecedents"):
            assert torch.equal(together[key][number], alone[key][0])


@pytest.mark.parametrize("system", ["lee2017", "lee2018", "gnncr"])
def test_32_short_documents_take_hardly_more_torch_calls_than_one(system):
    model, documents = build_model(system), [Document([random_document(6, seed).words]) for seed in range(32)]
    assert calls_before_decoding(model, documents) < 1.3 * calls_before_decoding(model, documents[:1])


def test_copies_to_the_host_after_the_encoder_do_not_grow_with_the_batch():
    """The transformer looks at its mask once in each call, and the number of calls follows the pieces."""

    class Copies(TorchFunctionMode):
        count = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.count += function.__name__ in ("numpy", "tolist", "item", "cpu", "__bool__")
            return function(*args, **(kwargs or {}))

    model, counts = randomise(build_model()), []
    run(model, DOCUMENTS[0])
    model.word_encoder.transformer.register_forward_hook(lambda *_: setattr(copies, "count", 0))
    for size in (1, 32):
        with Copies() as copies:
            run(model, *(random_document(30, seed) for seed in range(size)))
        counts.append(copies.count)
    assert 0 < counts[0] == counts[1] < 10


# Parts that know only of one document, each of which would link across documents, or fail, if it were given two.


@PairFeature.register("test_place")
class Place(Match):
    def describe(self, mentions):
        return 1 + 3 * mentions.spans[:, 0] // len(mentions.document.words)


@MentionDetector.register("test_bolder")
class Bolder(MentionDetector):
    def forward(self, document, words):
        mentions, considered = super().forward(document, words)
        return replace(mentions, scores=mentions.scores + len(document.words) / 10), considered


@AntecedentPruner.register("test_first")
class FirstSpan(AntecedentPruner):
    def forward(self, mentions):
        first = mentions.tensor(np.zeros((len(mentions.spans), 1)))
        return Candidates(first, torch.where(mentions.indices[:, None] > 0, 50.0, -torch.inf))


@AntecedentScorer.register("test_long")
class LongSpans(AntecedentScorer):
    def forward(self, mentions, vectors, spans, antecedents):
        return mentions.tensor([len(words) for words in mentions.words])[antecedents].float()


@Refiner.register("test_mean")
class DocumentMean(Refiner):
    def __init__(self, span_dim: int):
        super().__init__(span_dim, 1)

    def gather(self, vectors, antecedents, scores):
        return vectors.mean(0).expand_as(vectors)


@SiblingScorer.register("test_near")
class NearSiblings(SiblingScorer):
    def forward(self, graph, arcs, arc, sibling_arc):
        first = graph.mentions.spans[:, 0]
        return graph.mentions.tensor(first[arcs.child[sibling_arc]] - first[arcs.child[arc]]).float()


@Decoder.register("test_to_the_first")
class ToTheFirst(Decoder):
    def forward(self, graph, siblings):
        return np.array([-1] + [0] * (len(graph.scores) - 1))


@pytest.mark.parametrize(
    "change",
    [
        {"antecedent_scorer__features": ["test_place"]},
        {"antecedent_pruner__priors": ["test_place"]},
        {"mention_detector__type": "test_bolder"},
        {"antecedent_pruner": {"type": "test_first", "max_antecedents": 1}},
        {"antecedent_scorer__type": "test_long"},
        {"refiner": {"type": "test_mean"}},
        {"sibling_scorer": {"type": "test_near"}},
        {"decoder": {"type": "test_to_the_first"}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_part_written_for_one_document_gets_one_at_a_time(change):
    model = randomise(build_model(**change))
    model.decoder.link_threshold = -10  # so that random weights make links to compare
    together, alone = run(model, *DOCUMENTS), [run(model, document) for document in DOCUMENTS]
    assert together["clusters"] == [one["clusters"][0] for one in alone]
    assert all(together["clusters"])
    assert together["loss"].item() == pytest.approx(sum(one["loss"].item() for one in alone), rel=1e-4)


@Objective.register("test_probe")
class Probe(Objective):
    def __init__(self, span_dim: int, weight: float = 1.0):
        super().__init__(weight)
        self.probe = torch.nn.Linear(span_dim, 1)

    def graph_loss(self, labelled, scores):
        return labelled.total(self.probe(labelled.graph.vectors)[:, 0] * 0 + 1)


def test_an_objective_of_ones_own_is_a_line_of_config():
    plain, probed = build_model(), build_model(objectives={"probe": {"type": "test_probe", "weight": 0.5}})
    assert "objectives.probe.probe.weight" in probed.load_state_dict(plain.state_dict(), strict=False).missing_keys
    outputs = [run(model, DOCUMENTS[0], random_document(30)) for model in (plain, probed)]
    assert outputs[1]["loss"] - outputs[0]["loss"] == pytest.approx(0.5 * len(outputs[0]["top_spans"][0]), abs=1e-2)

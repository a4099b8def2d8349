"""Trains one run, and measures its last epoch on dev. No epoch is chosen, but a link threshold may be."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from typing import Any, NamedTuple, get_args

import numpy as np
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment

import coref_ext.plugin  # noqa: F401
from benchmarks.study.results import Config, Result
from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import entities
from coref_ext.decoding.trees import Start
from coref_ext.document import Document, Span
from coref_ext.evaluation.error_types import find_mistakes
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.pairing import Pair
from coref_ext.modules.decoders import Decoder, GreedyDecoder, SecondOrderDecoder
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.sibling_scorers import FeedForwardSiblings, SiblingScorer
from coref_ext.resources import read_data

GAMMAS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
PARTS = ("antecedent_scorer", "refiner", "sibling_scorer")


def train_and_measure(config: Config) -> Result:
    """A run's scores on dev, its CPU time, and how much each part learned."""
    params = Params(deepcopy(config))
    documents = list(read_data(params.pop("validation_data_path")))
    thresholds = params.pop("link_thresholds", [0])
    params["trainer"]["checkpointer"] = None
    prepare_environment(params)
    with tempfile.TemporaryDirectory() as folder:
        training: Any = TrainModel.from_params(params, serialization_dir=folder, local_rank=0)
        model, started = training.model, time.process_time()
        before = {name: _weights(part) for name, part in _parts(model)}
        training.run()
    result = {"cpu_seconds": round(time.process_time() - started)}

    model.zero_grad()
    model.train()(**next(iter(training.trainer.data_loader)))["loss"].backward()
    learning = {
        name: {
            "moved": _rounded((_weights(part) - before[name]).norm() / before[name].norm()),
            "gradient": _rounded(
                torch.nn.utils.get_total_norm([w.grad for w in part.parameters() if w.grad is not None])
            ),
        }
        for name, part in _parts(model)
    }
    with model.training_run():  # as in validation
        return result | measure(model.eval(), documents, thresholds) | {"learning": learning}


class Dev(NamedTuple):
    """Dev's documents with a model's scores, which can be decoded in any way."""

    scored: list[tuple[Document, AntecedentGraph]]
    siblings: SiblingScorer | None

    def trees(self, decoder: Decoder) -> list[np.ndarray]:
        """Each span's antecedent, for each document."""
        return [decoder(graph, self.siblings) for _, graph in self.scored]

    def pairs(self, decoder: Decoder) -> Iterator[Pair]:
        """Each document's gold clusters beside those that `decoder` finds."""
        for (document, graph), antecedents in zip(self.scored, self.trees(decoder), strict=True):
            spans, members = graph.mentions.documents[0].spans, entities(antecedents, np.zeros(len(antecedents), bool))
            clusters = [[Span(*span) for span in spans[entity].tolist()] for entity in members]
            yield Pair(document.id or "", document, document.clusters or [], clusters)

    def at_best(self, decoder: Decoder, thresholds: Sequence[float]) -> Result:
        """Leaves `decoder` at the best of `thresholds`, and gives its scores there."""
        tallies = {}
        for decoder.link_threshold in thresholds:
            tallies[decoder.link_threshold] = [Tally.of(pair.key, pair.response) for pair in self.pairs(decoder)]
        f1 = {threshold: _rounded(Tally.total(own).conll_f1) for threshold, own in tallies.items()}
        best = decoder.link_threshold = max(f1, key=f1.__getitem__)
        counts = [tally.counts.round(4).tolist() for tally in tallies[best]]
        return {"conll_f1": f1[best], "threshold": best, "by_threshold": list(f1.values()), "counts": counts}


@torch.no_grad()
def measure(model: Any, documents: list[Document], thresholds: Sequence[float]) -> Result:
    """Scores and errors at the best threshold, with figures for the GNN's gate and the decoder if it has them."""
    scored = []
    gates: list[torch.Tensor] = []
    with ExitStack() as stack:
        if model.refiner is not None:
            stack.enter_context(model.refiner.gate.register_forward_hook(lambda *call: gates.append(call[2].sigmoid())))
        for document in documents:
            batch = model.run([Passage(document)])
            ((graph, *_),) = batch.labelled.graphs  # one segment each
            scored.append((document, graph))
            model.entities(next(batch.linked()))
    dev = Dev(scored, model.sibling_scorer)
    result = dev.at_best(model.decoder, thresholds)
    mistakes = Counter(one.type.value for pair in dev.pairs(model.decoder) for one in find_mistakes(pair))
    result["errors"] = dict(sorted(mistakes.items()))
    result["candidate_recall"] = _rounded(model.get_metrics(reset=True)["candidate_recall"])
    if gates:
        result["gate"] = {"mean": _rounded(torch.cat(gates).mean()), "deviation": _rounded(torch.cat(gates).std())}
    if model.sibling_scorer is not None:
        result["greedy"] = dev.at_best(GreedyDecoder(), thresholds)
        result["decoding"] = dict(_decodings(dev, model.decoder))
    return result


def _decodings(dev: Dev, trained: SecondOrderDecoder) -> Iterator[tuple[str, Result]]:
    """The same scores, decoded in other ways at the threshold of `trained`."""
    threshold = trained.link_threshold
    greedy = np.concatenate(dev.trees(GreedyDecoder(threshold)))

    def decoded(decoder: Decoder) -> Result:
        antecedents, f1 = np.concatenate(dev.trees(decoder)), dev.at_best(decoder, [threshold])["conll_f1"]
        return {
            "conll_f1": f1,
            "links": int((antecedents != ROOT).sum()),
            "changed": int((antecedents != greedy).sum()),
        }

    yield "first order", decoded(GreedyDecoder(threshold))
    for start in get_args(Start):
        yield f"{start} start", decoded(SecondOrderDecoder(start, trained.margin, threshold))
    if isinstance(siblings := dev.siblings, FeedForwardSiblings):
        usual = siblings.arc_weight
        for siblings.arc_weight in GAMMAS:
            yield f"γ = {siblings.arc_weight:g}", decoded(trained)
        siblings.arc_weight = usual


def _parts(model: Any) -> list[tuple[str, torch.nn.Module]]:
    return [(name, part) for name in PARTS if (part := getattr(model, name)) is not None and list(part.parameters())]


def _weights(part: torch.nn.Module) -> torch.Tensor:
    return torch.nn.utils.parameters_to_vector(part.parameters()).detach()


def _rounded(value: float | torch.Tensor) -> float:
    return float(f"{float(value):.5g}")

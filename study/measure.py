"""Trains one run, and measures its last epoch on dev. No epoch is chosen, so dev plays no part in training."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, get_args

import numpy as np
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment

import coref_ext.plugin  # noqa: F401
from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import entities
from coref_ext.decoding.trees import Start
from coref_ext.document import Document, Span
from coref_ext.evaluation.error_types import find_mistakes
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.pairing import Pair
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.decoders import Decoder, GreedyDecoder, SecondOrderDecoder
from coref_ext.modules.sibling_scorers import FeedForwardSiblings
from coref_ext.resources import read_data
from study.results import Config, Result

GAMMAS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
PARTS = ("antecedent_scorer", "refiner", "sibling_scorer")


def train_and_measure(config: Config) -> Result:
    params = Params(deepcopy(config))
    documents = list(read_data(params.pop("validation_data_path")))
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
    return result | measure(model.eval(), documents) | {"learning": learning}


@torch.no_grad()
def measure(model: Any, documents: list[Document]) -> Result:
    graphs: list[AntecedentGraph] = []
    gates: list[torch.Tensor] = []
    hooks = [model.decoder.register_forward_pre_hook(lambda _, arguments: graphs.append(arguments[0]))]
    if model.refiner is not None:
        hooks.append(model.refiner.gate.register_forward_hook(lambda _, __, gate: gates.append(gate.sigmoid())))
    pairs = [
        Pair(one.id or "", one, one.clusters or [], model([Passage(one)])["clusters"][0])  # one block each
        for one in documents
    ]
    for hook in hooks:
        hook.remove()
    tallies = [Tally.of(pair.key, pair.response) for pair in pairs]
    result: Result = {
        "conll_f1": _rounded(Tally.total(tallies).conll_f1),
        "errors": dict(sorted(Counter(one.type.value for pair in pairs for one in find_mistakes(pair)).items())),
        "counts": [tally.counts.round(4).tolist() for tally in tallies],
    }
    if gates:
        result["gate"] = {"mean": _rounded(torch.cat(gates).mean()), "deviation": _rounded(torch.cat(gates).std())}
    if model.sibling_scorer is not None:
        result["decoding"] = dict(_decodings(model, list(zip(documents, graphs, strict=True))))
    return result


def _decodings(model: Any, scored: list[tuple[Document, AntecedentGraph]]) -> Iterator[tuple[str, Result]]:
    """The same scores, decoded in other ways."""
    siblings, trained = model.sibling_scorer, model.decoder
    greedy = [GreedyDecoder()(graph, None) for _, graph in scored]

    def decoded(decoder: Decoder) -> Result:
        tallies, links, changed = [], 0, 0
        for (document, graph), first_order in zip(scored, greedy, strict=True):
            heads = decoder(graph, siblings)
            members = entities(heads, np.zeros(len(heads), bool))
            clusters = [[Span(*span) for span in graph.mentions.spans[entity].tolist()] for entity in members]
            tallies.append(Tally.of(document.clusters or [], clusters))
            links, changed = links + int((heads != ROOT).sum()), changed + int((heads != first_order).sum())
        return {"conll_f1": _rounded(Tally.total(tallies).conll_f1), "links": links, "changed": changed}

    yield "first order", decoded(GreedyDecoder())
    for start in get_args(Start):
        yield f"{start} start", decoded(SecondOrderDecoder(start, trained.margin))
    if isinstance(siblings, FeedForwardSiblings):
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

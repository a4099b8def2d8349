"""Watches `CorefResolver.run` through torch's forward hooks, so that an ordinary pass pays nothing for explanations."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coref_ext.decoding.arcs import Arcs, neighbours
from coref_ext.decoding.trees import greedy_tree, within_margin
from coref_ext.models.resolver import CorefResolver
from coref_ext.modules.antecedent_pruners import AntecedentPruner, CoarseSelectionPruner
from coref_ext.modules.mentions import AntecedentGraph, Candidates, Mentions
from coref_ext.modules.refiners import AttendedAntecedents, GraphRefiner, Refiner
from coref_ext.modules.tensors import with_dummy

STRONGEST_EDGES = 3  # of each span, in each round


class SiblingTable(NamedTuple):
    """The fields of `result.SiblingTerms` for each arc: (M, K). `gain` is NaN for one that the decoder left out."""

    previous: np.ndarray  # a span's index, or -1
    next: np.ndarray
    term: np.ndarray
    next_change: np.ndarray
    gain: np.ndarray


@dataclass(frozen=True)
class SegmentRecord:
    """One segment's M spans, of which the first may be recalled from earlier segments. Indices count among these."""

    ranks: np.ndarray  # (M,) each span's index in the whole document
    s_m: np.ndarray  # (M,)
    candidates: np.ndarray  # (M, K) indices. The next five have this shape too.
    priors: np.ndarray | None
    s_c: np.ndarray | None
    selection: np.ndarray | None
    s_a: list[np.ndarray]  # in each pass
    scores: np.ndarray
    edges: list[tuple[np.ndarray, np.ndarray]]  # in each round, (M, STRONGEST_EDGES) senders and their weights
    siblings: SiblingTable | None
    unrefined: np.ndarray  # (M,) a tree, as are the next two
    first_order: np.ndarray
    decoded: np.ndarray


@contextmanager
def recording(model: CorefResolver) -> Iterator[list[SegmentRecord]]:
    """A list that gains a record for each segment that this thread links, one document at a time."""
    records: list[SegmentRecord] = []
    pruned: list[Candidates] = []  # of the segment under way
    s_a: list[Tensor] = []

    def after_pruner(_inputs: tuple, candidates: Candidates) -> None:
        pruned[:], s_a[:] = [candidates], []

    def after_scorer(inputs: tuple, scores: Tensor) -> None:
        if inputs[-1] is pruned[0].indices:  # a sibling scorer may ask for other pairs
            s_a.append(scores)

    def after_decoder(inputs: tuple, tree: np.ndarray) -> None:
        records.append(_record(model, inputs[0], pruned[0].scores, s_a, tree))

    with ExitStack() as hooks:
        hooks.enter_context(_after(model.antecedent_pruner, after_pruner))
        if model.antecedent_scorer is not None:
            hooks.enter_context(_after(model.antecedent_scorer, after_scorer))
        hooks.enter_context(_after(model.decoder, after_decoder))
        yield records


def _after(part: nn.Module, call: Callable[[tuple, Any], None]) -> Any:
    """A hook that ignores other threads, which may be predicting with the same model."""
    thread = threading.get_ident()
    return part.register_forward_hook(
        lambda _, inputs, output: call(inputs, output) if threading.get_ident() == thread else None
    )


def _record(
    model: CorefResolver, graph: AntecedentGraph, coarse: Tensor, s_a: list[Tensor], tree: np.ndarray
) -> SegmentRecord:
    """`coarse` (M, K) is the pruner's share of each score, and `tree` (M,) is what the decoder made of `graph`."""
    mentions, pruner, refiner = graph.mentions, model.antecedent_pruner, model.refiner
    assert isinstance(mentions, Mentions)
    candidates, scores = graph.arrays
    is_used, threshold = graph.scores.isfinite(), model.decoder.link_threshold

    # Every pruner scores s_m(i) + s_m(j) + priors, as their base class does. What it adds to that is s_c.
    base = AntecedentPruner.score(pruner, mentions, mentions.indices, graph.antecedents)
    priors, s_c = base - (mentions.scores[:, None] + mentions.scores[graph.antecedents]), coarse - base
    selection = None
    if isinstance(pruner, CoarseSelectionPruner):
        columns = ((one, graph.antecedents[one.spans] - one.earlier[0, 0]) for one in pruner.coarse_scores(mentions))
        selection = _host(torch.cat([one.scores.gather(1, own) for one, own in columns]) - base)

    rounds = 0 if refiner is None else refiner.rounds
    passes = [coarse + fine for fine in s_a] or [coarse] * (rounds + 1)
    edges = (_strongest_edges(refiner, graph.antecedents, one) for one in passes[:-1])
    return SegmentRecord(
        ranks=mentions.ranks,
        s_m=_host(mentions.scores),
        candidates=candidates,
        priors=_host(priors) if pruner.features or priors[is_used].any() else None,
        s_c=_host(s_c) if s_c[is_used].any() else None,
        selection=selection,
        s_a=[_host(fine) for fine in s_a],
        scores=scores,
        edges=[one for one in edges if one is not None],
        siblings=_siblings(model, graph, tree) if model.decoder.needs_siblings else None,
        unrefined=greedy_tree(candidates, _host(passes[0]) - threshold),
        first_order=greedy_tree(candidates, scores - threshold),
        decoded=tree,
    )


def _host(values: Tensor) -> np.ndarray:
    return values.float().numpy(force=True)


def _strongest_edges(
    refiner: Refiner | None, antecedents: Tensor, scores: Tensor
) -> tuple[np.ndarray, np.ndarray] | None:
    """Each span's heaviest senders and their weights, padded with weight 0. None for a refiner of another kind."""
    if isinstance(refiner, GraphRefiner):
        edges = refiner.weighted_edges(antecedents, scores)
        receiver, sender, weight = edges.receiver.numpy(force=True), edges.sender.numpy(force=True), _host(edges.weight)
    elif isinstance(refiner, AttendedAntecedents):  # Lee eq. 5
        spans = np.arange(len(scores))
        receiver, weight = spans.repeat(scores.size(1) + 1), _host(with_dummy(scores).softmax(dim=1)).ravel()
        sender = np.column_stack([spans, antecedents.numpy(force=True)]).ravel()
    else:
        return None
    order = np.lexsort((-weight, receiver))  # `receiver` is sorted already, and stays as it is
    rank = np.arange(len(receiver)) - np.searchsorted(receiver, receiver)
    kept = rank < STRONGEST_EDGES
    senders, weights = np.zeros((len(scores), STRONGEST_EDGES), int), np.zeros((len(scores), STRONGEST_EDGES))
    senders[receiver[kept], rank[kept]], weights[receiver[kept], rank[kept]] = sender[order][kept], weight[order][kept]
    return senders, weights


def _siblings(model: CorefResolver, graph: AntecedentGraph, tree: np.ndarray) -> SiblingTable:
    """G(i, j) of `decoding.hill_climbing` for each arc, given the other links of `tree`, and its parts."""
    scorer, (candidates, scores) = model.sibling_scorer, graph.arrays
    assert scorer is not None
    scores = scores - model.decoder.link_threshold
    arcs = Arcs.among(candidates, within_margin(scores, getattr(model.decoder, "margin", None)))
    own, (before, after) = np.arange(len(arcs.head)), neighbours(arcs, tree)

    def term(arc: np.ndarray, sibling_arc: np.ndarray) -> np.ndarray:
        terms, both = np.zeros(len(arc)), (arc >= 0) & (sibling_arc >= 0)
        if both.any():
            terms[both] = _host(scorer(graph, arcs, arc[both], sibling_arc[both]))
        return terms

    def table(values: np.ndarray, empty: float) -> np.ndarray:
        cells = np.full(scores.shape, empty)
        cells[arcs.child, arcs.column] = values
        return cells

    own_term, next_change, child = term(own, before), term(after, own) - term(after, before), np.append(arcs.child, -1)
    gain = scorer.arc_weight * scores[arcs.child, arcs.column] + own_term + next_change
    return SiblingTable(
        table(child[before], -1),
        table(child[after], -1),
        *(table(one, np.nan) for one in (own_term, next_change, gain)),
    )

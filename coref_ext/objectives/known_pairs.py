"""The loss for partial labels, which say only whether two spans belong to one entity. Neither paper has it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from more_itertools import map_reduce
from torch import Tensor

from coref_ext.common.devices import with_float64
from coref_ext.dataset_readers.partial_labels import KnownPair
from coref_ext.document import Document, Span
from coref_ext.modules.mentions import AntecedentGraph
from coref_ext.modules.tensors import with_dummy
from coref_ext.objectives.objective import Objective, Scores
from coref_ext.text.lang import word_lists


@Objective.register("known_pairs")
class KnownPairs(Objective):
    """The likelihood that two spans end in one entity, by any chain of links, or do not."""

    def forward(self, scores: Scores) -> Tensor | float:
        """`pair_loss` or `naming_loss`, summed over the documents that have known pairs."""
        losses = []
        for graph, passages, _, _ in scores.graphs:
            documents = zip(passages, graph.mentions.documents, pairwise(graph.mentions.offsets.tolist()), strict=True)
            for passage, mentions, (start, stop) in documents:
                if passage.known_pairs:  # the loss solves an (M, M) system, so each document has its own
                    antecedents, own_scores = graph.antecedents[start:stop] - start, graph.scores[start:stop]
                    place = with_float64(own_scores.device)
                    own = replace(
                        graph, mentions=mentions, antecedents=antecedents.to(place), scores=own_scores.to(place)
                    )
                    loss = naming_loss if passage.known_pairs[0].exhaustive else pair_loss
                    losses.append(loss(own, passage.known_pairs).to(own_scores.device))
        return sum(losses)


FLOOR = 1e-6  # bounds what one wrong label can cost


def same_entity(antecedents: Tensor, scores: Tensor) -> Tensor:
    """S (M, M): the probability that two spans end in one tree, from (M, K) candidates and their scores.

    Each span draws its antecedent from P (Lee eq. 1), so R = (I - P)⁻¹ is the chance that its path passes another.
    Splitting on where two paths first meet gives S = R diag(d) Rᵀ, and d follows from the ones on S's diagonal.
    """
    size, choices = len(scores), _choices(antecedents, scores)
    itself = torch.eye(size, dtype=choices.dtype, device=choices.device)
    passes = torch.linalg.solve_triangular(itself - choices, itself, upper=False)
    meetings = torch.linalg.solve_triangular(passes.square(), itself.new_ones(size, 1), upper=False)
    return passes @ (meetings * passes.T)


def first_phrase(antecedents: Tensor, scores: Tensor, is_pronoun: Tensor) -> Tensor:
    """F (M, M): the probability that span j is the first on span i's chain of antecedents that is no pronoun.

    With Q the part of P that leads to pronouns, a chain takes any number of steps by Q and then one other:
    F = (I - Q)⁻¹ (P - Q). What a row lacks of 1 is the chance that its chain has only pronouns.
    """
    choices = _choices(antecedents, scores)
    itself = torch.eye(len(scores), dtype=choices.dtype, device=choices.device)
    return torch.linalg.solve_triangular(itself - choices * is_pronoun, choices * ~is_pronoun, upper=False)


def _choices(antecedents: Tensor, scores: Tensor) -> Tensor:
    """P as an (M, M) matrix."""
    links = with_dummy(scores.double()).softmax(dim=1)[:, 1:]
    return links.new_zeros(len(scores), len(scores)).scatter_add(1, antecedents, links)


def naming_loss(graph: AntecedentGraph, pairs: Sequence[KnownPair]) -> Tensor:
    """-log P that each pronoun of the exhaustive `pairs` leads to one of its phrases first or, having none, to none.

    So "she" may link to an earlier "she" in a note that never names the patient, but neither to "Dr. Voss".
    """
    (mentions,) = graph.mentions.documents
    document, spans, device = mentions.document, mentions.spans, graph.scores.device
    cores = [_core(document, Span(*span)) for span in spans.tolist()]
    texts, lists = np.array([_lowered(document, core) for core in cores]), word_lists(document.language)
    is_pronoun = np.array([first == last and lists.is_pronoun(document.words[first]) for first, last in cores])
    usable = []
    for pronoun, own in map_reduce(pairs, lambda pair: pair.pronoun).items():
        row, right = np.flatnonzero((spans == pronoun).all(axis=1)), np.zeros(len(spans), bool)
        for name in (_core(document, pair.other) for pair in own if pair.corefer):
            right |= texts == _lowered(document, name)
            right |= _standing_for(document, np.array(cores), name, corefer=True) | _extending(document, spans, name)
        if len(row) and (right[: row[0]].any() or not own[0].corefer):
            usable.append((row[0], right, own[0].corefer, own[0].weight))
    if not usable:
        return graph.scores.new_zeros(())
    rows, columns, is_named, weights = (
        torch.as_tensor(np.array(part), device=device) for part in zip(*usable, strict=True)
    )
    reached = first_phrase(graph.antecedents, graph.scores, torch.as_tensor(is_pronoun, device=device))[rows]
    chances = torch.where(is_named, (reached * columns).sum(dim=1), 1 - reached.sum(dim=1))
    return -(weights * (chances + FLOOR).log()).sum().float()


def pair_loss(graph: AntecedentGraph, pairs: Sequence[KnownPair]) -> Tensor:
    """-log P of each of the `pairs` in one document's `graph`, weighted and summed. A pruned pair costs nothing."""
    (mentions,) = graph.mentions.documents
    document, spans = mentions.document, mentions.spans
    cores = np.array([_core(document, Span(*span)) for span in spans.tolist()]).reshape(-1, 2)
    usable = []
    for pair in pairs:
        pronoun = np.flatnonzero((spans == pair.pronoun).all(axis=1))
        others = _standing_for(document, cores, _core(document, pair.other), pair.corefer)
        others[pronoun] = False
        if len(pronoun) and others.any():
            usable.append((pronoun[0], others, pair.corefer, pair.weight))
    if not usable:
        return graph.scores.new_zeros(())
    rows, columns, corefer, weights = (
        torch.as_tensor(np.array(part), device=graph.scores.device) for part in zip(*usable, strict=True)
    )
    together = (same_entity(graph.antecedents, graph.scores)[rows] * columns).amax(dim=1)
    return -(weights * (torch.where(corefer, together, 1 - together) + FLOOR).log()).sum().float()


def _core(document: Document, span: Span) -> Span:
    """Schemes differ on whether a possessive ending is part of the mention."""
    is_marked = document.words[span.last] in word_lists(document.language).possessive_markers
    return Span(span.first, span.last - (span.last > span.first and is_marked))


def _lowered(document: Document, span: Span) -> str:
    return " ".join(document.words[span.first : span.last + 1]).lower()


def _extending(document: Document, spans: np.ndarray, labelled: Span) -> np.ndarray:
    """Which of the (M, 2) spans add a modifier to the labelled one, as "the lease of the shop" does to "the lease"."""
    following = document.words[labelled.last + 1 : labelled.last + 2]
    makes_another = not word_lists(document.language).possessive_markers.isdisjoint(following) or following in (
        ["and"],
        ["or"],
    )
    return (spans[:, 0] == labelled.first) & (spans[:, 1] > labelled.last + 1) & (not makes_another)


def _standing_for(document: Document, spans: np.ndarray, labelled: Span, corefer: bool) -> np.ndarray:
    """Which of the (M, 2) spans are the labelled one: (M,).

    "Dr. Mara Voss" or "Mara Voss, who won" count for "Mara Voss", and the other way round, so that a label never forces
    another scheme's boundaries on the model. The bare "nurse" of "the nurse" counts only where the two do not
    `corefer`. Otherwise a model could meet every label by linking a pronoun to all the bare nouns.
    """
    words, lists = document.words, word_lists(document.language)
    first, last = spans.T
    exact = (first == labelled.first) & (last == labelled.last)
    if labelled.first == labelled.last and lists.is_pronoun(words[labelled.first]):
        return exact
    after_the_shorter = np.minimum(np.minimum(last, labelled.last) + 1, len(words) - 1)
    before_a_comma = np.array([words[place] == "," for place in after_the_shorter.tolist()], dtype=bool)
    same_end = last == labelled.last
    for index in np.flatnonzero(same_end).tolist():  # but "the wife of John" is not John
        extra = words[min(first[index], labelled.first) : max(first[index], labelled.first)]
        is_bare = first[index] > labelled.first and not words[first[index]][:1].isupper()
        same_end[index] = not (corefer and is_bare) and not any(word.lower() in lists.connectives for word in extra)
    return same_end | ((first == labelled.first) & before_a_comma)

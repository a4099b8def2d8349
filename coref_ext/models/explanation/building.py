"""From a recorded pass and the entity builder's result to an `Explanation`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.document import Span, spans_from
from coref_ext.entities.grouping import DecodedSpans, Grouping, Join
from coref_ext.errors import InputError
from coref_ext.models.explanation.recording import SegmentRecord, recording
from coref_ext.models.explanation.result import (
    BuilderChange,
    BuilderJoin,
    Candidate,
    Edge,
    ExplainedMention,
    Explanation,
    Place,
    Settings,
    SiblingTerms,
)
from coref_ext.models.resolver import CorefResolver
from coref_ext.resolution import Resolution

CONTEXT_WORDS = 4  # on each side of a mention
DECIMALS = 4


def explain(model: CorefResolver, passage: Passage, candidates: int = 3, all_spans: bool = False) -> Explanation:
    """Runs the model on one document, and says why each mention got its link.

    Args:
        model: in evaluation mode.
        passage: the document.
        candidates: how many of each mention's best to give. One that some stage chose is given anyway.
        all_spans: also explain the kept spans that have no entity, no link at any stage and no s_m above 0.
    """
    if type(candidates) is not int or candidates < 1:
        raise InputError(f"candidates must be a whole number of at least 1, not {candidates!r}")
    with torch.no_grad(), recording(model) as records:
        [linked] = model.run([passage]).linked(model.singleton_threshold)
    grouping = model.entity_builder(linked)
    explainer = _Explainer(linked, grouping, candidates)

    mentions = [
        explainer.kept_span(record, row)
        for record, row in _own_rows(records)
        if all_spans or explainer.is_mention(record, row)
    ]
    left_out = len(linked.spans) - len(mentions)
    mentions += map(explainer.bare, explainer.entity_of.keys() - set(explainer.spans))  # those that rules added
    mentions = sorted(map(explainer.with_builder, mentions), key=lambda mention: mention.place.span)

    scorer = model.sibling_scorer if model.decoder.needs_siblings else None
    gamma = None if scorer is None else scorer.arc_weight
    settings = Settings(model.decoder.link_threshold, model.temperature, model.average_passes, gamma)
    entities = Resolution(linked.document, grouping.clusters, grouping.confidences, grouping=grouping).entities
    return Explanation(linked.document.id, settings, [entity.name for entity in entities], mentions, left_out)


def _own_rows(records: list[SegmentRecord]) -> Iterator[tuple[SegmentRecord, int]]:
    """Each kept span in the segment that linked it. A later segment may recall it, but cannot change its link."""
    done = 0
    for record in records:
        yield from ((record, row) for row in np.flatnonzero(record.ranks >= done).tolist())
        done = record.ranks[-1] + 1


def _figure(value: float) -> float:
    return round(float(value), DECIMALS) + 0.0  # never -0.0


class _Explainer:
    """Puts one document's indices and arrays into words and figures."""

    def __init__(self, linked: DecodedSpans, grouping: Grouping, candidates: int) -> None:
        self._document, self._links, self._rules, self._count = (
            linked.document,
            linked.links,
            grouping.rules,
            candidates,
        )
        self.spans = spans_from(*linked.spans.T.tolist())
        self.entity_of = {span: number for number, cluster in enumerate(grouping.clusters) for span in cluster}
        self._joins: dict[Span, list[Join]] = defaultdict(list)
        for join in grouping.joins:
            self._joins[join.span].append(join)

    def is_mention(self, record: SegmentRecord, row: int) -> bool:
        """Whether any stage took this kept span for a mention. Most kept spans are none."""
        is_linked = any(tree[row] != ROOT for tree in (record.unrefined, record.first_order, record.decoded))
        return is_linked or record.s_m[row] > 0 or self.spans[record.ranks[row]] in self.entity_of

    def bare(self, span: Span) -> ExplainedMention:
        """A mention without the model's figures."""
        words, after = self._document.words, span.last + 1
        context = words[max(0, span.first - CONTEXT_WORDS) : span.first], words[after : after + CONTEXT_WORDS]
        return ExplainedMention(
            self._place(span), (" ".join(context[0]), " ".join(context[1])), self.entity_of.get(span)
        )

    def kept_span(self, record: SegmentRecord, row: int) -> ExplainedMention:
        """All that the network and the decoder did with a span."""
        rank, scores = record.ranks[row], record.scores[row]
        chosen = [tree[row] for tree in (record.unrefined, record.first_order, record.decoded)]
        best_first = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
        columns = [one for n, one in enumerate(best_first) if n < self._count or record.candidates[row, one] in chosen]
        edges = [zip(senders[row], map(_figure, weights[row]), strict=True) for senders, weights in record.edges]
        unrefined, first_order, decoded = (self._place_or_none(record, index) for index in chosen)
        return replace(
            self.bare(self.spans[rank]),
            s_m=_figure(record.s_m[row]),
            candidates=[self._candidate(record, row, column) for column in columns],
            no_link_probability=_figure(max(0, 1 - self._links.probabilities[rank].sum())),
            edges=[[Edge(self._place_in(record, one), weight) for one, weight in own if weight] for own in edges],
            unrefined=unrefined,
            first_order=first_order,
            decoded=decoded,
        )

    def with_builder(self, mention: ExplainedMention) -> ExplainedMention:
        """Adds what the entity builder made of the decoder's link. It is kept if both ends are in one entity."""
        antecedent = mention.decoded.span if mention.decoded else None
        joins = [
            BuilderJoin(None if join.other is None else self._place(join.other), self._rules.get(join))
            for join in self._joins[mention.place.span]
            if antecedent is None or join.other != antecedent
        ]
        change: BuilderChange | None
        if antecedent is None:
            change = "added" if joins else None
        elif mention.entity is not None and mention.entity == self.entity_of.get(antecedent):
            change = "kept"
        else:
            change = "moved" if joins else "refused"
        return replace(mention, builder=change, joins=joins)

    def _candidate(self, record: SegmentRecord, row: int, column: int) -> Candidate:
        cell, index, table, siblings = (row, column), record.candidates[row, column], record.siblings, None
        if table is not None and not np.isnan(table.gain[cell]):
            previous, following = (self._place_or_none(record, one[cell]) for one in (table.previous, table.next))
            figures = (_figure(one[cell]) for one in (table.term, table.next_change, table.gain))
            siblings = SiblingTerms(previous, following, *figures)
        priors, s_c, selection = (
            None if one is None else _figure(one[cell]) for one in (record.priors, record.s_c, record.selection)
        )
        return Candidate(
            place=self._place_in(record, index),
            s_m=_figure(record.s_m[index]),
            priors=priors,
            s_c=s_c,
            s_a=[_figure(one[cell]) for one in record.s_a],
            score=_figure(record.scores[cell]),
            probability=_figure(self._links.probabilities[record.ranks[row], column]),
            selection=selection,
            siblings=siblings,
        )

    def _place(self, span: Span) -> Place:
        return Place(self._document.text_of(span), span, *self._document.characters(span))

    def _place_in(self, record: SegmentRecord, index: int) -> Place:
        return self._place(self.spans[record.ranks[index]])

    def _place_or_none(self, record: SegmentRecord, index: int) -> Place | None:
        return None if index == ROOT else self._place_in(record, index)

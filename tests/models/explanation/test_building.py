from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from scipy.special import softmax

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Join
from coref_ext.errors import InputError
from coref_ext.models.explanation.building import explain
from coref_ext.models.explanation.recording import recording
from tests.support import DOCUMENTS, SYSTEMS, build_model, plain_ffnn, random_document, randomise, run

SEGMENTS = {"blocks": {"block_words": 25, "recent_spans": 6, "recent_entities": 3}}
MODELS = {
    **{system: (system, {}) for system in [*SYSTEMS, "our-gnncr"]},
    "segments": ("gnncr", SEGMENTS),
    "segments, three passes averaged": ("our-gnncr", {"refiner__layers": 2, "temperature": 2, **SEGMENTS}),
    "sum of arcs": ("gnncr", {"sibling_scorer": {"type": "sum_of_arcs"}}),
    "no s_a": ("lee2018", {"antecedent_scorer": None}),
}
DOCUMENT = random_document(90)


@cache
def explained(name):
    """The model, its explanation of every span and candidate, and the graphs and tree of an ordinary pass."""
    system, changes = MODELS[name]
    model, graphs = randomise(build_model(system, **changes), scale=0.15), []
    with torch.no_grad(), model.decoder.register_forward_hook(lambda _, inputs, __: graphs.append(inputs[0])):
        [linked] = model.run([Passage(DOCUMENT)]).linked()
    return model, explain(model, Passage(DOCUMENT), candidates=100, all_spans=True), graphs, linked


def span_of(place):
    return place and place.span


@pytest.mark.parametrize("name", MODELS)
def test_the_terms_add_up_to_the_score_that_the_model_decodes(name):
    model, explanation, graphs, linked = explained(name)
    spans, scores = [Span(*span) for span in linked.spans.tolist()], {}
    for graph in graphs:  # a span's links are those of the first segment that has it
        for rank, columns, row in zip(graph.mentions.ranks, *graph.arrays, strict=True):
            own = {spans[graph.mentions.ranks[j]]: s for j, s in zip(columns, row, strict=True) if s > -np.inf}
            scores.setdefault(spans[rank], own)
    assert (len(graphs) > 2) == name.startswith("segments")
    assert [mention.place.span for mention in explanation.mentions] == spans
    assert sum(map(len, scores.values())) > 100

    for mention, antecedent in zip(explanation.mentions, linked.links.antecedents, strict=True):
        sums = {}
        for one in mention.candidates:
            s_a = np.mean(one.s_a if model.average_passes else one.s_a[-1:] or 0)
            sums[one.place.span] = mention.s_m + one.s_m + one.priors + (one.s_c or 0) + s_a
            assert one.score == pytest.approx(sums[one.place.span], abs=1e-3)
        assert sums == pytest.approx(scores[mention.place.span], abs=1e-3)
        probabilities = [mention.no_link_probability, *(one.probability for one in mention.candidates)]
        assert probabilities == pytest.approx(softmax(np.array([0, *sums.values()]) / model.temperature), abs=1e-3)
        assert span_of(mention.decoded) == (None if antecedent == ROOT else spans[antecedent])
        best = max(mention.candidates, key=lambda one: one.score, default=None)
        assert mention.first_order == (best.place if best and best.score > model.decoder.link_threshold else None)


def arcs_of(name):
    """(i, j, the explanation's candidate) for each arc of a document of one segment."""
    mentions = explained(name)[1].mentions
    index = {mention.place: number for number, mention in enumerate(mentions)}
    return [(index[mention.place], index[one.place], one) for mention in mentions for one in mention.candidates]


@torch.no_grad()
@pytest.mark.parametrize("name", ["lee2017", "lee2018", "gnncr", "our-gnncr"])
def test_each_term_is_its_own_equation(name):
    model, _, [graph], _ = explained(name)
    pruner, mentions, g = model.antecedent_pruner, graph.mentions, graph.mentions.vectors
    for i, j, one in arcs_of(name)[::17]:
        pair = torch.tensor([i]), torch.tensor([[j]])

        def priors(features, tables, pair=pair):
            return sum(table(feature(mentions, *pair)).item() for feature, table in zip(features, tables, strict=True))

        versions = [g, graph.vectors] if model.refiner else [g]
        s_a = [model.antecedent_scorer(mentions, vectors, *pair).item() for vectors in versions]
        expected = [mentions.scores[j].item(), priors(pruner.features, pruner.priors), *s_a]
        assert [one.s_m, one.priors, *one.s_a] == pytest.approx(expected, abs=1e-3)
        if name == "lee2017":
            assert (one.s_c, one.selection) == (None, None)
        elif name == "our-gnncr":
            unit = torch.nn.functional.layer_norm(g, g.shape[1:])
            s_c = (pruner.bilinear(unit[i]) @ unit[j]).item() / g.size(1) ** 0.5
            s_c += priors(pruner.selection_features, pruner.selection_priors)
            assert (one.s_c, one.selection) == (None, pytest.approx(s_c, abs=1e-3))
        else:
            assert one.s_c == pytest.approx((pruner.bilinear(g[i]) @ g[j]).item(), abs=1e-3)


@pytest.mark.parametrize("name", ["lee2018", "gnncr"])
def test_the_edges_are_the_heaviest_of_a_softmax_over_the_unrefined_scores(name):
    mentions = explained(name)[1].mentions
    logits = [{mention.place: 0.0} for mention in mentions]
    for i, j, one in arcs_of(name):
        logits[i][one.place] = one.score - one.s_a[1] + one.s_a[0]
        if name == "gnncr":
            logits[j][mentions[i].place] = logits[i][one.place]
    for mention, own in zip(mentions, logits, strict=True):
        weights, [edges] = dict(zip(own, softmax(list(own.values())), strict=True)), mention.edges
        assert [edge.weight for edge in edges] == pytest.approx([weights[edge.place] for edge in edges], abs=1e-3)
        assert sum(edge.weight for edge in edges) == pytest.approx(sum(sorted(weights.values())[-3:]), abs=1e-3)
        earlier = {place: logit for place, logit in own.items() if place.span <= mention.place.span}
        assert (mention.unrefined or mention.place) == max(earlier, key=earlier.get)


@torch.no_grad()
def test_a_gain_is_what_the_link_adds_to_the_whole_trees_score():
    model, explanation, [graph], linked = explained("gnncr")
    scores = {(i, j): one.score for i, j, one in arcs_of("gnncr")}

    @cache
    def sibling_term(i, j, k):
        return 0 if k is None else 0.2 * plain_ffnn(model.sibling_scorer.feedforward, *graph.vectors[[i, j, k]]).item()

    def tree_score(tree):
        total, last_child = 0, {}
        for i, j in enumerate(tree):
            if j != ROOT:
                total, last_child[j] = total + 0.8 * scores[i, j] + sibling_term(i, j, last_child.get(j)), i
        return total

    tree, weighed = linked.links.antecedents.tolist(), [arc for arc in arcs_of("gnncr") if arc[2].siblings]
    assert any(one.siblings.previous and one.siblings.next for _, _, one in weighed)
    for i, j, one in weighed:
        with_link, without = (tree_score([*tree[:i], choice, *tree[i + 1 :]]) for choice in (j, ROOT))
        k = max((k for k in range(i) if tree[k] == j), default=None)
        assert one.siblings.previous == (None if k is None else explanation.mentions[k].place)
        expected = sibling_term(i, j, k), with_link - without
        assert (one.siblings.term, one.siblings.gain) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["gnncr", "our-gnncr", "segments", "sum of arcs"])
def test_the_second_order_decoder_took_each_spans_highest_gain(name):
    mentions = explained(name)[1].mentions
    for mention in mentions:
        gains = {None: 0} | {one.place: one.siblings.gain for one in mention.candidates if one.siblings}
        assert gains[mention.decoded] == pytest.approx(max(gains.values()), abs=1e-3)
    assert any(mention.decoded != mention.first_order for mention in mentions)


def test_by_default_it_gives_the_mentions_with_their_best_and_chosen_candidates():
    model, whole, _, _ = explained("sum of arcs")
    short = explain(model, Passage(DOCUMENT), candidates=1)
    every = {mention.place: mention for mention in whole.mentions}
    assert len(short.mentions) + short.spans_left_out == len(every)
    assert {one.place for one in short.mentions} >= {place for place, one in every.items() if one.entity is not None}
    for mention in short.mentions:
        best = [one.place for one in every[mention.place].candidates[:1]]
        chosen = {*best, mention.unrefined, mention.first_order, mention.decoded} - {None}
        assert {one.place for one in mention.candidates} == chosen
    with pytest.raises(InputError, match="at least 1"):
        explain(model, Passage(DOCUMENT), candidates=0)


def test_it_says_what_the_entity_builder_changed(monkeypatch):
    model, before, _, _ = explained("necr")
    assert {(one.builder, one.decoded is None) for one in before.mentions} == {("kept", False), (None, True)}
    kept, moved, refused = [one for one in before.mentions if one.decoded][-3:]
    first, new = before.mentions[0].place.span, Span(0, 40)
    joins = [Join(kept.place.span, kept.decoded.span, 1), Join(moved.place.span, new, 1), Join(new, None, 1)]
    clusters = [[kept.decoded.span, kept.place.span], [new, moved.place.span]]
    grouping = Grouping(clusters, [[1, 1], [1, 1]], joins, rules={joins[2]: "given_name"})
    monkeypatch.setattr(model, "entity_builder", lambda _: grouping)

    explanation = explain(model, Passage(DOCUMENT), all_spans=True)
    after = {one.place.span: one for one in explanation.mentions}
    changes = [after[span].builder for span in (first, kept.place.span, moved.place.span, refused.place.span, new)]
    assert changes == [None, "kept", "moved", "refused", "added"]
    assert [(span_of(join.place), join.rule) for join in after[moved.place.span].joins] == [(new, None)]
    assert (after[new].s_m, after[new].entity) == (None, 1)
    assert "joined it to a name from outside the text, by the rule given_name." in str(explanation)


@pytest.mark.parametrize("sentences", [[], [["Mara"]]])
def test_a_text_with_nothing_to_link(sentences):
    explanation = explain(explained("our-gnncr")[0], Passage(Document(sentences)), all_spans=True)
    assert [mention.candidates for mention in explanation.mentions] == [[]] * len(sentences)
    assert f"Mentions: {len(sentences)}." in str(explanation)


def test_recording_ignores_other_threads_and_leaves_no_hook():
    model = explained("gnncr")[0]
    with recording(model) as records, ThreadPoolExecutor(1) as pool:
        pool.submit(run, model, *(replace(one, clusters=None) for one in DOCUMENTS)).result()
    assert records == []
    assert not any(part._forward_hooks for part in (model.antecedent_pruner, model.antecedent_scorer, model.decoder))

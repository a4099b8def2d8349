"""Learning from a teacher and from GUM's annotations, against each loss written plainly."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Annotation, SoftLabel, Span
from coref_ext.objectives.antecedents import Antecedents, Teacher
from coref_ext.objectives.mentions import GoldMentions, MentionHeads, MentionKinds
from tests.support import DOCUMENTS, build_model, randomise

RACE = DOCUMENTS[3]  # Mara said she won the race . Tom saw her finish it , and he cheered .
TYPES = ["event", "person"]


@pytest.fixture(scope="module")
def model():
    changes = {"entity_types": TYPES, "spans_per_word": 1, "allow_crossing": True}
    return randomise(build_model("necr", **{f"mention_detector__{key}": value for key, value in changes.items()}))


def scores_of(model, document):
    return model.run([Passage(document)], decode=False).labelled


def test_the_loss_is_the_cross_entropy_between_entities(model):
    mara, she, tom, her, he = (Span(word, word) for word in (0, 2, 7, 9, 14))
    teacher = {
        mara: SoftLabel(0, 1),
        she: SoftLabel(0, 1, ((0, 0.9),)),
        tom: SoftLabel(1, 1),
        her: SoftLabel(0, 1, ((0, 0.6), (1, 0.3))),
        he: SoftLabel(1, 1, ((1, 0.5), (7, 0.2))),  # no candidate is in entity 7
    }
    scores = scores_of(model, replace(RACE, mentions=list(teacher)).with_labels(soft_labels=teacher))
    graph, spans, plain = scores.graphs[0].graph, list(teacher), 0
    for row, span in enumerate(spans):
        links = torch.cat([torch.zeros(1), graph.scores[row]]).softmax(0)
        rest = 1
        for entity, mass in teacher[span].antecedents:
            inside = [
                p for p, j in zip(links[1:], graph.antecedents[row], strict=True) if teacher[spans[j]].entity == entity
            ]
            if inside:
                plain, rest = plain - mass * sum(inside).log(), rest - mass
        plain = plain - rest * links[0].log()
    torch.testing.assert_close(Teacher()(scores), plain)
    assert Antecedents()(scores) == 0


def test_a_sure_teacher_is_gold(model):
    teacher = {
        span: SoftLabel(number, 1.0, ((number, 1.0),) if place else ())
        for number, cluster in enumerate(RACE.clusters)
        for place, span in enumerate(cluster)
    }
    for document in (RACE, replace(RACE, mentions=list(teacher))):
        gold, distilled = scores_of(model, document), scores_of(model, document.with_labels(soft_labels=teacher))
        torch.testing.assert_close(Teacher()(distilled), Antecedents()(gold))
        torch.testing.assert_close(GoldMentions()(distilled), GoldMentions()(gold))
        assert Teacher()(gold) == 0


ANNOTATIONS = {
    Span(0, 0): Annotation("person", 0),
    Span(4, 5): Annotation("event", 5),
    Span(9, 11): Annotation("a type that the model lacks"),
}


def test_the_loss_of_singletons_and_types(model):
    scores = scores_of(model, RACE.with_labels(annotations=ANNOTATIONS))
    (_, considered), plain = scores.considered[0], 0
    for span, logits in zip(map(tuple, considered.spans.tolist()), considered.kinds, strict=True):
        refers = logits[0].sigmoid()
        plain = plain - (refers if span in ANNOTATIONS else 1 - refers).log()
        if span in ANNOTATIONS and ANNOTATIONS[span].type in TYPES:
            plain = plain - logits[1:].softmax(0)[TYPES.index(ANNOTATIONS[span].type)].log()
    torch.testing.assert_close(MentionKinds()(scores), plain, rtol=1e-4, atol=1e-3)
    assert MentionKinds()(scores_of(model, RACE)) == 0


def test_the_loss_of_heads(model):
    scores = scores_of(model, RACE.with_labels(annotations=ANNOTATIONS))
    logits = scores.considered[0][1].head_logits
    assert not np.isclose(logits[4].item(), logits[5].item())
    torch.testing.assert_close(MentionHeads()(scores), -logits[4:6].softmax(0)[1].log())

import json
import lzma

import numpy as np
import pytest
import torch

from coref_ext.dataset_readers.loader import CorefLoader, Corpus
from coref_ext.dataset_readers.model_labelled import read_model_labelled
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree
from coref_ext.document import Document, SoftLabel, Span
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.entities.types import TypedSpans
from coref_ext.errors import InputError
from recipes.data import stand_off, teacher_labels, teacher_outputs
from recipes.data.teacher_labels import voted
from tests.support import DOCUMENTS, build_model, write_lines

MARA, SHE, TOM, HER = (Span(word, word) for word in (0, 2, 7, 9))


def teacher_output(mentions, last_row, types):
    """Only the last span has antecedents."""
    spans, size = np.array(list(mentions)), len(mentions)
    masses = np.zeros((size, size - 1))
    masses[-1] = last_row
    links = AntecedentTree(np.full(size, ROOT), np.tile(np.arange(size - 1), (size, 1)), masses)
    typed = TypedSpans(["animal", "person"], spans[:1], np.ones(1), np.array([types]))
    return DecodedSpans(DOCUMENTS[3], spans, np.array(list(mentions.values())), np.zeros(size, bool), links, typed)


def test_teachers_are_averaged_by_entity():
    one = teacher_output({MARA: 1, SHE: 1, TOM: 0.5, Span(8, 8): 0.01, HER: 1}, [0.25, 0.5, 0.125, 0], [0.6, 0.4])
    other = teacher_output({MARA: 0.5, SHE: 1, HER: 1}, [0.25, 0.25], [0.1, 0.9])
    assert teacher_labels.soft_labels([[MARA, SHE, HER]], [one, other]) == {
        MARA: SoftLabel(0, 0.75, (), 1.0, "person"),
        SHE: SoftLabel(0, 1.0),
        TOM: SoftLabel(1, 0.25),
        HER: SoftLabel(0, 1.0, ((0, 0.625), (1, 0.062))),
    }


def test_a_pruned_span_counts_as_unlinked_in_a_vote():
    one = teacher_output({MARA: 1, TOM: 0.5, HER: 1}, [0.5, 0.25], [1, 0])
    other = teacher_output({MARA: 0.5, SHE: 1}, [0.4], [1, 0])
    both = voted([one, other])
    assert both.spans.tolist() == [list(span) for span in (MARA, SHE, TOM, HER)]
    assert both.mention_probabilities.tolist() == [0.75, 0.5, 0.25, 0.5]
    assert (both.links.candidates[3].tolist(), both.links.probabilities[3].tolist()) == ([0, 2], [0.25, 0.125])
    assert both.links.antecedents.tolist() == [ROOT] * 4
    assert voted([one]).links.antecedents.tolist() == [ROOT, ROOT, 0]


def test_votes_for_two_mentions_of_one_entity_add_up():
    rows = [0.6, 0, 0.4], [0, 0.5, 0.5]
    votes = [teacher_output({MARA: 1, SHE: 1, TOM: 1, HER: 1}, row, [1, 0]) for row in rows]
    assert voted(votes).links.antecedents.tolist() == [ROOT, ROOT, ROOT, 2]
    for one in votes:
        one.links.probabilities[1, 0] = 1
    assert voted(votes).links.antecedents.tolist() == [ROOT, 0, ROOT, 0]


@pytest.fixture
def text(tmp_path):
    wrong = [{"id": one.id, "sentences": one.sentences, "clusters": [[[0, 0], [1, 1]]]} for one in DOCUMENTS]
    return str(write_lines(tmp_path / "text.jsonl", *wrong))


def test_a_student_trains_on_the_teachers_labels_and_not_the_corpuss(archive, resolver, text, tmp_path):
    teacher_labels.label(text, output := tmp_path / "out.jsonl", [str(archive)])
    labelled = list(read_model_labelled(output))
    teacher = resolver.predictor._model
    found = (consistent_entities(teacher_outputs.teacher_output(teacher, Document(one.sentences))) for one in DOCUMENTS)
    assert [one.clusters for one in labelled] == [one.clusters for one in found]
    assert dict(labelled[3].labels.soft_labels[SHE].antecedents)[labelled[3].labels.soft_labels[MARA].entity] > 0.5

    student = build_model().train()
    loader = CorefLoader(CorefReader(), {"a": output}, batch_size=4, corpora={"a": Corpus(model_labelled=True)})
    scores = student.run(next(iter(loader))["passages"], decode=False).labelled
    loss = student.objectives["teacher"](scores)
    assert torch.autograd.grad(loss, student.antecedent_scorer.feedforward.output.weight)[0].any()


def test_a_stopped_run_goes_on(archive, text, tmp_path, monkeypatch):
    seen, asked = [], teacher_outputs.teacher_output

    def stopping_once(teacher, document):
        seen.append(document.id)
        if len(seen) == 4:
            raise KeyboardInterrupt
        return asked(teacher, document)

    monkeypatch.setattr(teacher_outputs, "teacher_output", stopping_once)
    monkeypatch.setattr(teacher_outputs, "SHARD_DOCUMENTS", 2)
    with pytest.raises(KeyboardInterrupt):
        teacher_labels.label(text, tmp_path / "out.jsonl", [str(archive)])
    teacher_labels.label(text, tmp_path / "out.jsonl", [str(archive)])
    ids = [one.id for one in DOCUMENTS]
    assert seen == ids + ids[2:]
    assert [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == ids
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "teacher-outputs", "text.jsonl"]


def test_a_file_without_probabilities_is_refused(text):
    with pytest.raises(InputError, match=r"text.jsonl.*1.*teacher_labels.py"):
        list(read_model_labelled(text))


def test_labels_are_stored_without_their_text_and_fit_no_other(archive, text, tmp_path):
    teacher_labels.label(text, whole := tmp_path / "out.jsonl", [str(archive)])
    stand_off.strip(whole, labels := tmp_path / "labels.json.xz")
    assert b"Mara" not in lzma.decompress(labels.read_bytes())
    stand_off.restore(labels, text, again := tmp_path / "again.jsonl")
    assert list(read_model_labelled(again)) == list(read_model_labelled(whole))
    other = write_lines(tmp_path / "other.jsonl", {"id": "new", "sentences": [["Hello"]]})
    with pytest.raises(InputError, match="no labels for the words of new"):
        stand_off.restore(labels, str(other), again)

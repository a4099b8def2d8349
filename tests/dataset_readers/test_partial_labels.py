import pytest
import torch
from allennlp.common.checks import ConfigurationError

from coref_ext.dataset_readers.loader import CorefLoader
from coref_ext.dataset_readers.partial_labels import PartialCorpus, known_pairs
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.document import Document, Span
from tests.support import TRAIN, build_model, run, write_lines

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref"
ROW = "a\tIt rained. Mara saw Ines and she won.\tshe\t29\tMara\t11\t{}\tInes\t20\t{}"


def spelt(document, pairs):
    return [(document.text_of(pair.pronoun), document.text_of(pair.other), pair.corefer) for pair in pairs]


def loader_with(path, **corpus):
    paths, partial = {"main": TRAIN, "side": path}, {"side": PartialCorpus(**corpus)}
    return CorefLoader(CorefReader(), paths, partial_labels=partial)


def test_a_pronoun_is_paired_with_the_nearest_mentions_and_its_antecedent():
    words = ["Mara", "A", "B", "C", "D", "E", "her", "herself"]
    clusters = [[Span(0, 0), Span(6, 6), Span(7, 7)], *([Span(place, place)] for place in range(1, 6))]
    document = Document([words], clusters=clusters)
    assert spelt(document, known_pairs(document)) == [
        *(("her", other, False) for other in "BCDE"),
        ("her", "Mara", True),
        *(("herself", other, False) for other in "CDE"),
        ("herself", "her", True),
    ]


def test_each_batch_gains_windows_that_have_pairs_and_no_clusters(tmp_path):
    gap = write_lines(tmp_path / "gap.tsv", HEADER, ROW.format("FALSE", "TRUE"))
    batches = [batch["passages"] for batch in loader_with(gap, per_batch=2, window_words=7, weight=3)]
    assert [len(batch) for batch in batches] == [3] * 4
    main, side, _ = batches[0]
    assert (main.known_pairs, side.document.clusters, side.document.words[0]) == (None, None, "Mara")
    assert spelt(side.document, side.known_pairs) == [("she", "Mara", False), ("she", "Ines", True)]
    assert {pair.weight for pair in side.known_pairs} == {3}


@pytest.mark.slow
@pytest.mark.parametrize(("answers", "name"), [(("TRUE", "FALSE"), "Mara"), (("FALSE", "TRUE"), "Ines")])
def test_a_model_learns_the_answer_from_the_pairs_alone(answers, name, tmp_path):
    gap = write_lines(tmp_path / "gap.tsv", HEADER, ROW.format(*answers))
    _, side = next(iter(loader_with(gap)))["passages"]
    model = build_model(mention_detector__max_width=1).train()
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(40):
        optimizer.zero_grad()
        model([side])["loss"].backward()
        optimizer.step()
    entities = [set(map(side.document.text_of, one)) for one in run(model.eval(), side.document)["clusters"][0]]
    assert [entity & {"Mara", "Ines"} for entity in entities if "she" in entity] == [{name}]


def test_a_corpus_that_labels_no_pronoun_is_refused(tmp_path):
    names = write_lines(tmp_path / "names.jsonl", {"tokens": ["Mara", "Mara"], "clusters": [[[0, 0], [1, 1]]]})
    with pytest.raises(ConfigurationError, match=r"names\.jsonl is named in partial_labels, but labels no pronoun"):
        loader_with(names)


def test_an_exhaustive_corpus_gives_every_earlier_name_or_none_and_trains(tmp_path):
    words = ["It", "seems", "Mara", ",", "the", "pilot", ",", "said", "she", "won", "before", "Voss", "left"]
    line = {"tokens": words, "clusters": [[[0, 0]], [[2, 2], [4, 5], [8, 8], [11, 11]]]}
    _, window = next(iter(loader_with(write_lines(tmp_path / "side.jsonl", line), exhaustive=True)))["passages"]
    pairs = [("It", "It", False), ("she", "Mara", True), ("she", "the pilot", True)]
    assert spelt(window.document, window.known_pairs) == pairs
    assert build_model(mention_detector__min_spans=100, mention_detector__allow_crossing=True)([window])["loss"] > 0

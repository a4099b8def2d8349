import pickle
from importlib.metadata import entry_points

import pytest
import spacy
from spacy.tokens import DocBin

from coref_ext.errors import InputError

pytestmark = pytest.mark.slow

RACE = "Mara said  she won the race.\n\nTom saw her finish it, and he cheered."
GROUPS = {
    "coref_clusters_1": ["Mara", "she", "her"],
    "coref_clusters_2": ["the race", "it"],
    "coref_clusters_3": ["Tom", "he"],
}


@pytest.fixture(scope="module")
def nlp(archive):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("coref_ext", config={"archive": str(archive), "cuda_device": -1})
    return pipeline


def groups(doc):
    return {name: [span.text for span in group] for name, group in doc.spans.items()}


def test_spacy_finds_the_component_by_its_entry_point():
    assert entry_points(group="spacy_factories")["coref_ext"].load().__name__ == "make_component"


def test_pipe_fills_spans_over_spacys_own_tokens(nlp):
    empty, race, blank, short = nlp.pipe(["", RACE, " \n", "Hi"])
    assert groups(race) == GROUPS
    assert [token.text for token in race] == [token.text for token in nlp.make_doc(RACE)]
    assert race.spans["coref_clusters_2"].attrs["name"] == "the race"
    assert race._.coref_resolved.startswith("Mara said  Mara won the race.\n\nTom saw Mara")
    assert groups(empty) == groups(blank) == groups(short) == {}


def test_spacys_sentences_are_used_and_a_second_pass_replaces_the_first(nlp):
    doc = nlp.make_doc(RACE)
    for token in doc:
        token.is_sent_start = True
    doc.spans["coref_clusters_9"], doc.spans["7"] = [doc[:1]], [doc[:2]]
    found = groups(nlp(doc))
    assert found.pop("7") == ["Mara said"]
    assert "coref_clusters_9" not in found
    assert not any(" " in text for group in found.values() for text in group)


def test_pipelines_and_documents_survive_serialisation(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert groups(spacy.load(tmp_path)(RACE)) == GROUPS
    assert groups(pickle.loads(pickle.dumps(nlp.get_pipe("coref_ext")))(nlp.make_doc(RACE))) == GROUPS
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp(RACE)]).to_bytes()).get_docs(nlp.vocab)
    assert groups(doc) == GROUPS


def test_the_config_takes_the_rewriting_options(archive):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("coref_ext", config={"archive": str(archive), "once_per_sentence": True, "min_confidence": 0})
    doc = pipeline(RACE)
    assert doc._.coref_resolved == "Mara said  she won the race.\n\nTom saw Mara finish the race, and he cheered."
    assert [RACE[edit["start"] : edit["end"]] for edit in doc._.coref_edits] == ["her", "it"]


def test_a_bad_text_goes_to_the_error_handler_and_spares_its_batch(nlp, monkeypatch):
    component = nlp.get_pipe("coref_ext")
    monkeypatch.setattr(component._resolver.predictor._model.segments, "max_document_words", 20)
    texts, seen = [RACE, "word " * 21, RACE], []
    with pytest.raises(InputError, match="the limit is 20"):
        list(nlp.pipe(texts))

    nlp.set_error_handler(lambda name, _, docs, error: seen.append((name, [len(doc) for doc in docs], type(error))))
    try:
        assert [groups(doc) for doc in nlp.pipe(texts)] == [GROUPS, GROUPS]
        assert groups(nlp(texts[1])) == {}
    finally:
        nlp.set_error_handler(spacy.util.raise_error)
    assert seen == [("coref_ext", [21], InputError)] * 2

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.errors import InputError
from coref_ext.predictors.predictor import CorefPredictor
from tests.support import DOCUMENTS

pytestmark = pytest.mark.slow

RACE = "Mara said she won the race. Tom saw her finish it, and he cheered."
CLUSTERS = [[[0, 0], [2, 2], [9, 9]], [[4, 5], [11, 11]], [[7, 7], [14, 14]]]


@pytest.fixture(scope="module")
def predictor(resolver):
    return resolver.predictor


def with_options(predictor, **options):
    return CorefPredictor(predictor._model, predictor._dataset_reader, **options)


def texts(result):
    return [[mention["text"] for mention in entity["mentions"]] for entity in result["entities"]]


@pytest.mark.parametrize(
    "form",
    [
        {"document": RACE},
        {"text": RACE},
        {"document": DOCUMENTS[3].words},
        {"tokens": DOCUMENTS[3].words},
        {"sentences": DOCUMENTS[3].sentences, "speakers": ["-", "-"]},
        {"utterances": [{"speaker": "-", "text": RACE[:27]}, {"speaker": "-", "text": RACE[28:]}]},
        {"text": RACE, "clusters": "ignored"},
    ],
)
def test_every_form_gives_the_same_clusters(predictor, form):
    result = predictor.predict_json({"doc_key": 7, "genre": "news", **form})
    assert list(result)[:5] == ["id", "document", "clusters", "entities", "quotations"]
    assert (result["id"], result["document"], result["clusters"]) == (7, DOCUMENTS[3].words, CLUSTERS)


def test_entities_have_names_offsets_and_confidences(predictor):
    mara, race, tom = predictor.predict_json({"text": RACE})["entities"]
    assert [mara["name"], race["name"], tom["name"]] == ["Mara", "the race", "Tom"]
    assert mara["mentions"][1] == {"text": "she", "start": 10, "end": 13, "confidence": pytest.approx(1, abs=0.1)}


@pytest.mark.parametrize("text", ["", " ", "Hi", "Hi."])
def test_tiny_input_has_no_clusters(predictor, text):
    result = with_options(predictor, resolve=True, allennlp_keys=True).predict_json({"text": text})
    assert (result["clusters"], result["entities"], result["resolved"]) == ([], [], text)
    assert len(result["top_spans"]) == len(result["predicted_antecedents"]) == len(result["antecedent_indices"])


def test_whitespace_changes_no_mention(predictor):
    assert predictor.predict_json({"text": "  " + RACE.replace(" ", " \t ")})["clusters"] == CLUSTERS


def test_a_text_may_end_on_a_mention(predictor):
    assert "her" in texts(predictor.predict_json({"text": "Mara said she won the race. Tom saw her"}))[0]


@settings(max_examples=30)
@given(st.lists(st.text(max_size=6), min_size=3, max_size=3))
def test_offsets_slice_out_each_mention(predictor, noise):
    text = f"Zoë 🙂 {noise[0]}\n\n{RACE[:27]} {noise[1]}\r\n{RACE[28:]} {noise[2]}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predictor._model.decoder, "link_threshold", -1e4)
        mentions = [one for entity in predictor.predict_json({"text": text})["entities"] for one in entity["mentions"]]
    assert len(mentions) >= 10
    assert all(text[one["start"] : one["end"]] == one["text"] == one["text"].strip() != "" for one in mentions)


def test_only_given_mentions_are_clustered(predictor):
    assert predictor.predict_json({"text": RACE, "mentions": [[2, 2], [0, 0], [7, 7]]})["clusters"] == [
        [[0, 0], [2, 2]]
    ]
    assert predictor.predict_json({"text": RACE, "mentions": []})["clusters"] == []


def test_two_speakers_who_say_i_are_two_entities(predictor):
    turns = zip(["Ines", "Tom", "Ines", "Tom"], DOCUMENTS[2].sentences, strict=True)
    result = predictor.predict_json({"utterances": [{"speaker": who, "text": " ".join(said)} for who, said in turns]})
    assert sorted(words for words in texts(result) if "I" in words) == [["my", "I", "you"], ["you", "I", "me"]]


def test_rewriting_options(predictor):
    harbour = " ".join(DOCUMENTS[0].words)
    pronouns = with_options(predictor, resolve=True).predict_json({"text": harbour})["resolved"]
    assert "Mara had promised Mara's brother" in pronouns
    assert pronouns.endswith("pushed the boat out .")
    everything = with_options(predictor, all_mentions=True).predict_json({"text": harbour})["resolved"]
    assert everything.endswith("pushed the old boat out .")


def test_any_rewriting_option_asks_for_the_text_and_its_edits(predictor):
    first = with_options(predictor, min_confidence=0).predict_json({"text": RACE})["edits"][0]
    assert first == {"start": 10, "end": 13, "text": "Mara", "entity": 0, "confidence": pytest.approx(1, abs=0.1)}
    once = with_options(predictor, once_per_sentence=True).predict_json({"text": RACE})["resolved"]
    assert once == "Mara said she won the race. Tom saw Mara finish the race, and he cheered."
    quoted = with_options(predictor, keep_quotations=True).predict_json({"text": f'"{RACE}"'})
    assert quoted["edits"] == []
    with pytest.raises(InputError, match="min_confidence takes a number from 0 to 1"):
        with_options(predictor, min_confidence=2)


def test_allennlp_models_keys_describe_the_same_tree(predictor):
    for result in (
        predictor.predict(document=RACE),
        predictor.predict_tokenized(tokenized_document=DOCUMENTS[3].words),
    ):
        spans, rows = (
            result["top_spans"],
            zip(result["antecedent_indices"], result["predicted_antecedents"], strict=True),
        )
        links = [(spans[i], spans[row[column]]) for i, (row, column) in enumerate(rows) if column >= 0]
        assert result["clusters"] == CLUSTERS
        assert len(links) == 4
        assert all(any(span in cluster and head in cluster for cluster in CLUSTERS) for span, head in links)


def test_allennlp_models_rewriting(predictor):
    assert (
        predictor.coref_resolved(RACE) == "Mara said Mara won the race. Tom saw Mara finish the race, and Tom cheered."
    )
    doc = spacy.blank("en")("The twins  sold their car.")
    assert CorefPredictor.replace_corefs(doc, [[[0, 1], [4, 4]]]) == "The twins  sold the twins' car."


def test_instances_and_json_agree_and_gold_labels_reach_no_metric(predictor):
    instances = [predictor._dataset_reader.text_to_instance(document) for document in DOCUMENTS]
    predictor._model.get_metrics(reset=True)
    assert predictor.predict_batch_instance(instances)[3]["clusters"] == CLUSTERS
    assert predictor._model.get_metrics()["mention_recall"] == 0


def test_bad_json_raises(predictor):
    with pytest.raises(InputError, match="needs one of"):
        predictor.predict_json({"sentence": "Hi"})

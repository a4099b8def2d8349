import pytest

import coref_ext
from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping, Identity, Quotation
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json
from coref_ext.resolution import Quote, Resolution

EARLIER = "Tom said he hired Mara Lopez."
QUESTION = "When did she join?"


def cut_back(line, *clusters):
    """The result for `line`, had the model linked these words, which are counted from the context's first."""
    whole = document_from_json(line, gold=False)
    spans = [[Span(*span) for span in cluster] for cluster in clusters]
    return Resolution(whole, spans, [[1.0] * len(cluster) for cluster in clusters]).without_context()


@pytest.mark.parametrize(
    "context",
    [
        EARLIER,
        [EARLIER],
        [{"speaker": "Ann", "text": EARLIER}],
        [{"role": "assistant", "content": EARLIER}],
    ],
)
def test_the_context_gives_a_name_and_nothing_else(context):
    result = cut_back({"text": QUESTION, "context": context}, [(0, 0), (2, 2)], [(4, 5), (9, 9)])
    line = result.to_json(result.options)
    assert line["resolved"] == "When did Mara Lopez join?"
    assert line["edits"] == [{"start": 9, "end": 12, "text": "Mara Lopez", "entity": 0, "confidence": 1.0}]
    mention = {"text": "she", "start": 9, "end": 12, "confidence": 1.0}
    assert line["entities"] == [{"name": "Mara Lopez", "aliases": [], "mentions": [mention]}]
    assert (line["document"], line["clusters"]) == (["When", "did", "she", "join", "?"], [[[2, 2]]])
    assert result.source_span(9, 19) == (9, 12)
    assert "Tom" not in str(line)


def test_a_collection_may_spell_the_name():
    result = cut_back({"text": QUESTION, "context": EARLIER}, [(0, 0), (2, 2)], [(4, 5), (9, 9)])
    assert result.with_identities({0: Identity("e1", "Mara J. Lopez")}).resolved == "When did Mara J. Lopez join?"


def test_only_the_new_quotations_are_listed_with_their_confidence():
    whole = document_from_json({"text": '"Yes," she said.', "context": '"Go," said Mara.'}, gold=False)
    quotations = [Quotation(Span(1, 2), "Mara", 0, 0.9), Quotation(Span(8, 9), "Mara", 0, 0.7)]
    found = Grouping([[Span(5, 5), Span(11, 11)]], [[1.0, 1.0]], quotations=quotations)
    result = Resolution(whole, found.clusters, found.confidences, grouping=found).without_context()
    assert [(quote, quote.confidence) for quote in result.quotations] == [(Quote(1, 5, "Mara"), 0.7)]


def test_the_new_text_keeps_its_form():
    clusters = [(4, 5), (9, 9)]
    words = cut_back({"tokens": ["When", "did", "she", "join", "?"], "context": EARLIER}, clusters)
    assert words.resolved == "When did Mara Lopez join ?"
    page = {"text": "<p>When did <b>she</b> join? <code>she</code></p>", "context": "Tom said he hired Mara O&Neil."}
    assert cut_back(page, clusters).resolved == "<p>When did <b>Mara O&amp;Neil</b> join? <code>she</code></p>"


@pytest.mark.parametrize("context", ["", " ", [], [""], None])
def test_an_empty_context_is_none(context):
    assert document_from_json({"text": "Hi", "context": context}, gold=False) == document_from_json({"text": "Hi"})


def test_a_corpus_ignores_it():
    assert document_from_json({"text": "Hi", "context": 5}).words == ["Hi"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"context": 5}, "'context' must be a string or a list of turns"),
        ({"context": ["a", {"who": "b"}]}, r"'context\[1\]' must be a string, or an object with"),
        ({"context": "a", "mentions": [[0, 0]]}, "'mentions' cannot go with 'context'"),
        ({"context": "word " * 100}, "'context'.*over 10"),
    ],
)
def test_bad_contexts(keys, message):
    with pytest.raises(InputError, match=message):
        document_from_json({"text": "Hi", **keys}, gold=False, max_words=10)


@pytest.mark.slow
def test_with_a_model(tmp_path):
    resolver = coref_ext.load("coref://english-fast", min_confidence=0)
    turns = [
        {"role": "user", "content": "Who runs the lab?"},
        {"role": "assistant", "content": "Mara Lopez runs the lab. She is a chemist."},
    ]
    result = resolver.resolve(QUESTION, context=turns)
    assert result.resolved == "When did Mara Lopez join?"
    assert [entity.name for entity in result.entities] == ["Mara Lopez"]
    lines = resolver.predictor.predict_batch_json([{"id": 1, "text": QUESTION, "context": turns}, {"text": QUESTION}])
    assert [line["clusters"] for line in lines] == [[[[2, 2]]], []]
    with pytest.raises(InputError, match="a file takes no context"):
        resolver.resolve_file(tmp_path / "a.txt", tmp_path / "b.txt", context=EARLIER)

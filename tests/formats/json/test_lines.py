import json
import re

import numpy as np
import pytest

from coref_ext.document import Document, Source
from coref_ext.errors import DataWarning, InputError
from coref_ext.formats.json.lines import document_from_json, document_to_json, format_line, parse_line

WORDS = ["Mara", "left", ".", "She", "ran", "."]
SENTENCES = [WORDS[:3], WORDS[3:]]


@pytest.mark.parametrize("key", ["document", "text"])
def test_raw_text_keeps_its_offsets(key):
    text = "Zoë 🙂 left.\n\nShe  ran."
    document = document_from_json({key: text})
    assert document.words == ["Zoë", "🙂", "left", ".", "She", "ran", "."]
    assert [text[start:end] for start, end in document.source.raw.offsets] == document.words
    assert document_from_json(document_to_json(document)) == document


@pytest.mark.parametrize("key", ["document", "tokens"])
def test_a_list_of_words_has_no_sentences_and_no_id(key):
    assert document_from_json({key: WORDS}) == Document([WORDS], source=Source(has_sentences=False))


def test_utterances_give_speakers_and_one_text():
    turns = [{"speaker": "Al", "text": "I left."}, {"speaker": "-", "text": "Oh"}, {"speaker": 2, "text": "I ran."}]
    document = document_from_json({"utterances": turns})
    assert document.source.raw.text == "I left.\nOh\nI ran."
    assert document.speakers == ["Al", "Al", "Al", None, "2", "2", "2"]


@pytest.mark.parametrize("speakers", [["A", "-"], ["A", None], [["A"] * 3, ["-"] * 3], ["A"] * 3 + ["-"] * 3])
def test_speakers_by_sentence_or_by_word(speakers):
    assert document_from_json({"sentences": SENTENCES, "speakers": speakers}).speakers == ["A"] * 3 + [None] * 3


@pytest.mark.parametrize(
    "value", [{"text": ""}, {"text": " "}, {"tokens": []}, {"sentences": []}, {"sentences": [[]]}, {"utterances": []}]
)
def test_an_empty_document_is_fine(value):
    assert document_from_json(value).sentences == []


def test_odd_words_keep_their_positions():
    words = ["Mara", "", "\u200b", "left"]
    document = document_from_json({"sentences": [[], words], "speakers": ["A", "B"], "clusters": [[[0, 0], [3, 3]]]})
    assert document == Document([words], clusters=[[(0, 0), (3, 3)]], speakers=["B"] * 4)


def test_the_output_of_predict_is_read():
    line = {"id": 7, "document": WORDS, "clusters": [[[0, 0], [3, 3]]], "resolved": "", "genre": None}
    meant = Document([WORDS], "7", [[(0, 0), (3, 3)]], source=Source(has_sentences=False))
    assert document_from_json(line) == meant
    with pytest.warns(DataWarning, match="'clusters' were read, and not their 'entities', which differ: 1"):
        assert document_from_json({**line, "entities": []}) == meant


def test_the_output_of_e2e_coref_is_read():
    line = {"doc_key": "nw", "sentences": SENTENCES, "clusters": [], "predicted_clusters": [[[0, 0], [3, 3]]]}
    assert document_from_json(line) == Document(SENTENCES, "nw", [[(0, 0), (3, 3)]], genre="nw")
    with pytest.warns(DataWarning, match="not their 'predicted_clusters'"):
        assert document_from_json({**line, "clusters": [[[1, 1]]]}).clusters == [[(1, 1)]]


def test_whole_numbers_may_have_a_point():
    assert json.dumps(document_from_json({"tokens": WORDS, "mentions": [[0.0, 1.0]]}).mentions) == "[[0, 1]]"


def test_given_mentions_are_kept_and_gold_is_ignored_on_request():
    line = {"tokens": WORDS, "mentions": [[3, 3], [0, 0], [3, 3]], "clusters": "nonsense"}
    document = document_from_json(line, gold=False)
    assert (document.mentions, document.clusters) == ([(0, 0), (3, 3)], None)


def test_a_span_in_two_clusters_stays_in_the_first():
    with pytest.warns(DataWarning, match="spans listed again.*: 2$"):
        document = document_from_json({"tokens": WORDS, "clusters": [[[3, 3], [0, 0]], [[3, 3], [4, 4]], [[0, 0]]]})
    assert document.clusters == [[(3, 3), (0, 0)], [(4, 4)]]


def test_a_span_past_the_end_names_the_file_line_and_span(read):
    lines = [json.dumps({"tokens": WORDS, "clusters": [[[0, 0], [3, last]]]}) for last in (3, 4, 5, 6, 3)]
    with pytest.raises(InputError, match=r"own.jsonl, line 4: 'clusters\[0\]\[1\]' is the span \[3, 6\].* 6 words"):
        read("\n".join(lines), "own.jsonl")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "not valid JSON (Expecting ',' delimiter at character 13)"),
        ('{"text": "a", "text": "b"}', 'the key "text" is given twice'),
        ('{"id": ' + "9" * 5000 + "}", "too many digits"),
        ('"Hi"', 'must be a JSON object such as {"text": "..."}, not "Hi"'),
        ('{"txt": "a"}', 'has the keys ["txt"]'),
        ('{"line": 3, "error": "bad"}', 'the error that predict gave for line 3 of its input: "bad"'),
        ('{"text": "a", "tokens": ["a"]}', "both 'text' and 'tokens'"),
        ('{"text": null}', "'text' must be a string, not null"),
        ('{"text": ["a"]}', "'text' must be a string, not [\"a\"]"),
        ('{"document": 3}', "'document' must be a string or a list of words, not 3"),
        ('{"tokens": "a b"}', "'tokens' must be a list of words, not \"a b\""),
        ('{"tokens": ["a", 1]}', "'tokens[1]' must be a string, not 1"),
        ('{"sentences": ["\\ud800"]}', "'sentences[0]' must be a list of words, not \"\\ud800\""),
        ('{"utterances": ["a"]}', "'utterances[0]' must be an object with 'text'"),
        ('{"utterances": [], "speakers": ["A"]}', "'speakers' cannot go with 'utterances'"),
        ('{"tokens": ["a"], "id": true}', "'id' must be a string or a whole number, not true"),
        ('{"tokens": ["a"], "genre": 1}', "'genre' must be a string, not 1"),
        ('{"tokens": ["a"], "speakers": ["A", "B"]}', "'speakers' has 2 entries"),
        ('{"tokens": ["a"], "speakers": [["A", "B"]]}', "'speakers[0]' has 2 entries, but its sentence has 1"),
        ('{"tokens": ["a"], "clusters": [[0, 0]]}', "'clusters[0][0]' must be a span [first, last]"),
        ('{"tokens": ["a"], "mentions": [[0, false]]}', "two whole numbers, not [0, false]"),
        ('{"tokens": ["a"], "mentions": [[0, 0.5]]}', "two whole numbers, not [0, 0.5]"),
        ('{"tokens": ["a"], "mentions": [[-1, 0]]}', "[-1, 0], which lies outside"),
        ('{"tokens": ["a", "b"], "mentions": [[1, 0]]}', "[1, 0], which ends before it starts"),
        ('{"tokens": ["a"], "raw": {"text": "b", "offsets": [[0, 1]]}}', "'raw.offsets[0]' must be the place of"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_names_the_key_and_value(line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        document_from_json(parse_line(line))


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ({"text": "Mara left."}, {"blocks": ["<p>"], "raw": {"html": ""}, "sentence_starts": "no", "characters": 10}),
        ({"sentences": SENTENCES}, {"format": 3, "raw": "text", "prose": {}, "corefud": True, "has_sentences": 1}),
        ({"tokens": WORDS, "id": "a"}, {"doc_key": [], "language": 0, "entities": ["Mara"], "text": None, "new": 1}),
    ],
)
def test_keys_that_other_tools_use_for_something_else_are_passed_over(line, theirs):
    assert document_from_json(line | theirs) == document_from_json(line)


def test_a_line_is_written_as_the_standard_library_would():
    value = {
        "text": 'Zoë said "no"\t\x00\\',
        "spans": [(0, 1), [2, 10**30]],
        "empty": [{}, []],
        "sure": [0.125, None, True],
    }
    assert format_line(value) == json.dumps(value, ensure_ascii=False)
    assert format_line([np.float64(0.5), "é\ud800\u2028"]) == '[0.5, "é\\ud800\\u2028"]'

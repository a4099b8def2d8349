from itertools import cycle, islice

import numpy as np
import pytest

import coref_ext
from coref_ext.errors import CorefError
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from tests.support import DOCUMENTS

pytestmark = pytest.mark.slow  # the `archive` fixture trains a model

RACE = "Mara said she won the race."


def test_one_text(resolver):
    result = resolver.resolve(RACE)
    assert result.resolved == "Mara said Mara won the race."
    assert [(mention.text, mention.start) for mention in result.entities[0].mentions] == [("Mara", 0), ("she", 10)]


def test_many_texts_of_any_form_keep_their_order(resolver):
    texts = [DOCUMENTS[0], "", {"id": "b", "text": RACE}, ["Hi"]]
    results = list(resolver.resolve_all(texts))
    assert [len(result.document.words) for result in results] == [len(DOCUMENTS[0].words), 0, 7, 1]
    assert (results[0].clusters, results[2].document.id) == (DOCUMENTS[0].clusters, "b")


def test_a_generator_may_refill_the_lists_inside_its_texts(resolver):
    def growing():
        history = []
        for text in ("Hi.", "Who won?"):
            history.append({"speaker": "Ann", "text": text})
            yield {"utterances": history}

    assert [len(result.document.words) for result in resolver.resolve_all(growing())] == [2, 5]


def test_an_endless_stream_is_read_lazily(resolver):
    assert len(list(islice(resolver.resolve_all(cycle([["Hi"]])), 3))) == 3


@pytest.mark.parametrize("bad", [None, float("nan"), 5, b"bytes", {"text": None}])
def test_a_bad_text_is_named_and_loses_none_of_the_others(resolver, bad):
    results = resolver.resolve_all([RACE, bad, RACE])
    assert next(results).clusters
    with pytest.raises(CorefError, match=r"^item 1: "):
        next(results)
    assert [result.resolved for result in results] == ["Mara said Mara won the race."]


def test_a_table_is_not_taken_for_its_columns_names(resolver):
    class Table(list):
        columns = ("text", "author")

    with pytest.raises(TypeError, match="give one column"):
        resolver.resolve_all(Table(Table.columns))


@pytest.mark.parametrize(
    "many", [["One text.", "Another text."], ("Hi.", RACE), ["Hi.", "No.", RACE], np.array([RACE]), iter([RACE])]
)
def test_many_texts_are_not_taken_for_words(resolver, many):
    with pytest.raises(CorefError, match="resolve_all"):
        resolver.resolve(many)


@pytest.mark.parametrize("words", [["She", "left", "New York", "\n"], {"tokens": ["New York", "won"]}])
def test_a_word_may_hold_a_space(resolver, words):
    assert "New York" in resolver.resolve(words).document.words


@pytest.mark.parametrize("line", [{"text": "a " * 900}, {"utterances": [{"text": "a b"}] * 450}])
def test_a_text_far_past_the_limit_is_refused_unsplit(resolver, monkeypatch, line):
    monkeypatch.setattr(resolver.predictor._model.segments, "max_document_words", 100)
    assert len(resolver.resolve('<p class="a b c">Hi</p>' * 100, format="html").document.words) == 100
    monkeypatch.setattr("coref_ext.markup.reading.find_words", None)
    with pytest.raises(CorefError, match="over 100 words"):
        resolver.resolve(line)


@pytest.mark.parametrize("one", [RACE, {"text": RACE}, DOCUMENTS[0]])
def test_one_text_is_not_taken_for_many(resolver, one):
    with pytest.raises(TypeError, match="use resolve"):
        resolver.resolve_all(one)


def test_options_of_a_call_win_over_the_resolvers(archive):
    resolver = coref_ext.load(archive, cuda_device=-1, once_per_sentence=True)
    assert resolver.resolve(RACE).resolved == RACE
    assert resolver.resolve(RACE, once_per_sentence=False).resolved == "Mara said Mara won the race."


def test_format_and_characters_are_as_on_a_line(resolver):
    texts = ["Mara said **she** won the race.", {"text": "See [b](c).", "format": "text"}]
    marked, plain = resolver.resolve_all(texts, format="markdown", characters=[{"name": "Mara Voss"}])
    assert (marked.resolved, marked.document.cast[0].name) == ("Mara said **Mara** won the race.", "Mara Voss")
    assert plain.document.source.format == "text"
    with pytest.raises(CorefError, match="already read"):
        resolver.resolve(DOCUMENTS[0], format="html")


def test_a_missing_archive_or_gpu_is_named(archive):
    with pytest.raises(CorefError, match=r"nothing\.tar\.gz: no such archive"):
        coref_ext.load("nothing.tar.gz")
    with pytest.raises(CorefError, match="no GPU number 99"):
        coref_ext.load(archive, cuda_device=99)


def test_batches_go_by_size_and_end_when_the_input_pauses():
    lines = [Line(number, "x" * 30_000) for number in range(7)]
    assert [len(batch) for batch in line_batches(lines)] == [3, 3, 1]
    assert [len(batch) for batch in line_batches(lines, most=2)] == [2, 2, 2, 1]
    assert [len(batch) for batch in line_batches(lines, more_waiting=lambda: False)] == [1] * 7

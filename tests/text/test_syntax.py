import pytest

from coref_ext.document import NO_HEAD, Document, Parse, Span
from coref_ext.text.syntax import Syntax

WORDS = ["Her", "old", "coach", ",", "Tom", ",", "hugged", "her"]
PARSE = Parse(
    ["PRP$", "JJ", "NN", ",", "NNP", ",", "VBD", "PRP"],
    [2, 2, 6, 4, 2, 6, NO_HEAD, 6],
    ["nmod:poss", "amod", "nsubj", "punct", "appos", "punct", "root", "obj"],
)


@pytest.fixture
def syntax():
    return Syntax.of(Document([WORDS]).with_labels(parse=PARSE))


def test_a_given_parse_is_used_as_it_is(syntax):
    assert (syntax.tags, syntax.heads, syntax.relations) == PARSE
    assert not syntax.is_guessed


def test_a_document_without_a_parse_gets_one_guess():
    document = Document([["Mara", "won"]])
    syntax = Syntax.of(document)
    assert syntax.is_guessed
    assert syntax.dependent(1, "nsubj") == 0
    assert Syntax.of(document) is syntax
    assert not Syntax.of(document.with_labels(parse=Parse(["NNP", "VBD"], [1, NO_HEAD], ["nsubj", "root"]))).is_guessed


def test_dependents_come_in_order(syntax):
    assert syntax.dependents(2) == [0, 1, 4]
    assert syntax.dependents(2, "appos", "amod") == [1, 4]
    assert syntax.dependents(7) == syntax.dependents(NO_HEAD) == []
    assert syntax.dependent(2) == 0
    assert syntax.dependent(2, "obj") is None


def test_ancestors_end_at_the_root(syntax):
    assert list(syntax.ancestors(3)) == [4, 2, 6]
    assert list(syntax.ancestors(6)) == []


@pytest.mark.parametrize(
    ("first", "last", "head"),
    [(0, 4, 2), (0, 7, 6), (0, 1, 0), (4, 5, 4), (5, 5, 5)],
    ids=["phrase", "sentence", "first of two", "not the higher comma", "a comma alone"],
)
def test_the_head_of_a_span(syntax, first, last, head):
    assert syntax.head_of(Span(first, last)) == head


def test_an_extent_covers_all_that_is_under_a_word(syntax):
    assert [syntax.extent(word) for word in (1, 2, 4, 6)] == [(1, 1), (0, 4), (3, 4), (0, 7)]

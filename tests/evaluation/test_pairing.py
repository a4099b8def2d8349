import pytest

from coref_ext.document import Document, Span
from coref_ext.errors import DataWarning, InputError
from coref_ext.evaluation.pairing import pair_documents


def documents(*ids):
    """Each has one mention, at its own place in the list."""
    return [Document([list("abcdef")], id, [[Span(place, place)]]) for place, id in enumerate(ids)]


@pytest.mark.parametrize(
    ("key", "response", "expected"),
    [
        (["a", "b", "c"], ["c", "a", "b"], {"a": 1, "b": 2, "c": 0}),
        ([None, None], [None, None], {"#1": 0, "#2": 1}),
        (["a", "b"], [None, None], {"a": 0, "b": 1}),
        ([None, None], ["b", "a"], {"#1": 0, "#2": 1}),
        ([None, "b", None], ["b", None, None], {"#1": 1, "b": 0, "#3": 2}),
    ],
)
def test_documents_match_by_id_and_else_by_position(key, response, expected):
    pairs = pair_documents(documents(*key), documents(*response))
    assert {pair.name: pair.response[0][0].first for pair in pairs} == expected


@pytest.mark.parametrize(
    ("key", "response", "message"),
    [
        ("ab", "a", "the response: lacks document b of the key"),
        ("a", "ab", "the response: has document b, not found in the key"),
        ("ab", "ac", "the response: lacks document b of the key; has document c, not found in the key"),
        ("abcdef", "a", "the response: lacks documents b, c, d and 2 more of the key"),
        ([None, None], [None], "the response: lacks document #2 of the key"),
        ("ab", "aba", "the response: document a is there 2 times"),
        ("aa", "a", "the key: document a is there 2 times"),
        ("", "a", "the key: holds no documents"),
    ],
)
def test_a_document_without_one_partner_is_named(key, response, message):
    with pytest.raises(InputError) as caught:
        pair_documents(documents(*key), documents(*response))
    assert str(caught.value) == message


def test_an_unlabelled_document_is_not_scored_as_empty():
    with pytest.raises(InputError, match="the key: no clusters are given for document a"):
        pair_documents([Document([list("abcdef")], "a")], documents("a"))


def test_token_counts_must_agree():
    with pytest.raises(InputError, match="document a has 5 tokens, but 6 in the key; token 2 is 'd' where the key"):
        pair_documents(documents("a"), [Document([list("abdef")], "a", [])])


def test_different_words_give_one_warning():
    with pytest.warns(DataWarning, match="2 of 2 documents, first in a: token 1 is 'X' where the key has 'b'") as seen:
        pairs = pair_documents(documents("a", "b"), [Document([list("aXcdef")], id, []) for id in "ab"])
    assert len(seen) == 1
    assert len(pairs) == 2


def test_nameless_documents_in_another_order_are_matched_by_their_words():
    keys = [Document([["Al", "saw", "himself"]], clusters=[[(0, 0), (2, 2)]]), Document([list("abc")], clusters=[])]
    assert [pair.response for pair in pair_documents(keys, keys[::-1])] == [key.clusters for key in keys]

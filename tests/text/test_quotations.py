"""Quotations, as books and news mark them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_ext.document import Document
from coref_ext.text.quotations import find_quotations, nested_quotations, paragraph_starts
from coref_ext.text.tokenize import tokenize


def quoted(text):
    document = tokenize(text)
    return [" ".join(document.text_of(span).split()) for span in find_quotations(document)]


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "«»"])
@pytest.mark.parametrize("gap", [" ", "\n", "\r\n", "\n\n"])
def test_every_style_of_mark(marks, gap):
    text = f"<I don't know,> said Ann. <Ask\nTom.>{gap}<Why?>".translate(str.maketrans("<>", marks))
    assert quoted(text) == ["I don't know,", "Ask Tom.", "Why?"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The boys' room and the girls' room are shut.", []),
        ("'Tis late, and he's fishin' again.", []),
        ('It is 12" wide and 3" deep.', []),
        ("'The boys' room is shut,' said Ann.", ["The boys' room is shut,"]),
        ("‘He was goin’ home,’ said Ann.", ["He was goin’ home,"]),
        ("She called it 'art' and left the boys' room.", ["art"]),
        ("\"He said 'go' to me,\" said Ann.", ["He said 'go' to me,"]),
        ('"Wait--" he began. "No!"', ["Wait--", "No!"]),
        ('"I forgot to close this.\n\nAnn left. "Bye," she said.', ["I forgot to close this.", "Bye,"]),
        ('"Listen:\n\nRoses are red.\n\nDo you like it?" Ann did.', ["Listen: Roses are red. Do you like it?"]),
        ('""', []),
        ("", []),
    ],
)
def test_apostrophes_nesting_and_missing_marks(text, expected):
    assert quoted(text) == expected


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’"])
def test_a_speech_of_several_paragraphs_resumes(marks):
    document = tokenize("<I went north.\n\n<Then I went south.>\n\n<Why?>".translate(str.maketrans("<>", marks)))
    found = nested_quotations(document, paragraph_starts(document))
    assert [(document.text_of(span), resumes) for span, _, resumes in found] == [
        ("I went north.", False),
        ("Then I went south.", True),
        ("Why?", False),
    ]


def test_given_words_have_no_spacing_to_go_by():
    document = Document([["``", "Go", ",", "''", "he", "said", "."], ['"', "No", ",", '"', "said", "Ann", "."]])
    assert [document.text_of(span) for span in find_quotations(document)] == ["Go ,", "No ,"]


@pytest.mark.slow
@given(st.lists(st.sampled_from([*"\"'“”‘’«»,.  ", "\n\n", "Ann", "boys", "go"]), max_size=40))
def test_quotations_nest_and_never_cross(pieces):
    document = tokenize("".join(pieces))
    found = nested_quotations(document, paragraph_starts(document))
    for span, depth, _ in found:
        assert 0 < span.first <= span.last < len(document.words)
        overlapping = [other for other, _, _ in found if other.first <= span.first <= other.last]
        assert all(other.contains(span) for other in overlapping)
        assert depth == len(overlapping)

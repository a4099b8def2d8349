import pytest

from coref_ext.document import Span
from coref_ext.text.lang.en.proper_names import find_names, is_head
from coref_ext.text.syntax import Syntax
from coref_ext.text.tokenize import tokenize
from tests.parses import parsed


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Drivers rejected the Welsh offer from Veltra.", ["Veltra"]),
        ("Poor Winterbourne was poor, and poor he stayed.", ["Winterbourne"]),
        ("After the fall of Troy Helen went home.", ["Troy", "Helen"]),
        ("We met Ana de la Cruz and Catherine the Great.", ["Ana de la Cruz", "Catherine the Great"]),
        ("We sued Pinewood Analytics, Inc. in Dover, Kent.", ["Pinewood Analytics, Inc.", "Dover", "Kent"]),
    ],
)
def test_names_are_found(text, names):
    document = parsed(tokenize(text))
    assert list(map(document.text_of, find_names(document))) == names


@pytest.mark.parametrize(
    ("mention", "means_ann"),
    [
        ("my old friend Ann", True),
        ("a girl named Ann", True),
        ("Ann, who sings", True),
        ("the mayor, Ann", True),
        ("Ann's dog", False),
        ("a picture of Ann", False),
        ("Tom and Ann", False),
        ("Ann and Tom", False),
    ],
)
def test_a_name_heads_a_mention_that_means_its_bearer(mention, means_ann):
    document = parsed(tokenize(f"We saw {mention}."))
    name = document.words.index("Ann")
    assert is_head(Syntax.of(document), Span(2, len(document.words) - 2), Span(name, name)) == means_ann

import pytest

from coref_ext.text.lang.en.her import is_possessive_her


@pytest.mark.parametrize(
    ("sentence", "is_possessive"),
    [
        ("we gave her flowers", False),
        ("we gave her flowers to Tom", True),
        ("we told her mother", True),
        ("we let her go", False),
        ("it made her happy", False),
        ("we thanked her warmly", False),
        ("we met her lovely family", True),
        ("we drove her home", False),
        ("we sold her home", True),
        ("it hurt her back", True),
        ("it was against her will", True),
        ("we saw her last night", False),
        ("we read her last book", True),
        ("we met her well - known son", True),
        ("we met her “ friend ”", True),
    ],
)
def test_her(sentence, is_possessive):
    words = sentence.split()
    assert is_possessive_her(words, words.index("her")) is is_possessive

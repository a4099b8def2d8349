import pytest

from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "L'homme qu'elle aime.", "L' homme qu' elle aime ."),
        ("FR-ca", "J'arrive.", "J' arrive ."),
        ("nb", "Hun kjøpte bl.a. melk.", "Hun kjøpte bl.a. melk ."),
        ("nn", "Ho kjøpte bl.a. mjølk.", "Ho kjøpte bl.a. mjølk ."),
        ("es", "¿Vino el Sr. Díaz?", "¿ Vino el Sr. Díaz ?"),
    ],
)
def test_the_language_picks_the_tokenizer(language, text, words):
    for line in {"text": text}, {"utterances": [{"speaker": "A", "text": text}]}:
        assert document_from_json(line | {"language": language}).words == words.split()


@pytest.mark.parametrize(("language", "cause"), [("Français", "must be a code"), ("qq", "qq"), (3, "must be a string")])
def test_a_language_that_is_not_known_is_refused(language, cause):
    with pytest.raises(InputError, match=cause):
        document_from_json({"text": "Bonjour.", "language": language})


@pytest.mark.slow
def test_rewriting_says_that_it_is_for_english(resolver):
    (result,) = resolver.resolve_all([{"text": "Marie dit qu'elle part.", "language": "fr"}])
    assert result.to_json()["language"] == "fr"
    with pytest.raises(InputError, match="English only"):
        _ = result.resolved

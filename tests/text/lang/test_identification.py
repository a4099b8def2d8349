import re

import pytest

from coref_ext.document import Document, Span
from coref_ext.errors import LanguageWarning
from coref_ext.formats.json.lines import document_from_json, document_to_json
from coref_ext.markup.reading import read_text
from coref_ext.rewriting.rewriter import rewrite
from coref_ext.text.lang.identification import languages_of

ENGLISH = "Pedro said that he had lost the keys to the house."
SPANISH = "Pedro dice: he perdido las llaves de la casa."
GERMAN = "Anna Schmidt kam gestern zu uns. Anna sagte: Komm her und gib das Buch her."
NORWEGIAN = "Kari Nordmann kom i går. Hun bor her nå."


def rewritten(document):
    """With every name and every word that looks like an English pronoun in one entity."""
    words = enumerate(document.words)
    return rewrite(document, [[Span(at, at) for at, word in words if word in ("Pedro", "Anna", "Kari", "he", "her")]])


@pytest.mark.parametrize(("text", "language"), [(SPANISH, "es"), (GERMAN, "de"), (NORWEGIAN, "nb")])
def test_another_language_is_left_as_it_is(text, language):
    for document in read_text(text), read_text(text.upper()), Document(read_text(text).sentences):
        assert languages_of(document).main == language
        assert rewritten(document) == document.as_text.text


def test_only_the_english_blocks_are_edited():
    text = f"{ENGLISH}\n\n{SPANISH}\n\nThen he found them under the mat."
    assert rewritten(read_text(text)) == text.replace("that he", "that Pedro").replace("Then he", "Then Pedro")


def test_a_block_too_short_to_tell_follows_the_text():
    assert rewritten(read_text(f"{GERMAN}\n\nHer, her!")) == f"{GERMAN}\n\nHer, her!"
    assert rewritten(read_text(f"{ENGLISH}\n\nSo he did.")).endswith("So Pedro did.")


@pytest.mark.parametrize("short", ["Ya he comido.", "Komm her!", "Anna ist da. Gib her!"])
def test_a_few_words_with_no_english_but_he_or_her_are_left(short):
    assert rewritten(read_text(short)) == short
    assert rewritten(read_text(f"{ENGLISH}\n\n{short}")).endswith(f"Pedro had lost the keys to the house.\n\n{short}")


@pytest.mark.parametrize("short", ["He nodded.", "He ran.", "Tell her!", "He ate pasta.", "She is fast."])
def test_a_few_english_words_are_english(short):
    assert languages_of(read_text(short)) == ("en", [])


def test_a_declared_language_wins():
    assert "Pedro perdido" in rewritten(read_text(SPANISH, language="en"))
    page = f'<html lang="de-AT"><p>{ENGLISH}</p><p lang=EN-US>{SPANISH}</p><p lang=x-none>{ENGLISH}</p>'
    document = read_text(page, "html")
    for again in document, document_from_json(document_to_json(document)):
        assert [block.start for block in languages_of(again).foreign] == [0]
    assert not languages_of(read_text(page, "html", "en")).foreign


@pytest.mark.parametrize("text", ["", "…", "\ud800 a\x7fb \ufffe 12", "`他`"])
def test_what_has_no_language_counts_as_english(text):
    assert languages_of(read_text(text)) == ("en", [])


@pytest.mark.slow
def test_the_output_says_the_language_and_predicting_on_it_changes_nothing(resolver):
    line = resolver.resolve(f"{ENGLISH} {ENGLISH}\n\n{SPANISH}").to_json()
    assert line["language"] == "en"
    assert len(languages_of(resolver.resolve(line).document).foreign) == 1
    assert resolver.resolve(ENGLISH, language="fr").language == "fr"


@pytest.mark.slow
def test_an_english_model_says_when_a_text_is_not(resolver, monkeypatch):
    monkeypatch.setattr(resolver.predictor._model.entity_builder, "is_for_english", True)
    with pytest.warns(LanguageWarning, match='"es".*coref://multilingual'):
        assert resolver.resolve(SPANISH).resolved == SPANISH


def test_at_most_one_in_200_of_gums_paragraphs_is_passed_over(corpora):
    """Each is told alone, with no help from its document."""
    files = (path.read_text(encoding="utf-8") for path in (corpora / "gum/dep").glob("*.conllu"))
    parts = (part for file in files for part in re.split(r"^# newpar$", file, flags=re.MULTILINE))
    paragraphs = [words for part in parts if (words := re.findall(r"^\d+\t([^\t]+)", part, re.MULTILINE))]
    passed_over = sum(bool(languages_of(Document([words])).foreign) for words in paragraphs)
    print(f"{passed_over} of {len(paragraphs)}")
    assert len(paragraphs) > 4000
    assert passed_over <= len(paragraphs) / 200

"""The transformer with the real langchain-core, a real splitter and a shipped model."""

import asyncio
import importlib
import re
import sys
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter

import coref_ext
from coref_ext.errors import CorefError
from coref_ext.integrations.langchain import CorefTransformer

pytestmark = pytest.mark.slow

FIRST, SECOND = "Mara Voss said she won the race.", "She thanked her coach."
STORY = Document(f"{FIRST}\n\n{SECOND}", metadata={"source": "race.txt", "tags": ["sport"]}, id="race")
REWRITTEN = ["Mara Voss said Mara Voss won the race.", "Mara Voss thanked Mara Voss's coach."]


@pytest.fixture(scope="module")
def english():
    return coref_ext.load("coref://english-fast", min_confidence=0)


def splitter(**keywords):
    return RecursiveCharacterTextSplitter(chunk_size=45, chunk_overlap=0, **keywords)


def test_each_chunk_names_whom_it_is_about(english):
    story, empty = CorefTransformer(english).transform_documents(iter([STORY, Document("")]))
    assert [chunk.page_content for chunk in splitter().split_documents([story])] == REWRITTEN
    assert (story.id, story.metadata, empty.page_content) == ("race", STORY.metadata, "")
    story.metadata["tags"].clear()
    assert (STORY.page_content, STORY.metadata["tags"]) == (f"{FIRST}\n\n{SECOND}", ["sport"])


def test_chunks_cite_the_original(english):
    transformer = CorefTransformer(english)
    chunks = transformer.split_documents([STORY], splitter(add_start_index=True))
    assert [chunk.page_content for chunk in chunks] == REWRITTEN
    cited = [STORY.page_content[chunk.metadata["source_start"] : chunk.metadata["source_end"]] for chunk in chunks]
    assert cited == [FIRST, SECOND]
    with pytest.raises(CorefError, match="add_start_index=True"):
        transformer.split_documents([STORY], splitter())


def test_chunks_list_their_entities_and_ids(english, tmp_path):
    cut, later = splitter(add_start_index=True), Document("We saw Mara Voss.\n\nIt was a very long and dull day.")
    chunks = CorefTransformer(english, entities=True).split_documents([STORY], cut)
    assert [chunk.metadata["entities"] for chunk in chunks] == [["Mara Voss"], ["Mara Voss"]]
    [story] = CorefTransformer(english, collection=tmp_path, add_to_collection=True).transform_documents([STORY])
    chunks = CorefTransformer(english, collection=tmp_path).split_documents([later], cut)
    with coref_ext.Collection(tmp_path) as collection:
        [mara] = collection.entities()
        assert (story.metadata["entity_ids"], collection.document_count()) == ([mara.id], 1)
    assert [chunk.metadata["entity_ids"] for chunk in chunks] == [[mara.id], []]
    with pytest.raises(CorefError, match="needs a collection"):
        CorefTransformer(english, add_to_collection=True)
    with pytest.raises(CorefError, match=r"has no collection\.db"):
        CorefTransformer(english, collection=tmp_path / "misspelt")


def test_options_for_all_calls_and_for_one(english):
    transformer, page = CorefTransformer(english, format="markdown", min_confidence=1), Document("Mara said *she* won.")
    assert transformer.transform_documents([page]) == [page]
    assert transformer.transform_documents([page], min_confidence=0)[0].page_content == "Mara said *Mara* won."


PAGE = "<p>Mara said {} won.</p>\n\n<pre>Mara said she won.</pre>"
CUES = "1\n00:00:01,000 --> 00:00:02,000\nMara said\n\n2\n00:00:02,000 --> 00:00:03,000\n{} won the race.\n"
STRIPPED = "Mara wrote about the <script> tag.\n\nMara said {} won."


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (None, "\ufeff<!DOCTYPE html>" + PAGE),
        ("https://example.org/README.md", "<html>\n\n    " + PAGE),
        (Path("site/a.HTM"), PAGE),
        ("https://example.org/a.html?from=b.txt#top", PAGE),
        ("a.html", STRIPPED),
        ("a.srt", CUES),
        ("a.srt", "Mara said {} won."),
        ("C# notes.md", "Mara said {} won.\n\n    Mara said she won.\n"),
        ("a.pdf", STRIPPED),
    ],
)
def test_markup_is_told_from_the_text_and_its_source(english, source, text):
    (result,) = CorefTransformer(english).transform_documents(
        [Document(text.format("she"), metadata={"source": source})]
    )
    assert result.page_content == text.format("Mara")


def test_a_transcript_has_speakers(english):
    talk = Document("Ann: I won the race.\nTom: I lost it.\nAnn: That is a pity.\nTom: It is.")
    (result,) = CorefTransformer(english, speaker_pronouns=True).transform_documents([talk])
    assert result.page_content.startswith("Ann: Ann won the race.\nTom: Tom lost")


def test_a_given_format_wins(english):
    page = Document("Mara won.\n\n    Mara said she won.", metadata={"source": "a.md"})
    transformer = CorefTransformer(english, format="text")
    assert "Mara said Mara won" in transformer.transform_documents([page])[0].page_content
    assert transformer.transform_documents([page], format="markdown") == [page]


def test_it_runs_asynchronously(english):
    (story,) = asyncio.run(CorefTransformer(english).atransform_documents([STORY]))
    assert story.page_content == "\n\n".join(REWRITTEN)


def test_an_error_names_the_documents_source(english):
    with pytest.raises(CorefError, match=r"^long\.txt: the document has 250,001 words"):
        CorefTransformer(english).transform_documents([Document("a " * 250_001, metadata={"source": "long.txt"})])


@pytest.mark.parametrize("keywords", [{"format": "pdf"}, {"min_confidnce": 1}])
def test_a_mistake_shows_before_a_model_is_looked_for(keywords):
    with pytest.raises(CorefError, match=r"unknown (format|option)"):
        CorefTransformer("absent.tar.gz", **keywords)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "coref_ext.integrations.langchain")
    monkeypatch.setitem(sys.modules, "langchain_core.documents", None)
    with pytest.raises(ImportError, match=r"\.\[langchain\]"):
        importlib.import_module("coref_ext.integrations.langchain")


@pytest.mark.slow
def test_the_manuals_recipe_runs():
    page = (Path(__file__).parents[2] / "docs/guides/serving.md").read_text("utf-8")
    langchain, llama_index = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    exec(langchain, {})
    exec(llama_index, {})

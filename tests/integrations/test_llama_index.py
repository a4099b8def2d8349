"""The step with the real llama-index-core, a real splitter and a shipped model. Nothing is downloaded."""

import asyncio
import pickle

import pytest
from llama_index.core import Document
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.ingestion.pipeline import get_transformation_hash
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.schema import MetadataMode

import coref_ext
from coref_ext.collection.api import Collection
from coref_ext.integrations.llama_index import CorefTransformer

pytestmark = pytest.mark.slow

FIRST, SECOND = "Mara Voss said she won the race.", "She thanked her coach."
STORY = Document(text=f"{FIRST}\n\n{SECOND}", id_="race")
REWRITTEN = ["Mara Voss said Mara Voss won the race.", "Mara Voss thanked Mara Voss's coach."]
SPLITTER = TokenTextSplitter(chunk_size=12, chunk_overlap=0, separator="\n\n", tokenizer=str.split)


@pytest.fixture(scope="module")
def english():
    return coref_ext.load("coref://english-fast", min_confidence=0)


def test_chunks_cite_the_original_and_list_their_entities(english, tmp_path):
    step = CorefTransformer(english, splitter=SPLITTER, collection=tmp_path, add_to_collection=True)
    chunks = IngestionPipeline(transformations=[step]).run(documents=[STORY])
    assert [chunk.get_content(MetadataMode.EMBED) for chunk in chunks] == REWRITTEN
    assert [STORY.text[one.metadata["source_start"] : one.metadata["source_end"]] for one in chunks] == [FIRST, SECOND]
    with Collection(tmp_path) as collection:
        [mara] = collection.entities_in("race")
    assert (chunks[1].metadata["entities"], chunks[1].metadata["entity_ids"]) == (["Mara Voss"], [mara.id])
    assert (chunks[1].ref_doc_id, STORY.metadata) == ("race", {})


def test_whole_documents_in_an_event_loop(english):
    page = Document(text="<p>Mara said <b>she</b> won.</p>", metadata={"file_name": "a.html"})
    pipeline = IngestionPipeline(transformations=[CorefTransformer(english, entities=True)])
    rewritten, empty = asyncio.run(pipeline.arun(documents=[page, Document(text="")]))
    assert (rewritten.text, rewritten.id_, empty.text) == ("<p>Mara said <b>Mara</b> won.</p>", page.id_, "")
    assert rewritten.metadata == {"file_name": "a.html", "entities": ["Mara"]}


def test_the_cache_tells_settings_apart(english, tmp_path):
    step = CorefTransformer(english, collection=tmp_path, add_to_collection=True)
    steps = [step, CorefTransformer(english), CorefTransformer(english, descriptions=True)]
    hashes = {get_transformation_hash([STORY], one) for one in [*steps, CorefTransformer(english, splitter=SPLITTER)]}
    step([STORY])
    assert len(hashes | {get_transformation_hash([STORY], step)}) == 5


def test_a_worker_gets_the_same_step():
    step = pickle.loads(pickle.dumps(CorefTransformer("coref://english-fast", min_confidence=0)))
    assert step([STORY])[0].text == "\n\n".join(REWRITTEN)

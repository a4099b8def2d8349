"""A LangChain document transformer. It needs the `langchain` extra."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from coref_ext.errors import CorefError, needs_extra
from coref_ext.integrations.chunks import DocumentRewriter, Loaded, ResolvedDocument
from coref_ext.resources.shipped import DEFAULT_MODEL

with needs_extra("langchain"):
    from langchain_core.documents import BaseDocumentTransformer, Document

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.common.devices import Device


class CorefTransformer(BaseDocumentTransformer):
    """Puts names in place of pronouns, so that each chunk cut from a document afterwards says whom it is about.

    model: a shipped model's name, an archive's path, or what `coref_ext.load` returned.
    device: where to load it, as for `coref_ext.load`.
    entities: list in the metadata, under `entities`, the names of those whom a document or chunk mentions.
    collection: a collection's folder. Its names are written, and its ids listed too, under `entity_ids`.
    add_to_collection: first add the documents to it, so that new entities get ids.
    keywords: those of `RewriteOptions`, and a JSON line's `format`, `language` and `characters`. Without a format,
        each document's text and the ending of its metadata's `source` say which it has.

    The methods take the keywords too, for one call.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Resolver = DEFAULT_MODEL,
        *,
        device: Device | None = None,
        entities: bool = False,
        collection: str | PathLike[str] | None = None,
        add_to_collection: bool = False,
        **keywords: Any,
    ) -> None:
        self._rewriter = DocumentRewriter(model, entities, collection, add_to_collection, keywords, device)

    def transform_documents(self, documents: Sequence[Document], **keywords: Any) -> list[Document]:
        """Copies of `documents`, with their ids and metadata, and their text rewritten."""
        copies = []
        for copy, resolved in self._rewrite(documents, keywords):
            copy.metadata |= resolved.metadata()
            copies.append(copy)
        return copies

    def split_documents(
        self, documents: Sequence[Document], splitter: BaseDocumentTransformer, **keywords: Any
    ) -> list[Document]:
        """Rewrite, then split. Each chunk's metadata gains `source_start` and `source_end`, which slice the original.

        `splitter` must be made with `add_start_index=True`. A chunk that it cannot place gets none of our keys.
        """
        chunks = []
        for copy, resolved in self._rewrite(documents, keywords):
            for chunk in splitter.transform_documents([copy]):
                if (start := chunk.metadata.get("start_index")) is None:
                    raise CorefError("to place each chunk, the splitter needs add_start_index=True")
                chunk.metadata |= resolved.chunk_metadata(chunk.page_content, start)
                chunks.append(chunk)
        return chunks

    def _rewrite(
        self, documents: Sequence[Document], keywords: dict[str, Any]
    ) -> Iterator[tuple[Document, ResolvedDocument]]:
        documents = list(documents)  # a loader's `lazy_load` can be read only once
        loaded = (Loaded(one.page_content, one.metadata.get("source"), one.id) for one in documents)
        for document, resolved in zip(documents, self._rewriter.rewrite(loaded, **keywords), strict=True):
            yield document.model_copy(update={"page_content": resolved.text}, deep=True), resolved

"""A LangChain document transformer. It needs the `langchain` extra."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from coref_ext.document import Document
from coref_ext.errors import CorefError, located, needs_extra
from coref_ext.formats.json.lines import document_from_json
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import ENDINGS, check_length
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.rewriting.options import RewriteOptions

with needs_extra("langchain"):
    from langchain_core.documents import BaseDocumentTransformer
    from langchain_core.documents import Document as LangChainDocument

if TYPE_CHECKING:
    from coref_ext.api import Characters, Resolver
    from coref_ext.resolution import Resolution

# What is left of a format unless a loader has taken its markup out. Markdown without any is still Markdown.
_MARKUP = {"html": re.compile(r"\A\s*<[a-z!?]|</[a-z][\w:-]*>", re.IGNORECASE), "webvtt": re.compile(r"\d *--> *\d")}


class CorefTransformer(BaseDocumentTransformer):
    """Puts names in place of pronouns, so that each chunk cut from a document afterwards says whom it is about.

    model: a shipped model's name, an archive's path, or what `coref_ext.load` returned.
    format, language, characters: as on a JSON line, for every document. Without a format, each document's text and
        the ending of its metadata's `source` say which it has.
    options: those of `RewriteOptions`.

    The methods take the keywords too, for one call.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Resolver = DEFAULT_MODEL,
        *,
        format: str | None = None,
        language: str | None = None,
        characters: Characters | None = None,
        **options: Any,
    ) -> None:
        self._line = {"format": format, "language": language, "characters": characters}
        self._options = options
        # Mistakes show before the model is loaded.
        document_from_json({"text": "", **self._line})
        RewriteOptions().updated(options)
        if isinstance(model, str | PathLike):
            from coref_ext.api import load

            model = load(model)
        self._resolver = model
        self._lock = threading.Lock()  # `atransform_documents` calls from a pool of threads

    def transform_documents(self, documents: Sequence[LangChainDocument], **options: Any) -> list[LangChainDocument]:
        """Copies of `documents`, with their ids and metadata, and their text rewritten."""
        with self._lock:
            return [rewritten for rewritten, _ in self._rewrite(documents, options)]

    def split_documents(
        self, documents: Sequence[LangChainDocument], splitter: BaseDocumentTransformer, **options: Any
    ) -> list[LangChainDocument]:
        """Rewrite, then split. Each chunk's metadata gains `source_start` and `source_end`, which slice the original.

        `splitter` must be made with `add_start_index=True`. A chunk that it cannot place gets neither key.
        """
        chunks = []
        with self._lock:
            for rewritten, result in self._rewrite(documents, options):
                for chunk in splitter.transform_documents([rewritten]):
                    if (start := chunk.metadata.get("start_index")) is None:
                        raise CorefError("to place each chunk, the splitter needs add_start_index=True")
                    if start >= 0 and result.resolved.startswith(chunk.page_content, start):
                        span = result.source_span(start, start + len(chunk.page_content))
                        chunk.metadata["source_start"], chunk.metadata["source_end"] = span
                    chunks.append(chunk)
        return chunks

    def _rewrite(
        self, documents: Sequence[LangChainDocument], options: dict[str, Any]
    ) -> Iterator[tuple[LangChainDocument, Resolution]]:
        documents = list(documents)  # a loader's `lazy_load` can be read only once
        line = {key: options.pop(key, None) or value for key, value in self._line.items()}
        texts = (self._read(document, index, line) for index, document in enumerate(documents))
        for document, result in zip(
            documents, self._resolver.resolve_all(texts, **self._options | options), strict=True
        ):
            yield document.model_copy(update={"page_content": result.resolved}, deep=True), result

    def _read(self, document: LangChainDocument, index: int, line: dict[str, Any]) -> Document:
        with located(str(document.metadata.get("source", f"document {index}"))):
            line = line | {"text": document.page_content, "format": line["format"] or _format_of(document)}
            predictor = self._resolver.predictor
            return predictor.checked(document_from_json(line, max_words=predictor.max_words))


def _format_of(document: LangChainDocument) -> str:
    """As `coref-ext resolve` tells a file's, but the source's ending counts only if the text still fits it."""
    text = document.page_content.removeprefix("\ufeff")
    check_length(text)
    path = re.sub(r"(://[^?#]*).*", r"\1", str(document.metadata.get("source")))  # a URL, without its query
    named, found = ENDINGS.get(PurePath(path).suffix.lower()), format_of(text)
    if named is None or found == "html":  # a site may show README.md as a page
        return found
    return named if named not in _MARKUP or _MARKUP[named].search(text) else found

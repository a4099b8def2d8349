"""What the LangChain and LlamaIndex transformers share: rewriting documents, and describing their chunks."""

from __future__ import annotations

import re
import threading
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from coref_ext.collection.api import Collection
from coref_ext.document import Document
from coref_ext.errors import CorefError, located
from coref_ext.formats.json.lines import document_from_json
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import ENDINGS, check_length
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.text.names import proper_names

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.common.devices import Device

_LINE_KEYS = ("format", "language", "characters")
# What is left of a format unless a loader has taken its markup out. Markdown without any is still Markdown.
_MARKUP = {"html": re.compile(r"\A\s*<[a-z!?]|</[a-z][\w:-]*>", re.IGNORECASE), "webvtt": re.compile(r"\d *--> *\d")}


class Loaded(NamedTuple):
    """A document as a framework's loader gives it. `source` is its file or URL."""

    text: str
    source: object = None
    id: str | None = None


class ResolvedDocument:
    """A document's rewritten `text`, and the metadata for any part of it."""

    def __init__(self, result: Resolution, lists_entities: bool, lists_ids: bool) -> None:
        self.result, self.text = result, result.resolved
        self._lists_entities, self._lists_ids = lists_entities, lists_ids

    def metadata(self) -> dict[str, Any]:
        """For the whole document."""
        return self._entities_between(0, len(self.result.document.as_text.text))

    def chunk_metadata(self, chunk: str, start: int | None) -> dict[str, Any]:
        """For the chunk at `start` of `text`. Empty if the splitter has changed it, or could not place it."""
        if start is None or start < 0 or not self.text.startswith(chunk, start):
            return {}
        start, end = self.result.source_span(start, start + len(chunk))
        return {"source_start": start, "source_end": end} | self._entities_between(start, end)

    def _entities_between(self, start: int, end: int) -> dict[str, Any]:
        if not self._lists_entities:
            return {}
        within = self._mentions[bisect_left(self._mentions, (start,)) : bisect_left(self._mentions, (end,))]
        numbers = [number for _, number in within]
        found = {"entities": list(dict.fromkeys(self.result.entities[number].name for number in numbers))}
        if self._lists_ids:
            known = self.result.grouping.identities if self.result.grouping else {}
            found["entity_ids"] = list(dict.fromkeys(known[number].id for number in numbers if number in known))
        return found

    @cached_property
    def _mentions(self) -> list[tuple[int, int]]:
        """(offset, entity) for each mention of an entity that has a proper name, in order."""
        result = self.result
        named = {*result.grouping.names, *result.grouping.identities} if result.grouping else set()
        named |= {number for number, cluster in enumerate(result.clusters) if proper_names(result.document, cluster)}
        return sorted((mention.start, number) for number in named for mention in result.entities[number].mentions)


class DocumentRewriter:
    """A model with a transformer's settings. `keywords` are a line's keys and the rewriting options. Thread-safe."""

    def __init__(
        self,
        model: str | PathLike[str] | Resolver,
        entities: bool,
        collection: str | PathLike[str] | None,
        add_to_collection: bool,
        keywords: Mapping[str, Any],
        device: Device | None = None,
    ) -> None:
        self._settings = (model, entities, collection, add_to_collection, keywords, device)
        self._lists_entities, self._adds = entities or collection is not None, add_to_collection
        self._open = None if collection is None else partial(Collection, collection, create=add_to_collection)
        self._options = dict(keywords)
        self._line = {key: self._options.pop(key, None) for key in _LINE_KEYS}
        # Mistakes show before the model is loaded.
        document_from_json({"text": "", **self._line})
        RewriteOptions().updated(self._options)
        if self._open:
            self._open().close()
        elif add_to_collection:
            raise CorefError("add_to_collection needs a collection: give its folder")
        if isinstance(model, str | PathLike):
            from coref_ext.api import load

            model = load(model, device=device)
        elif device is not None:
            raise CorefError("this model is already loaded: give the device to coref_ext.load")
        self.resolver = model
        self._lock = threading.Lock()  # the frameworks' async methods call from a pool of threads

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A worker process loads the model anew."""
        return DocumentRewriter, self._settings

    def state(self) -> str:
        """What the results depend on beside the settings: the model's own options, and what the collection holds."""
        if self._open is None:
            return repr(self.resolver.predictor.options)
        with self._open() as collection:
            return f"{self.resolver.predictor.options!r} {collection.digest()}"

    def rewrite(self, documents: Iterable[Loaded], **keywords: Any) -> list[ResolvedDocument]:
        """A result for each document. The keywords change the settings for this call."""
        line = {key: keywords.pop(key, None) or value for key, value in self._line.items()}
        with self._lock:
            texts = (self._read(document, index, line) for index, document in enumerate(documents))
            results = list(self.resolver.resolve_all(texts, **self._options | keywords))
            if self._lists_entities:  # or a name that is given only once would be in no entity
                results = [one.with_options(one.options.updated({"singletons": True})) for one in results]
            if self._open:
                with self._open() as collection:
                    if self._adds:
                        collection.add(results)
                    results = list(map(collection.named, results))
        return [ResolvedDocument(result, self._lists_entities, self._open is not None) for result in results]

    def _read(self, document: Loaded, index: int, line: dict[str, Any]) -> Document:
        with located(str(document.source or f"document {index}")):
            line = line | {"id": document.id, "text": document.text, "format": line["format"] or _format_of(document)}
            predictor = self.resolver.predictor
            return predictor.checked(document_from_json(line, max_words=predictor.max_words))


def _format_of(document: Loaded) -> str:
    """As `coref-ext resolve` tells a file's, but the source's ending counts only if the text still fits it."""
    text = document.text.removeprefix("\ufeff")
    check_length(text)
    path = re.sub(r"(://[^?#]*).*", r"\1", str(document.source))  # a URL, without its query
    named, found = ENDINGS.get(PurePath(path).suffix.lower()), format_of(text)
    if named is None or found == "html":  # a site may show README.md as a page
        return found
    return named if named not in _MARKUP or _MARKUP[named].search(text) else found

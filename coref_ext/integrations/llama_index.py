"""A step for LlamaIndex's ingestion pipelines. It needs the `llama-index` extra."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any

from pydantic import PrivateAttr, SerializeAsAny

from coref_ext.errors import needs_extra
from coref_ext.integrations.chunks import DocumentRewriter, Loaded
from coref_ext.resources.shipped import DEFAULT_MODEL

with needs_extra("llama-index"):
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent


class CorefTransformer(TransformComponent):
    """Puts names in place of pronouns. The arguments are those of the LangChain transformer, and `splitter`.

    With a `splitter`, it gives that one's chunks, whose metadata has `source_start` and `source_end`, which slice the
    original. Without one, it gives whole documents. The keys that it adds are neither embedded nor shown to an LLM.
    """

    model: Any
    device: str | None
    splitter: SerializeAsAny[NodeParser] | None
    entities: bool
    collection: str | None
    add_to_collection: bool
    options: dict[str, Any]  # the other keywords. LlamaIndex unpickles a step by passing its fields to `__init__`.
    _rewriter: DocumentRewriter = PrivateAttr()

    def __init__(
        self,
        model: Any = DEFAULT_MODEL,
        *,
        device: Any = None,
        splitter: NodeParser | None = None,
        entities: bool = False,
        collection: str | os.PathLike[str] | None = None,
        add_to_collection: bool = False,
        options: dict[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        fields = {
            "model": model,
            "device": None if device is None else str(device),
            "splitter": splitter,
            "entities": entities,
            "collection": collection and os.fspath(collection),
            "add_to_collection": add_to_collection,
            "options": (options or {}) | keywords,
        }
        super().__init__(**fields)
        self._rewriter = DocumentRewriter(model, entities, collection, add_to_collection, self.options, self.device)

    @classmethod
    def class_name(cls) -> str:
        """The name that LlamaIndex serialises it under."""
        return "CorefTransformer"

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        """A pipeline's cache is keyed on this, so it has all that the output depends on."""
        return super().to_dict(**kwargs) | {"state": self._rewriter.state()}

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        """New nodes. `kwargs` are the pipeline's, for the splitter."""
        loaded = (Loaded(_text(node), _source(node), node.node_id) for node in nodes)
        made: list[BaseNode] = []
        for node, resolved in zip(nodes, self._rewriter.rewrite(loaded), strict=True):
            copy = node.model_copy(deep=True)
            if resolved.text != _text(node):
                copy.set_content(resolved.text)
            if self.splitter is None:
                made.append(_with_metadata(copy, resolved.metadata()))
                continue
            for chunk in self.splitter([copy], **kwargs):
                start = getattr(chunk, "start_char_idx", None)
                made.append(_with_metadata(chunk, resolved.chunk_metadata(_text(chunk), start)))
        return made

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        """The same in a thread, so that the event loop goes on."""
        return await asyncio.to_thread(self, nodes, **kwargs)


def _text(node: BaseNode) -> str:
    return node.get_content(MetadataMode.NONE)


def _source(node: BaseNode) -> object:
    return next(filter(None, map(node.metadata.get, ("file_path", "file_name", "url", "source"))), None)


def _with_metadata(node: BaseNode, metadata: dict[str, Any]) -> BaseNode:
    node.metadata = node.metadata | metadata
    node.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, *metadata]
    node.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *metadata]
    return node

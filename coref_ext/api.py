"""The Python API: load an archive, and resolve one text or many."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from coref_ext.compat import require_allennlp
from coref_ext.document import Document
from coref_ext.formats.jsonl import document_from_json
from coref_ext.resolution import Resolution
from coref_ext.resources.shipped import DEFAULT_MODEL

require_allennlp()

import coref_ext.plugin  # noqa: E402, F401
from coref_ext.engines.precision import Precision  # noqa: E402
from coref_ext.predictors.batching import document_batches  # noqa: E402
from coref_ext.predictors.loading import load_predictor  # noqa: E402
from coref_ext.predictors.predictor import CorefPredictor  # noqa: E402

# Raw text, a list of words, anything that a JSON line may hold, or a `Document`.
Text = str | list[str] | Mapping[str, Any] | Document


class Resolver:
    def __init__(self, predictor: CorefPredictor) -> None:
        self.predictor = predictor

    def resolve(self, text: Text) -> Resolution:
        return self.predictor.resolve_documents([_document(text)])[0]

    def resolve_all(self, texts: Iterable[Text]) -> Iterator[Resolution]:
        """Results in order, a batch at a time, so `texts` may be endless."""
        if isinstance(texts, str):
            raise TypeError("resolve_all takes many texts: use resolve for one")
        for batch in document_batches(self.predictor.checked(_document(text)) for text in texts):
            yield from self.predictor.resolve_documents(batch)


def load(
    archive: str | PathLike[str] = DEFAULT_MODEL,
    *,
    cuda_device: int | None = None,
    precision: Precision | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Resolver:
    """Load a shipped model or an archive: on a GPU if there is one, or on `cuda_device`, where -1 is the CPU."""
    return Resolver(load_predictor(archive, cuda_device, dict(overrides or {}), {"precision": precision}))


def _document(text: Text) -> Document:
    if isinstance(text, Document):
        return text
    return document_from_json(dict(text) if isinstance(text, Mapping) else {"document": text}, gold=False)

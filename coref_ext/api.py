"""The Python API: load an archive, and resolve one text or many."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from typing import Any

from coref_ext.compat import require_allennlp
from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats.jsonl import document_from_json
from coref_ext.garbage import collection_paused
from coref_ext.resolution import Resolution
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.rewriting.options import RewriteOptions

require_allennlp()

with collection_paused():
    import coref_ext.plugin  # noqa: F401
from coref_ext.encoders.precision import Precision  # noqa: E402
from coref_ext.predictors.batching import document_batches  # noqa: E402
from coref_ext.predictors.loading import load_predictor  # noqa: E402
from coref_ext.predictors.predictor import CorefPredictor  # noqa: E402

# Raw text, a list of words, anything that a JSON line may hold, or a `Document`.
Text = str | list[str] | Mapping[str, Any] | Document
# People known in advance: [{"name": "Emma Woodhouse", "aliases": ["Emma"]}].
Characters = Sequence[Mapping[str, Any]]


class Resolver:
    def __init__(self, predictor: CorefPredictor) -> None:
        self.predictor = predictor

    def resolve(
        self, text: Text, *, format: str | None = None, characters: Characters | None = None, **options: Any
    ) -> Resolution:
        """`format` and `characters` are as on a JSON line. The other keywords are those of `RewriteOptions`."""
        return next(self.resolve_all([text], format=format, characters=characters, **options))

    def resolve_all(
        self, texts: Iterable[Text], *, format: str | None = None, characters: Characters | None = None, **options: Any
    ) -> Iterator[Resolution]:
        """Results in order, a batch at a time, so `texts` may be endless. A dict's own keys win over the keywords."""
        if isinstance(texts, str | bytes | Mapping | Document):
            raise TypeError("resolve_all takes many texts: use resolve for one")
        chosen = self.predictor.checked_options(self.predictor.options.updated(options))
        documents = (self.predictor.checked(_document(text, format, characters)) for text in texts)
        results = chain.from_iterable(map(self.predictor.resolve_documents, document_batches(documents)))
        return (result.with_options(chosen) for result in results)


def load(
    archive: str | PathLike[str] = DEFAULT_MODEL,
    *,
    cuda_device: int | None = None,
    precision: Precision | None = None,
    overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> Resolver:
    """Load a shipped model or an archive: on a GPU if there is one, or on `cuda_device`, where -1 is the CPU.

    The other keywords are those of `RewriteOptions`, and become the resolver's defaults.
    """
    chosen = RewriteOptions().updated(options)
    predictor = load_predictor(archive, cuda_device, dict(overrides or {}), {"precision": precision})
    predictor.options = predictor.checked_options(chosen)
    return Resolver(predictor)


def _document(text: Text, format: str | None, characters: Characters | None) -> Document:
    if isinstance(text, Document):
        if format is not None or characters is not None:
            raise InputError("a Document is already read: give format and characters with its text, or set its cast")
        return text
    line: dict[str, Any] = dict(text) if isinstance(text, Mapping) else {"document": text}
    for key, value in (("format", format), ("characters", characters)):
        if value is not None and line.get(key) is None:
            line[key] = value
    return document_from_json(line, gold=False)

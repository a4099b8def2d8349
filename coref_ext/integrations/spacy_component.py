"""The spaCy component. spaCy imports this module for every pipeline, so the model's imports wait until it is used."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from coref_ext.resources.shipped import DEFAULT_MODEL


class CorefComponent:
    """Fills `doc.spans["PREFIX_1"]` and so on, one group for each entity, and `doc._.coref_resolved`."""

    def __init__(self, archive: str, prefix: str, cuda_device: int | None, precision: Any) -> None:
        from coref_ext.api import load

        self._settings = (archive, prefix, cuda_device, precision)
        self._prefix = prefix
        self._resolver = load(archive, cuda_device=cuda_device, precision=precision)
        if not Doc.has_extension("coref_resolved"):
            Doc.set_extension("coref_resolved", default=None)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return CorefComponent, self._settings

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """Batches go by words, whatever `batch_size` is."""
        from coref_ext.integrations.spacy_docs import SpacyWords

        to_resolve, to_fill = tee((doc, SpacyWords(doc)) for doc in docs)
        results = self._resolver.resolve_all(words.document for _, words in to_resolve)
        for result, (doc, words) in zip(results, to_fill, strict=True):
            for name in [name for name in doc.spans if name.removeprefix(f"{self._prefix}_").isdigit()]:
                if name.startswith(self._prefix):  # left by an earlier pass
                    del doc.spans[name]
            for number, (cluster, entity) in enumerate(zip(result.clusters, result.entities, strict=True), start=1):
                doc.spans[f"{self._prefix}_{number}"] = SpanGroup(
                    doc,
                    name=f"{self._prefix}_{number}",
                    spans=[doc[words.to_tokens(span)] for span in cluster],
                    attrs={"name": entity.name, "confidences": [mention.confidence for mention in entity.mentions]},
                )
            doc._.coref_resolved = result.resolved
            yield doc


@Language.factory(
    "coref_ext",
    default_config={"archive": DEFAULT_MODEL, "prefix": "coref_clusters", "cuda_device": None, "precision": None},
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language, name: str, archive: str, prefix: str, cuda_device: int | None, precision: str | None
) -> CorefComponent:
    return CorefComponent(archive, prefix, cuda_device, precision)

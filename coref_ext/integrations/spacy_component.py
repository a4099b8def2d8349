"""The spaCy component. spaCy imports this module for every pipeline, so the model's imports wait until it is used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import raise_error

from coref_ext.document import Document
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.rewriting.options import OPTION_NAMES, options_among

if TYPE_CHECKING:
    from coref_ext.common.devices import Device
    from coref_ext.formats.spacy_docs import SpacyWords
    from coref_ext.resolution import Resolution

ErrorHandler = Callable[[str, Any, list[Doc], Exception], Any]


class CorefComponent:
    """Fills `doc.spans["PREFIX_1"]` and so on, a group for each entity, `doc._.coref_resolved` and `._.coref_edits`."""

    def __init__(
        self,
        archive: str,
        prefix: str,
        device: "Device | None",
        precision: Any,
        options: dict[str, Any] | None = None,
        name: str = "coref_ext",
    ) -> None:
        from coref_ext.api import load

        self.name = name
        self._settings = (archive, prefix, device, precision, options, name)
        self._prefix = prefix
        self._resolver = load(archive, device=device, precision=precision, **(options or {}))
        self._error_handler: ErrorHandler = raise_error
        for extension in ("coref_resolved", "coref_edits"):
            if not Doc.has_extension(extension):
                Doc.set_extension(extension, default=None)

    def __reduce__(self) -> tuple[type, tuple[Any, ...], dict[str, Any]]:
        return CorefComponent, self._settings, {"_error_handler": self._error_handler}

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        """Set what `pipe` calls when a document fails. `nlp.set_error_handler` calls this."""
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        """The handler that spaCy calls when a document fails."""
        return self._error_handler

    def __call__(self, doc: Doc) -> Doc:
        """An error is raised, for the pipeline to hand to the handler."""
        words = self._words(doc)
        return self._fill(doc, words, self._resolver.resolve(words.document))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """Batches go by words, whatever `batch_size` is. As in spaCy, what the error handler lets pass is left out."""
        from coref_ext.predictors.batching import document_batches

        waiting: deque[tuple[Doc, SpacyWords]] = deque()

        def usable() -> Iterator[Document]:
            for doc in docs:
                try:
                    waiting.append((doc, self._words(doc)))
                except Exception as error:
                    self._error_handler(self.name, self, [doc], error)
                else:
                    yield waiting[-1][1].document

        for batch in document_batches(usable()):
            own = [waiting.popleft() for _ in batch]
            try:
                results = self._resolver.predictor.resolve_documents(batch)
                filled = [self._fill(*pair, result) for pair, result in zip(own, results, strict=True)]
            except Exception as error:
                self._error_handler(self.name, self, [doc for doc, _ in own], error)
            else:
                yield from filled

    def _words(self, doc: Doc) -> "SpacyWords":
        from coref_ext.formats.spacy_docs import SpacyWords

        words = SpacyWords(doc)
        self._resolver.predictor.checked(words.document)
        return words

    def _fill(self, doc: Doc, words: "SpacyWords", result: "Resolution") -> Doc:
        for name in [name for name in doc.spans if name.removeprefix(f"{self._prefix}_").isdigit()]:
            if name.startswith(self._prefix):  # left by an earlier pass
                del doc.spans[name]
        for number, (cluster, entity) in enumerate(zip(result.clusters, result.entities, strict=True), start=1):
            doc.spans[f"{self._prefix}_{number}"] = SpanGroup(
                doc,
                name=f"{self._prefix}_{number}",
                spans=[doc[words.to_tokens(span)] for span in cluster],
                attrs={
                    "name": entity.name,
                    "aliases": list(entity.aliases),
                    **({} if entity.type is None else {"type": entity.type}),
                    "confidences": [mention.confidence for mention in entity.mentions],
                },
            )
        doc._.coref_resolved = result.resolved
        doc._.coref_edits = [edit._asdict() for edit in result.edits()]
        return doc


@Language.factory(
    "coref_ext",
    default_config={
        "archive": DEFAULT_MODEL,
        "prefix": "coref_clusters",
        "device": None,
        "cuda_device": None,
        "precision": None,
        **dict.fromkeys(OPTION_NAMES),
    },
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    archive: str,
    prefix: str,
    cuda_device: int | None,
    precision: str | None,
    device: str | None = None,
    all_mentions: bool | None = None,
    speaker_pronouns: bool | None = None,
    min_confidence: float | None = None,
    keep_quotations: bool | None = None,
    once_per_sentence: bool | None = None,
    singletons: bool | None = None,
    descriptions: bool | None = None,
) -> CorefComponent:
    """The factory behind `nlp.add_pipe("coref_ext")`. An option that is None keeps its default."""
    from coref_ext.common.devices import either_device

    return CorefComponent(archive, prefix, either_device(device, cuda_device), precision, options_among(locals()), name)

"""The registered predictor."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.predictors import Predictor

from coref_ext.common.memory import release_freed_memory
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document, Span
from coref_ext.errors import CorefError, InputError, LanguageWarning
from coref_ext.formats.json.lines import document_from_json, format_line, parse_line
from coref_ext.formats.json.rows import as_row
from coref_ext.formats.lines import Line
from coref_ext.models.explanation.building import explain
from coref_ext.models.explanation.result import Explanation
from coref_ext.models.resolver import TREE_KEYS, CorefResolver
from coref_ext.modules.encoding.precision import Precision
from coref_ext.predictors.workers import Batch, Result, checked_workers, default_workers, in_threads, map_batches
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import RewriteOptions, options_among
from coref_ext.rewriting.rewriter import check_language

if TYPE_CHECKING:
    from spacy.tokens import Doc


@Predictor.register("coref_ext")
class CorefPredictor(Predictor):
    """JSON in, JSON out. `predict`, `predict_tokenized`, `coref_resolved` and `replace_corefs` are allennlp-models'."""

    _model: CorefResolver
    workers: int | None = None  # the processes of `map_batches`. None follows the device and the cores.

    def __init__(
        self,
        model: CorefResolver,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        resolve: bool = False,
        all_mentions: bool = False,
        speaker_pronouns: bool = False,
        allennlp_keys: bool = False,
        precision: Precision | None = None,
        language: str | None = None,  # allennlp-models' spaCy model, of which we need none
        min_confidence: float | None = None,
        keep_quotations: bool = False,
        once_per_sentence: bool = False,
        singletons: bool = False,
        descriptions: bool = False,
        as_table: bool = False,
    ) -> None:
        if not isinstance(model, CorefResolver):
            raise ConfigurationError(f"this predictor needs a coref_ext model, not a {type(model).__name__}")
        for switch in (resolve, allennlp_keys, as_table):
            if switch not in (True, False):
                raise CorefError(f"the predictor's switches take true or false, not {switch!r}")
        super().__init__(model, dataset_reader, frozen)
        given = options_among(locals())
        if min_confidence is None:
            del given["min_confidence"]
        self.options = self.checked_options(RewriteOptions(**given))
        # Any option for rewriting asks for it.
        rewrites = min_confidence is not None or replace(self.options, singletons=False) != RewriteOptions()
        self.resolve = resolve or rewrites
        self.allennlp_keys, self.as_table = allennlp_keys, as_table
        if precision is not None:
            model.run_in(precision)

    @property
    def max_words(self) -> int:
        """The longest document that the model takes."""
        return self._model.segments.max_document_words

    def checked(self, document: Document) -> Document:
        """The document, or an `InputError` now rather than in the middle of a batch."""
        self._model.segments.check(document)
        if self.resolve:
            check_language(document)
        return document

    def checked_options(self, options: RewriteOptions) -> RewriteOptions:
        """The options, or an `InputError` if this model cannot follow them."""
        if options.singletons and not self._model.finds_singletons:
            raise InputError("singletons needs a model that has learned them, such as coref://english")
        return options

    def read(self, path: str) -> Iterator[Document]:
        """The documents that the archive's reader finds at `path`."""
        documents = (self.checked(Passage.of(instance).document) for instance in self._dataset_reader.read(path))
        return (document.conll.nodes_of or document for document in documents)

    def map_batches(
        self,
        work: Callable[[Batch], Result],
        batches: Iterable[Batch],
        more_waiting: Callable[[], bool] = lambda: True,
    ) -> Iterator[Result]:
        """`map(work, batches)`, where `work` calls this predictor, and may be run by `workers`: all but the network.

        `work` must have no side effects. `more_waiting` says whether the next batch can be read without blocking.
        """
        model, workers = self._model, checked_workers(self.workers)
        if workers is None:
            workers = default_workers(model.device, [self, self._dataset_reader, model, model.entity_builder])
        return map_batches(model, work, batches, workers, more_waiting)

    def resolve_documents(self, documents: Sequence[Document]) -> list[Resolution]:
        """One batch. Gold clusters are ignored."""
        release_freed_memory()
        instances = [self._dataset_reader.text_to_instance(replace(document, clusters=None)) for document in documents]
        results = in_threads(self._model, self._resolve_passages, list(map(Passage.of, instances)))
        if self.resolve or self._model.entity_builder.is_for_english:
            for warning in filter(None, (result.warning for result in results)):
                warnings.warn(warning, LanguageWarning, stacklevel=2)
        return results

    def _resolve_passages(self, passages: list[Passage]) -> list[Resolution]:
        with torch.no_grad():
            output = self._model(passages, groupings=True)
        results = resolutions([passage.document for passage in passages], output)
        return [result.without_context().with_options(self.options).on_words() for result in results]

    def explain(self, document: Document, candidates: int, all_spans: bool) -> Explanation:
        """Why each mention of one document gets its link. Gold clusters are ignored."""
        instance = self._dataset_reader.text_to_instance(replace(document, clusters=None))
        return explain(self._model, Passage.of(instance), candidates, all_spans)

    def predict_documents(self, documents: Sequence[Document]) -> list[JsonDict]:
        """A JSON result for each document of one batch."""
        return [self._to_json(result, self.allennlp_keys) for result in self.resolve_documents(documents)]

    def predict_lines(self, lines: Sequence[Line]) -> list[JsonDict]:
        """A result for each line or, for one that cannot be used, its number and the cause."""
        outputs: list[JsonDict] = []
        usable: dict[int, Document] = {}
        for line in lines:
            value = None
            try:
                if line.error:
                    raise InputError(line.error)
                value = parse_line(line.text)
                usable[len(outputs)] = self._document(value)
                outputs.append(_given_id(value))
            except InputError as error:
                outputs.append({"line": line.number, **_given_id(value), "error": error.cause})
        for place, result in zip(usable, self.predict_documents(list(usable.values())), strict=True):
            outputs[place] = result | outputs[place]
        return outputs

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        """The result for one JSON line's object."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        """A result for each object. One that cannot be used raises an `InputError`."""
        results = self.predict_documents([self._document(value) for value in inputs])
        return [result | _given_id(value) for value, result in zip(inputs, results, strict=True)]

    def predict_instance(self, instance: Instance) -> JsonDict:
        """The result for one instance from the dataset reader."""
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """A result for each instance from the dataset reader."""
        return self.predict_documents([Passage.of(instance).document for instance in instances])

    def dump_line(self, outputs: JsonDict) -> str:
        """A result as one line of JSON."""
        return format_line(as_row(outputs) if self.as_table else outputs) + "\n"

    def predict(self, document: str) -> JsonDict:
        """The result for raw text, with allennlp-models' keys too, such as `top_spans`."""
        return self._to_json(self._resolve_one({"document": document}), allennlp_keys=True)

    def predict_tokenized(self, tokenized_document: list[str]) -> JsonDict:
        """The same as `predict`, for a list of words."""
        return self._to_json(self._resolve_one({"tokens": tokenized_document}), allennlp_keys=True)

    def coref_resolved(self, document: str) -> str:
        """The text as the option `all_mentions` rewrites it."""
        return self._resolve_one({"document": document}).rewrite(all_mentions=True)

    @staticmethod
    def replace_corefs(document: "Doc", clusters: list[list[list[int]]]) -> str:
        """Like `coref_resolved`, for a spaCy document and clusters of its token positions."""
        from coref_ext.formats.spacy_docs import SpacyWords

        words = SpacyWords(document)
        spans = [[span for pair in cluster if (span := words.to_span(Span(*pair)))] for cluster in clusters]
        return Resolution(words.document, list(filter(None, spans)), []).rewrite(all_mentions=True)

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(self._document(json_dict))

    def _document(self, value: object) -> Document:
        return self.checked(document_from_json(value, gold=False, max_words=self.max_words))

    def _resolve_one(self, value: JsonDict) -> Resolution:
        return self.resolve_documents([self._document(value)])[0]

    def _to_json(self, result: Resolution, allennlp_keys: bool) -> JsonDict:
        output = result.to_json(self.options if self.resolve else None)
        if allennlp_keys:
            output |= {key: value.tolist() for key, value in result.tree.items()}
        return output


def resolutions(documents: Sequence[Document], output: dict[str, Any]) -> list[Resolution]:
    """Each document's part of the output of a model that was asked for `groupings`."""
    return [
        Resolution(
            document.with_labels(parse=output["parse"][number]),
            output["clusters"][number],
            output["confidences"][number],
            {key: output[key][number] for key in TREE_KEYS},
            output["grouping"][number],
        )
        for number, document in enumerate(documents)
    ]


def _given_id(value: object) -> dict[str, Any]:
    """A line's id as it was written: a number stays a number."""
    if isinstance(value, dict):
        for key in ("id", "doc_key"):
            if type(value.get(key)) in (str, int):
                return {"id": value[key]}
    return {}

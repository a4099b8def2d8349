"""The Python API: load an archive, and resolve one text or many."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from coref_ext.common.memory import collection_paused
from coref_ext.common.storage import write_output
from coref_ext.compat import require_allennlp
from coref_ext.containers.base import Container, Part
from coref_ext.containers.opening import check_target, open_file
from coref_ext.document import Document
from coref_ext.errors import InputError, located
from coref_ext.formats.json.lines import document_from_json
from coref_ext.resolution import Resolution
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.options import RewriteOptions

require_allennlp()

with collection_paused():
    import coref_ext.plugin  # noqa: F401
from coref_ext.common.devices import Device, either_device  # noqa: E402
from coref_ext.models.explanation.result import Explanation  # noqa: E402
from coref_ext.modules.encoding.precision import Precision  # noqa: E402
from coref_ext.predictors.batching import batches, characters_in  # noqa: E402
from coref_ext.predictors.loading import load_predictor  # noqa: E402
from coref_ext.predictors.pool import in_a_worker  # noqa: E402
from coref_ext.predictors.predictor import CorefPredictor  # noqa: E402
from coref_ext.predictors.workers import checked_workers  # noqa: E402

# Raw text, a list of words, anything that a JSON line may hold, or a `Document`.
Text = str | list[str] | Mapping[str, Any] | Document
# People known in advance: [{"name": "Emma Woodhouse", "aliases": ["Emma"]}].
Characters = Sequence[Mapping[str, Any]]
_LINE_KEYS = ("format", "language", "characters", "context")


class Resolver:
    """A loaded model. `format`, `language`, `characters` and `context` are as on a JSON line, whose own keys win."""

    def __init__(self, predictor: CorefPredictor) -> None:
        self.predictor = predictor

    def resolve(self, text: Text, **options: Any) -> Resolution:
        """One text. The keywords are `format`, `language`, `characters`, `context` and those of `RewriteOptions`."""
        keys, chosen = self._settings(options)
        return self.predictor.resolve_documents([self._document(text, keys)])[0].with_options(chosen)

    def resolve_all(self, texts: Iterable[Text], **options: Any) -> Iterator[Resolution]:
        """Results in order, a batch at a time, so `texts` may be endless. The keywords are those of `resolve`.

        A text that cannot be used raises an error with its number, in its turn. `next` then goes on with the rest.
        """
        if isinstance(texts, str | bytes | Mapping | Document):
            raise TypeError("resolve_all takes many texts: use resolve for one")
        if hasattr(texts, "columns"):  # a data frame would give its columns' names
            raise TypeError('resolve_all takes texts, not a table: give one column, as in resolve_all(table["text"])')
        keys, chosen = self._settings(options)

        def resolve(batch: list[tuple[int, Text]]) -> list[Resolution | InputError]:
            documents, errors = [], {}
            for number, text in batch:
                try:
                    documents.append(self._document(text, keys))
                except InputError as error:
                    errors[number] = InputError(error.cause, ", ".join(filter(None, [f"item {number}", error.source])))
            results = (_filled_in(one.with_options(chosen)) for one in self.predictor.resolve_documents(documents))
            return [errors.get(number) or next(results) for number, _ in batch]

        numbered = enumerate(map(_as_it_is_now, texts))
        resolved = self.predictor.map_batches(resolve, batches(numbered, lambda item: characters_in(item[1])))
        return map(_result_or_error, chain.from_iterable(resolved))

    def resolve_file(
        self,
        source: str | PathLike[str],
        target: str | PathLike[str],
        *,
        column: str | None = None,
        track_changes: bool = False,
        format: str | None = None,
        encoding: str | None = None,
        **options: Any,
    ) -> int:
        """Write `source` to `target` as `coref-ext resolve` does, and give the number of edits.

        The other keywords are those of `resolve`. For entities, give `open_file(source).documents()` to `resolve_all`.
        """
        keys, chosen = self._settings(options)
        if "context" in keys:
            raise InputError("a file takes no context: give it to resolve, with the text")
        blank = self._document("", keys)  # has the language and the characters, checked
        source, target, total = Path(source), Path(target), 0
        if target.exists() and target.samefile(source):
            raise InputError(f"{target} is the input, and is never written over: choose another place")

        def resolve(parts: list[Part]) -> list[list[Edit]]:
            read = (replace(part.document(file.name, blank.language), cast=blank.cast) for part in parts)
            results = self.predictor.resolve_documents(list(map(self.predictor.checked, read)))
            return [result.with_options(chosen).edits() for result in results]

        def edits(file: Container) -> Iterator[list[Edit]]:
            nonlocal total
            parts = batches(
                (part.checked(self.predictor.max_words) for part in file.parts()), lambda one: len(one.text)
            )
            for own in chain.from_iterable(self.predictor.map_batches(resolve, parts)):
                total += len(own)
                yield own

        with located(str(source)):
            file = open_file(source, column=column, format=format, encoding=encoding, track_changes=track_changes)
            check_target(file, target)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_output(target, file.write(edits(file)), [source], is_named=True)
        return total

    def explain(self, text: Text, *, candidates: int = 3, all_spans: bool = False, **options: Any) -> Explanation:
        """Why each mention got its link: a table when printed or shown in a notebook, or JSON by `to_json`.

        It has each mention's best `candidates` and, with `all_spans`, the kept spans that are no mentions too. The
        other keywords are those of `resolve`.
        """
        return self.predictor.explain(self._document(text, self._settings(options)[0]), candidates, all_spans)

    def _settings(self, options: dict[str, Any]) -> tuple[dict[str, Any], RewriteOptions]:
        keys = {key: value for key in _LINE_KEYS if (value := options.pop(key, None)) is not None}
        return keys, self.predictor.checked_options(self.predictor.options.updated(options))

    def _document(self, text: Text, keys: dict[str, Any]) -> Document:
        if isinstance(text, Document):
            if keys:
                raise InputError(f"a Document is already read: give {' and '.join(keys)} with its text")
            return self.predictor.checked(text)
        if not isinstance(text, str | list | tuple | Mapping):
            is_many = hasattr(text, "__iter__") and not isinstance(text, bytes)
            found = f"a {type(text).__name__}: use resolve_all for many" if is_many else reprlib.repr(text)
            raise InputError(f"a text is a string, a list of words or a dict, not {found}")
        line: dict[str, Any] = dict(text) if isinstance(text, Mapping) else {"document": text}
        line |= {key: value for key, value in keys.items() if line.get(key) is None}
        return self.predictor.checked(document_from_json(line, gold=False, max_words=self.predictor.max_words))


def _as_it_is_now(value: Any) -> Any:
    """A text is read only once its batch is full, and by then a generator may have refilled its dicts and lists."""
    if isinstance(value, Mapping):
        return {key: _as_it_is_now(inner) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(inner if type(inner) is str else _as_it_is_now(inner) for inner in value)
    return value


def _filled_in(result: Resolution) -> Resolution:
    """A worker has time to compute what a result otherwise leaves until it is asked for."""
    if in_a_worker():
        with suppress(InputError):  # rewriting refuses some languages
            _ = result.entities, result.resolved
    return result


def _result_or_error(outcome: Resolution | InputError) -> Resolution:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def load(
    archive: str | PathLike[str] = DEFAULT_MODEL,
    *,
    device: Device | None = None,
    cuda_device: int | None = None,
    precision: Precision | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    **options: Any,
) -> Resolver:
    """Load a shipped model or an archive, on a CUDA GPU if there is one, or on `device`: "cpu", "cuda:1", "mps".

    `cuda_device` is AllenNLP's way to say it: a GPU's number, or -1 for the CPU.
    `workers` processes share the work around the network in `resolve_all` and `resolve_file`: by default one for each
    core beside a GPU, and none on a CPU.
    The other keywords are those of `RewriteOptions`, and become the resolver's defaults.
    """
    chosen, device = RewriteOptions().updated(options), either_device(device, cuda_device)
    checked_workers(workers)
    predictor = load_predictor(archive, device, dict(overrides or {}), {"precision": precision})
    predictor.options, predictor.workers = predictor.checked_options(chosen), workers
    return Resolver(predictor)

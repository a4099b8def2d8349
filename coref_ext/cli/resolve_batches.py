"""What `coref-ext resolve` does with one batch, from its files' texts to their edits. A worker process may do it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from coref_ext.containers.base import Part, within
from coref_ext.errors import InputError, MissingExtraError
from coref_ext.formats.json.lines import format_line
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.text.lang import is_english

if TYPE_CHECKING:
    from coref_ext.resolution import Resolution


class Settings(NamedTuple):
    """All that decides a file's output, beside the file."""

    format: str | None
    encoding: str | None
    column: str | None
    track_changes: bool
    language: str | None
    as_json: bool
    options: RewriteOptions
    model: object


class Text(NamedTuple):
    """A part of the file `name`."""

    name: str
    part: Part
    needs_result: bool  # whether the caller wants the whole `Resolution`, to make the `Output` itself


class Output(NamedTuple):
    """All that is written or told of one document."""

    warning: str | None
    edits: list[Edit]
    line: bytes  # for --json


def resolve_batch(predictor: Any, settings: Settings, texts: list[Text]) -> list[Output | Resolution | Exception]:
    """What each text comes to, or why it cannot be used."""
    documents, outcomes = {}, dict[int, Any]()
    for number, (name, part, _) in enumerate(texts):
        try:
            document = part.document(name, settings.language)
            with within(part.place):
                documents[number] = predictor.checked(document)
        except (InputError, MissingExtraError) as error:
            outcomes[number] = error
    results = predictor.resolve_documents(list(documents.values())) if documents else []
    for number, result in zip(documents, results, strict=True):
        result = result.with_options(settings.options)
        try:
            outcomes[number] = result if texts[number].needs_result else output_of(result, settings)
        except InputError as error:
            outcomes[number] = error
    return [outcomes[number] for number in range(len(texts))]


def output_of(
    result: Resolution, settings: Settings, with_places: Callable[[dict[str, Any]], dict[str, Any]] = dict
) -> Output:
    """A text that is declared to be in another language is copied, where rewriting would refuse it."""
    options = settings.options if is_english(settings.language) else None
    line = f"{format_line(with_places(result.to_json(options)))}\n" if settings.as_json else ""
    return Output(result.warning, result.edits() if options else [], line.encode())

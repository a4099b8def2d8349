"""`coref-ext characters`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coref_ext.cli.failures import printable, writing_to
from coref_ext.cli.inputs import Column
from coref_ext.cli.model_options import Device, Model, Overrides, import_spacy, load_model, word_limit
from coref_ext.common import limits
from coref_ext.errors import CorefError, InputError, located
from coref_ext.resources.shipped import DEFAULT_MODEL

if TYPE_CHECKING:
    from coref_ext.api import Resolver
    from coref_ext.document import CastMember, Document
    from coref_ext.resolution import Resolution

FILES = PEOPLE, QUOTATIONS, NETWORK, PAGE = "characters.csv", "quotations.csv", "network.graphml", "book.html"


def characters(
    book: Annotated[Path, typer.Argument(metavar="BOOK", help="Any file that resolve takes.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")],
    model: Model = DEFAULT_MODEL,
    cast: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help='People known in advance, as JSON: [{"name": ..., "aliases": [...]}].'),
    ] = None,
    min_mentions: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out people with fewer mentions.")] = 2,
    column: Column = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="As for resolve. By default, as the file's name and content say.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The book's. By default, detected.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that are yours or were edited.")] = False,
    device: Device = None,
    overrides: Overrides = "{}",
) -> None:
    """List a book's people and quotations, graph who appears with whom, and make a page to read it in."""
    from coref_ext.collection.network import graphml, network
    from coref_ext.collection.people import find_people, line_with_people
    from coref_ext.collection.tables import people_table, quotations_table
    from coref_ext.common.storage import reason_to_keep, write_output
    from coref_ext.view.page import render_documents

    # A book takes minutes, so whatever can be wrong is looked at first.
    known = None if cast is None else _read_cast(cast)
    load = cache(lambda: load_model(model, device, overrides))
    document = replace(
        _read_book(book, format, encoding, column, lambda: word_limit(model, overrides, load)), id=book.stem, cast=known
    )
    inputs = [book] if cast is None else [book, cast]
    _prepare(output, inputs)
    result = _resolve(load(), document)

    people = find_people(result, min_mentions)
    page = render_documents(
        [replace(document, clusters=result.clusters).with_labels(findings=line_with_people(result, people))], book.name
    )
    contents = {
        PEOPLE: people_table(result, people),
        QUOTATIONS: quotations_table(result, people),
        NETWORK: graphml(network(document, people)),
        PAGE: page.encode("utf-8", "xmlcharrefreplace"),
    }
    written = []
    for name, content in contents.items():
        with writing_to(output / name):
            if not force and (reason := reason_to_keep(output / name, content)):
                typer.echo(printable(f"error: {reason}"), err=True)
            else:
                write_output(output / name, content, inputs)
                written.append(name)
    found = "1 person" if len(people) == 1 else f"{len(people):,} people"
    typer.echo(printable(f"Found {found}. Wrote {', '.join(written) or 'nothing'} to {output}"), err=True)
    if len(written) < len(FILES):
        raise typer.Exit(1)


def _read_book(
    path: Path, format: str | None, encoding: str | None, column: str | None, word_limit: Callable[[], int]
) -> Document:
    from coref_ext.collection.reading import read_book, without_boilerplate
    from coref_ext.containers.opening import open_file
    from coref_ext.markup.files import check_encoding
    from coref_ext.markup.reading import check_model_limit

    check_encoding(encoding)
    with located(str(path)):
        file = open_file(path, column=column, format=format, encoding=encoding)
        part = file.as_one_part()
        if len(part.text) > limits.MAX_MODEL_WORDS:  # a shorter book may be faulted before the model loads
            check_model_limit(part.text, part.format, word_limit())
        import_spacy()
        if part.runs is None:
            # A header's "Title: …" lines look like turns, so a seeming transcript is judged again without them.
            document = read_book(part.text, format or (None if part.format == "transcript" else part.format))
        else:
            document = file.document_of(part._replace(runs=without_boilerplate(part.text, part.runs)))
    if not document.words:
        raise InputError("it has no words", str(path))
    return document


def _read_cast(path: Path) -> list[CastMember]:
    from coref_ext.formats.json.lines import parse_line
    from coref_ext.formats.json.values import read_cast
    from coref_ext.markup.files import read_file

    with located(str(path)), path.open("rb") as file:
        value = parse_line(read_file(file, format="text").text)
        return read_cast(value.get("characters", value) if isinstance(value, dict) else value)


def _prepare(folder: Path, inputs: list[Path]) -> None:
    """Make the folder, and refuse one that cannot take the files."""
    if folder.exists() and not folder.is_dir():
        raise CorefError(f"{folder} is a file: name a folder for the output")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise CorefError(f"cannot write into {folder}: permission denied")
    for path in (folder / name for name in FILES):
        if path.is_dir() and not path.is_symlink():
            raise CorefError(f"cannot write {path}: it is not a plain file")
        if path.exists() and any(map(path.samefile, inputs)):
            raise CorefError(f"{path} is also an input: choose another folder for the output")


def _resolve(resolver: Resolver, document: Document) -> Resolution:
    """With a progress bar, if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    from coref_ext.modules.entity_builders import ConnectedComponents, ConsistentEntities

    model = resolver.predictor._model
    if isinstance(model.entity_builder, ConnectedComponents):  # which knows nothing of people
        model.entity_builder = ConsistentEntities()
    console = Console(stderr=True)
    console.quiet = not console.is_terminal
    with Progress(console=console, transient=True, refresh_per_second=2) as progress:
        reading = progress.add_task(f"Reading {len(document.words):,} words", total=len(document.words))

        def count_words(_encoder: object, inputs: Any, _vectors: object) -> None:
            progress.advance(reading, sum(len(passage.document.words) for passage in inputs[0]))
            if progress.finished:
                progress.add_task("Linking the mentions", total=None)

        with model.word_encoder.register_forward_hook(count_words):
            return resolver.resolve(document)

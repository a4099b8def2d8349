"""`coref-ext resolve`."""

import sys
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.inputs import Column
from coref_ext.cli.model_options import Device, Model, Overrides, Workers, load_model, word_limit
from coref_ext.containers.opening import FORMATS, check_format
from coref_ext.errors import CorefError
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.rewriting.options import DEFAULT_MIN_CONFIDENCE, RewriteOptions, options_among


def resolve(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Files or folders. By default, or as -, standard input."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A file for one file, or a folder. By default, standard output."
        ),
    ] = None,
    model: Model = DEFAULT_MODEL,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write each document's entities and edits as a JSON line.")
    ] = False,
    column: Column = None,
    track_changes: Annotated[
        bool, typer.Option("--track-changes", help="In a Word file, make each replacement a revision.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"{', '.join(FORMATS[:-1])} or {FORMATS[-1]}. By default, as each file's name and content say.",
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="That of files that are not UTF-8. By default, detected.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as en. By default, told for each block. Only English is rewritten."),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Leave a pronoun whose name is less sure than this. 0 replaces all.")
    ] = DEFAULT_MIN_CONFIDENCE,
    keep_quotations: Annotated[
        bool, typer.Option("--keep-quotations", help="Change nothing in quotation marks.")
    ] = False,
    once_per_sentence: Annotated[
        bool, typer.Option("--once-per-sentence", help="Name an entity only where its sentence has not yet.")
    ] = False,
    speaker_pronouns: Annotated[
        bool, typer.Option("--speaker-pronouns", help='Replace "I", "you" and "we" too.')
    ] = False,
    descriptions: Annotated[
        bool, typer.Option("--descriptions", help='Replace phrases like "the company" by their names too.')
    ] = False,
    all_mentions: Annotated[
        bool, typer.Option("--all-mentions", help="Replace descriptions and short names too.")
    ] = False,
    singletons: Annotated[
        bool, typer.Option("--singletons", help="With --json, list what is mentioned only once too.")
    ] = False,
    collection: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each name as this folder from `entities` has it.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Do finished files again, and replace files that are yours or were edited.")
    ] = False,
    device: Device = None,
    workers: Workers = None,
    overrides: Overrides = "{}",
) -> None:
    """Put names in place of pronouns in text, web pages, Word, PDF, mail and tables, and change nothing else."""
    from coref_ext.cli.resolve_batches import Settings
    from coref_ext.cli.resolve_jobs import plan
    from coref_ext.cli.resolve_run import ResolveRun, model_version
    from coref_ext.markup.files import check_encoding
    from coref_ext.text.lang import language_code

    options = RewriteOptions(**options_among(locals()))
    check_format(format)
    check_encoding(encoding)
    if not paths and sys.stdin.isatty():
        raise CorefError("name a file or a folder to resolve, or send text to standard input")
    names = None
    if collection is not None:
        from coref_ext.collection.api import Collection

        names = Collection(collection, create=False)
    version = (output and model_version(model), device, overrides, output and names and names.digest())
    language = language and language_code(language)
    settings = Settings(format, encoding, column, track_changes, language, as_json, options, version)
    load = cache(lambda: load_model(model, device, overrides, workers))
    with names or nullcontext():
        run = ResolveRun(plan(paths or ["-"], output, as_json), settings, force, names)
        run.run(load, lambda: word_limit(model, overrides, load))

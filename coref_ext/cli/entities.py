"""`coref-ext entities`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.failures import printable
from coref_ext.cli.inputs import Column
from coref_ext.cli.model_options import Device, Model, Overrides, load_model
from coref_ext.cli.output import counted
from coref_ext.errors import CorefError, LanguageWarning
from coref_ext.resources.shipped import DEFAULT_MODEL


def entities(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="The collection's folder: a new one, or one to add to."),
    ],
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...",
            help="Files or folders, of prose or of JSON lines, predicted or not. - is standard input.",
        ),
    ] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own entities, as CSV or JSON: id, name and aliases.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ID", help="Take out this document. Repeatable.")] = None,
    model: Model = DEFAULT_MODEL,
    column: Column = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="As for resolve, or jsonl. By default, as each file's name says.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="As for resolve. By default, detected.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Such as en. By default, detected.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Read unchanged documents again, as for a new model.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace files that are yours or were edited.")] = False,
    device: Device = None,
    overrides: Overrides = "{}",
) -> None:
    """Give each entity one id across many documents, with tables, a graph and a page. Run it again to add more."""
    from tqdm import tqdm

    from coref_ext.collection.api import Collection
    from coref_ext.collection.known import read_known
    from coref_ext.collection.store import DATABASE

    def tell(line: str) -> None:
        tqdm.write(printable(line), file=sys.stderr)

    if not (paths or known or remove or (output / DATABASE).exists()):
        raise CorefError("name the files or folders to read, or - for standard input")
    for path in set(paths or []) - {"-"}:
        Path(path).stat()  # a mistyped path stops the run before it starts
    entries = known and read_known(known)
    with (
        warnings.catch_warnings(),
        tqdm(unit=" documents", leave=False, disable=None) as bar,
        Collection(
            output,
            lambda: load_model(model, device, overrides),
            create=not remove,
            on_error=lambda error: tell(f"error: {error}"),
            on_batch=lambda so_far: bar.update(so_far.added + so_far.replaced + so_far.unchanged - bar.n),
        ) as collection,
    ):
        warnings.simplefilter("once", LanguageWarning)
        if remove:
            collection.remove(*remove)
        if entries:
            collection.add_known(entries)
        done = collection.add_files(
            paths or [], format=format, encoding=encoding, language=language, column=column, again=again
        )
        if paths and not (done.added or done.replaced or done.unchanged or done.failed):
            raise CorefError(f"{', '.join(paths)}: there is no document here, in a kind of file that resolve takes")
        collection.export(force)
        parts = [f"Added {counted(done.added, 'document')}"]
        notes = {
            "replaced {:,} that had changed": done.replaced,
            "removed {:,}": len(set(remove or [])),
            "skipped {:,} already read": done.unchanged,
            "left out {:,} of other kinds": done.passed_over,
        }
        parts += [note.format(count) for note, count in notes.items() if count]
        found = "1 entity" if (count := collection.entity_count()) == 1 else f"{count:,} entities"
        tell(f"{'; '.join(parts)}. {output} has {found} in {counted(collection.document_count(), 'document')}")
    if done.failed:
        raise CorefError(f"{counted(done.failed, 'input')} could not be read")

"""`coref-ext convert`: the same documents in another format."""

from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.output import counted
from coref_ext.formats.writing import write_file, write_folder
from coref_ext.resources.data import find_source, read_source


def convert(
    data: Annotated[
        str, typer.Argument(metavar="IN", help="A file, a folder, a glob, a coref:// name, or - for stdin.")
    ],
    output: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="A .conll, .conllu, .jsonl or Label Studio .json file, or one with .gz."),
    ],
    to: Annotated[
        str | None, typer.Option(metavar="brat|webanno", help="Make OUT a folder of files for brat or INCEpTION.")
    ] = None,
) -> None:
    """Write the documents of IN to OUT, in the format that OUT's ending names."""
    source = find_source(data)
    source.refuse_as_output(output)
    documents = read_source(source)
    files = source.files
    count = write_file(documents, output, files) if to is None else write_folder(documents, output, to, files)
    typer.echo(f"Wrote {counted(count, 'document')} to {output}", err=True)

"""`coref-ext convert`: the same documents in another format."""

from pathlib import Path
from typing import Annotated

import typer

from coref_ext.formats.writing import write_file
from coref_ext.resources.data import find_source, read_source


def convert(
    data: Annotated[
        str, typer.Argument(metavar="IN", help="A file, a folder, a glob, a coref:// name, or - for stdin.")
    ],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A .conll, .conllu or .jsonl file, or one with .gz.")],
) -> None:
    """Write the documents of IN to OUT, in the format that OUT's ending names."""
    source = find_source(data)
    source.refuse_as_output(output)
    count = write_file(read_source(source), output)
    typer.echo(f"Wrote {count:,} document{'s' * (count != 1)} to {output}", err=True)

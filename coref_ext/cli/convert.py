"""`coref-ext convert`: the same documents in another format."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from more_itertools import side_effect

from coref_ext.cli.failures import writing_to
from coref_ext.cli.output import counted
from coref_ext.common.storage import reason_to_keep, write_output
from coref_ext.errors import DataWarning
from coref_ext.formats.tools import label_studio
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
    force: Annotated[
        bool, typer.Option("--force", help="Replace a Label Studio interface that is yours or was edited.")
    ] = False,
) -> None:
    """Write the documents of IN to OUT, in the format that OUT's ending names. Label Studio's gets its interface."""
    source = find_source(data)
    source.refuse_as_output(output)
    documents = read_source(source)
    files, labels = source.files, set[str]()
    if tasks := to is None and re.fullmatch(r"(?is)(.+)\.json(\.gz)?", output.name):
        documents = side_effect(lambda document: labels.update(label_studio.labels_of(document)), documents)
    count = write_file(documents, output, files) if to is None else write_folder(documents, output, to, files)
    typer.echo(f"Wrote {counted(count, 'document')} to {output}", err=True)
    if tasks:
        _write_interface(output.with_name(tasks[1] + label_studio.INTERFACE_ENDING), labels, files, force)


def _write_interface(path: Path, labels: set[str], sources: Sequence[Path], force: bool) -> None:
    content = label_studio.interface(labels).encode()
    with writing_to(path):
        if not force and (reason := reason_to_keep(path, content)):  # people do add labels of their own
            warnings.warn(reason, DataWarning, stacklevel=2)
            return
        write_output(path, content, sources)
    typer.echo(f"Wrote the labelling interface to {path}", err=True)

"""`coref-ext view`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.failures import printable, writing_to
from coref_ext.cli.inputs import Singletons, read_pairs
from coref_ext.cli.output import counted
from coref_ext.errors import CorefError


def view(
    data: Annotated[str, typer.Argument(metavar="IN", help="The documents and clusters to show.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PAGE", help="The HTML file to write.")],
    key: Annotated[
        str | None, typer.Option("--key", metavar="KEY", help="The right clusters: mark IN's errors against them.")
    ] = None,
    singletons: Singletons = True,
) -> None:
    """Show IN's entities on one self-contained HTML page."""
    from coref_ext.common.storage import named_path
    from coref_ext.evaluation.pairing import clusters_of, without_singletons
    from coref_ext.resources.data import find_source, read_data
    from coref_ext.view.page import render_documents, render_pairs

    sources = [find_source(each) for each in ([data] if key is None else [data, key])]
    for source in sources:
        source.refuse_as_output(output)
    if _holds_other_data(output):
        raise CorefError(f"{output} exists and is not an HTML page: choose another name for the output")
    if key is None:
        documents = list(read_data(data))
        if not singletons:
            documents = [replace(each, clusters=without_singletons(clusters_of(each))) for each in documents]
        page, count = render_documents(documents, _title(data)), len(documents)
    else:
        (pairs,) = read_pairs(key, data, singletons=singletons)
        page, count = render_pairs(pairs, f"{_title(data)} against {_title(key)}"), len(pairs)

    content = page.encode("utf-8", "xmlcharrefreplace")
    with writing_to(output), named_path(output, [file for source in sources for file in source.files]) as partial:
        partial.write_bytes(content)
    typer.echo(printable(f"Wrote {counted(count, 'document')} to {output}"), err=True)


def _holds_other_data(path: Path) -> bool:
    """Whether a file stands there that is a page neither by its name nor by its content."""
    if not path.is_file() or path.resolve().suffix.lower() in (".html", ".htm"):
        return False
    with path.open("rb") as file:
        start = file.read(100).lstrip().lower()
    return bool(start) and not start.startswith((b"<!doctype html", b"<html"))


def _title(path: str) -> str:
    """A page gets passed around, so it names no folders."""
    return path if path.startswith("coref://") else Path(path).name

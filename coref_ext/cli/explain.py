"""`coref-ext explain`."""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Annotated

import typer

from coref_ext.cli.failures import printable
from coref_ext.cli.inputs import Column
from coref_ext.cli.model_options import Device, Model, Overrides, import_spacy, load_model, word_limit
from coref_ext.errors import located
from coref_ext.resources.shipped import DEFAULT_MODEL


def explain(
    path: Annotated[str, typer.Argument(metavar="FILE", help="Any file that resolve takes, or - for standard input.")],
    model: Model = DEFAULT_MODEL,
    as_json: Annotated[bool, typer.Option("--json", help="Write each document's figures as a JSON line.")] = False,
    candidates: Annotated[int, typer.Option(min=1, metavar="N", help="Show each mention's N best candidates.")] = 3,
    all_spans: Annotated[
        bool, typer.Option("--all-spans", help="Show every span that the model kept, mention or not.")
    ] = False,
    column: Column = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="As for resolve. By default, as the file's name and content say.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The file's. By default, detected.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as en. By default, told for each block.")
    ] = None,
    device: Device = None,
    overrides: Overrides = "{}",
) -> None:
    """Show why each mention got its link: its candidates' scores, term by term, and each stage that changed it."""
    from coref_ext.containers.opening import check_format, open_file, read_stream
    from coref_ext.document import Document
    from coref_ext.formats.json.lines import format_line
    from coref_ext.markup.files import check_encoding
    from coref_ext.text.lang import language_code

    check_format(format)
    check_encoding(encoding)
    language = language and language_code(language)
    name = "standard input" if path == "-" else path
    load = cache(lambda: load_model(model, device, overrides))
    with located(name):
        content = read_stream(sys.stdin.buffer) if path == "-" else path
        file = open_file(content, column=column, format=format, encoding=encoding)
    max_words = word_limit(model, overrides, load)
    import_spacy()

    def documents() -> Iterator[Document]:
        with located(name):
            yield from file.documents(language, max_words, copies=False)

    for document in documents():
        explanation = load().explain(document, candidates=candidates, all_spans=all_spans)
        if as_json:
            print(format_line(explanation.to_json()))
        else:
            print(f"== {printable(document.id or name)}\n{explanation}\n")

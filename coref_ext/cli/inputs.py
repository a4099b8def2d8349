"""The arguments that the commands share, and the documents that they name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from coref_ext.errors import InputError

if TYPE_CHECKING:
    from coref_ext.evaluation.pairing import Pair

Key = Annotated[str, typer.Argument(metavar="KEY", help="The right clusters.")]
Response = Annotated[str, typer.Argument(metavar="RESPONSE", help="The predicted clusters.")]
Singletons = Annotated[bool, typer.Option(help="Keep entities of one mention, or drop them from both sides.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def read_pairs(key: str, *responses: str, singletons: bool) -> list[list[Pair]]:
    """For each response, its documents paired with the key's."""
    from coref_ext.evaluation.pairing import pair_documents
    from coref_ext.formats.lines import source_name
    from coref_ext.resources import read_data

    if [key, *responses].count("-") > 1:
        raise InputError("only one input can be read from standard input")
    # Every path is looked up before any is read.
    key_stream, streams = read_data(key), [(read_data(path), source_name(path)) for path in responses]
    keys = list(key_stream)
    paired = [pair_documents(keys, stream, source_name(key), source) for stream, source in streams]
    if singletons:
        return paired
    return [[pair.without_singletons() for pair in pairs] for pairs in paired]

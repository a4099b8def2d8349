"""The arguments that the commands share, and the documents that they name."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from coref_ext.errors import DataWarning, InputError

if TYPE_CHECKING:
    from coref_ext.evaluation.pairing import Pair

Key = Annotated[str, typer.Argument(metavar="KEY", help="The right clusters.")]
Response = Annotated[str, typer.Argument(metavar="RESPONSE", help="The predicted clusters.")]
Singletons = Annotated[bool, typer.Option(help="Keep entities of one mention, or drop them from both sides.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of text in a .csv, .tsv or .parquet table.")
]
Match = Annotated[
    Literal["exact", "partial", "head"] | None,
    typer.Option(help="Match mentions as the CorefUD scorer does. Those on empty nodes or in parts then count too."),
]
Zeros = Annotated[
    Literal["dependent", "linear"],
    typer.Option(help="With --match: align mentions on empty nodes by their dependencies, or by their place."),
]
SyntaxHeads = Annotated[
    bool, typer.Option("--syntax-heads", help="With --match: where a document gives no heads, take its syntax's.")
]


def read_pairs(
    key: str,
    *responses: str,
    singletons: bool,
    match: Match = None,
    zeros: Zeros = "dependent",
    syntax_heads: bool = False,
) -> list[list[Pair]]:
    """For each response, its documents paired with the key's."""
    from coref_ext.evaluation.matching import Matching, score_warning
    from coref_ext.evaluation.pairing import pair_documents
    from coref_ext.formats.lines import source_name
    from coref_ext.resources import read_data

    if [key, *responses].count("-") > 1:
        raise InputError("only one input can be read from standard input")
    if match is None and (syntax_heads or zeros != "dependent"):
        raise InputError("--syntax-heads and --zeros need --match")
    # Every path is looked up before any is read.
    key_stream, streams = read_data(key), [(read_data(path), source_name(path)) for path in responses]
    keys = list(key_stream)
    paired = [pair_documents(keys, stream, source_name(key), source) for stream, source in streams]
    matching = Matching(match, zeros, syntax_heads=syntax_heads) if match else None
    if matching and any(document.labels.pronoun_choice for document in keys):
        raise InputError("GAP is scored by its own rules: leave out --match", source_name(key))
    if advice := score_warning(keys, matching):
        warnings.warn(f"{source_name(key)}: {advice}", DataWarning, stacklevel=2)
    paired = [[replace(pair, matching=matching) for pair in pairs] for pairs in paired]
    if singletons:
        return paired
    return [[pair.without_singletons() for pair in pairs] for pairs in paired]

"""`coref-ext compare`."""

from typing import Annotated

import typer

from coref_ext.cli.failures import printable
from coref_ext.cli.inputs import AsJson, Key, Match, Singletons, SyntaxHeads, Zeros, read_pairs
from coref_ext.cli.output import METRIC_LABELS, counted, percent, print_json


def compare(
    key: Key,
    response_a: Annotated[str, typer.Argument(metavar="RESPONSE_A", help="The baseline's clusters.")],
    response_b: Annotated[str, typer.Argument(metavar="RESPONSE_B", help="The clusters to compare with them.")],
    metric: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(METRIC_LABELS)}. The default is conll, or gap on GAP.")
    ] = None,
    samples: Annotated[int, typer.Option(min=100, max=10_000_000, help="How many times to resample.")] = 10_000,
    confidence: Annotated[float, typer.Option(help="The interval's level, between 0 and 1.")] = 0.95,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the resampling.")] = 0,
    singletons: Singletons = True,
    as_json: AsJson = False,
    match: Match = None,
    zeros: Zeros = "dependent",
    syntax_heads: SyntaxHeads = False,
) -> None:
    """Test whether two responses differ in F1.

    A paired bootstrap over documents gives an interval for B - A, and a two-sided p-value.
    """
    from coref_ext.evaluation.significance import compare_responses

    pairs_a, pairs_b = read_pairs(
        key, response_a, response_b, singletons=singletons, match=match, zeros=zeros, syntax_heads=syntax_heads
    )
    result = compare_responses(pairs_a, pairs_b, metric=metric, samples=samples, confidence=confidence, seed=seed)
    if as_json:
        settings = {"confidence": confidence, "documents": len(pairs_a), "samples": samples, "seed": seed}
        print_json(result._asdict() | settings)
        return
    low, high = (percent(end, "+") for end in result.interval)
    method = f"{counted(samples, 'sample')} of {counted(len(pairs_a), 'document')}, seed {seed}"
    print(f"{METRIC_LABELS[result.metric]} F1")
    print(f"A      {percent(result.a):>7}  {printable(response_a)}")
    print(f"B      {percent(result.b):>7}  {printable(response_b)}")
    print(f"B - A  {percent(result.difference, '+'):>7}  {100 * confidence:g}% interval {low} to {high}")
    print(f"p = {result.p_value:.3g} (two-sided; {method})")

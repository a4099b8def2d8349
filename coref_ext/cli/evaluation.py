"""`coref-ext score`, `errors` and `compare`: a response's clusters against a key's."""

import json
from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from typing import Annotated, Any

import typer

from coref_ext.cli.failures import printable
from coref_ext.cli.inputs import AsJson, Key, Match, Response, Singletons, SyntaxHeads, Zeros, read_pairs
from coref_ext.cli.output import METRIC_LABELS, counted, percent, print_table
from coref_ext.document import Document, Span

Summary = dict[str, Any]
_GAP_LABELS = {"overall": "Overall", "masculine": "Masculine", "feminine": "Feminine"}
_CONTEXT_WORDS = 6


def score(
    key: Key,
    response: Response,
    per_document: Annotated[bool, typer.Option("--per-document", help="Also score each document.")] = False,
    per_genre: Annotated[bool, typer.Option("--per-genre", help="Also score each of the key's genres.")] = False,
    singletons: Singletons = True,
    as_json: AsJson = False,
    match: Match = None,
    zeros: Zeros = "dependent",
    syntax_heads: SyntaxHeads = False,
) -> None:
    """Score RESPONSE against KEY.

    Gives MUC, B-cubed, CEAF-e, their mean (CoNLL F1), CEAF-m, BLANC, LEA and mention detection.
    Where KEY is GAP or WinoBias, gives that benchmark's scores.
    """
    from coref_ext.evaluation.report import score_report

    (pairs,) = read_pairs(key, response, singletons=singletons, match=match, zeros=zeros, syntax_heads=syntax_heads)
    report = score_report(pairs, per_document=per_document, per_genre=per_genre)
    if as_json:
        print(json.dumps(report))
        return

    documents = counted(len(pairs), "document")
    if "conll_f1" in report:
        _print_scores("Metric", METRIC_LABELS, report)
        method = f"{'with' if singletons else 'no'} singletons" + (f", {match} match" if match else "")
        print(f"\nCoNLL F1 {percent(report['conll_f1'])} ({documents}, {method})")
    else:
        _print_scores("GAP", _GAP_LABELS, report)
        print(f"\nBias {_ratio(report['bias'])} (feminine F1 / masculine F1, {documents})")
    if "winobias" in report:
        print()
        rows = [
            [name, percent(group["pro"]), percent(group["anti"]), percent(group["gap"], "+")]
            for name, group in report["winobias"].items()
        ]
        print_table(["WinoBias CoNLL F1", "Pro", "Anti", "Gap"], rows)
    for title, part in ("Genre", "per_genre"), ("Document", "per_document"):
        if part in report:
            print()
            figures = {name: dict(_headline(summary)) for name, summary in report[part].items()}
            print_table([title, *dict(_headline(report))], [[name, *row.values()] for name, row in figures.items()])


def _print_scores(title: str, labels: dict[str, str], summary: Summary) -> None:
    rows = [[label, *map(percent, summary[name].values())] for name, label in labels.items() if name in summary]
    print_table([title, "Precision", "Recall", "F1"], rows)


def _headline(summary: Summary) -> Iterable[tuple[str, str]]:
    """The columns of one genre or document."""
    if "conll_f1" in summary:
        for name in "mentions", "muc", "b_cubed", "ceaf_e":
            yield METRIC_LABELS[name], percent(summary[name]["f1"])
        yield "CoNLL F1", percent(summary["conll_f1"])
    else:
        for name, label in _GAP_LABELS.items():
            yield f"{label} F1", percent(summary[name]["f1"])


def _ratio(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def errors(
    key: Key,
    response: Response,
    examples: Annotated[int, typer.Option(min=0, help="How many examples to give of each type.")] = 3,
    singletons: Singletons = True,
    as_json: AsJson = False,
) -> None:
    """Count RESPONSE's errors by type, with examples."""
    from coref_ext.evaluation.error_types import ErrorType, find_mistakes

    (pairs,) = read_pairs(key, response, singletons=singletons)
    found = [(pair, find_mistakes(pair)) for pair in pairs]
    report: dict[ErrorType, dict[str, Any]] = {}
    for kind in ErrorType:
        by_document = [[(pair, each) for each in mistakes if each.type is kind] for pair, mistakes in found]
        # Each document gives one example before any gives a second.
        in_turn = filter(None, chain.from_iterable(zip_longest(*by_document)))
        report[kind] = {
            "count": sum(map(len, by_document)),
            "examples": [
                {
                    "document": pair.name,
                    "spans": mistake.spans,
                    "other": mistake.other,
                    "description": mistake.describe(pair.document),
                    "context": _context(pair.document, mistake.spans[0]),
                }
                for pair, mistake in islice(in_turn, examples)
            ],
        }
    if as_json:
        print(json.dumps(report))
        return

    rows = [[kind.label, str(entry["count"])] for kind, entry in report.items()]
    print_table(["Error", "Count"], [*rows, ["Total", str(sum(entry["count"] for entry in report.values()))]])
    for kind, entry in report.items():
        if entry["examples"]:
            print(f"\n{kind.label}")
        for example in entry["examples"]:
            print(printable(f"  {example['document']}, token {example['spans'][0].first}: {example['description']}"))
            print(printable(f"    {example['context']}"))


def _context(document: Document, span: Span) -> str:
    words, stop = document.words, span.last + 1
    before, after = words[max(0, span.first - _CONTEXT_WORDS) : span.first], words[stop : stop + _CONTEXT_WORDS]
    return " ".join([*before, f"[{' '.join(words[span.first : stop])}]", *after])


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
        print(json.dumps(result._asdict() | settings))
        return
    low, high = (percent(end, "+") for end in result.interval)
    method = f"{counted(samples, 'sample')} of {counted(len(pairs_a), 'document')}, seed {seed}"
    print(f"{METRIC_LABELS[result.metric]} F1")
    print(f"A      {percent(result.a):>7}  {printable(response_a)}")
    print(f"B      {percent(result.b):>7}  {printable(response_b)}")
    print(f"B - A  {percent(result.difference, '+'):>7}  {100 * confidence:g}% interval {low} to {high}")
    print(f"p = {result.p_value:.3g} (two-sided; {method})")

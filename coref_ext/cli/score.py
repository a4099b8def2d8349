"""`coref-ext score`."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from coref_ext.cli.inputs import AsJson, Key, Match, Response, Singletons, SyntaxHeads, Zeros, read_pairs
from coref_ext.cli.output import METRIC_LABELS, counted, percent, print_json, print_table

Summary = dict[str, Any]
_GAP_LABELS = {"overall": "Overall", "masculine": "Masculine", "feminine": "Feminine"}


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
        print_json(report)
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

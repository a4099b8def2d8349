"""`coref-ext errors`."""

from itertools import chain, islice, zip_longest
from typing import Annotated, Any

import typer

from coref_ext.cli.failures import printable
from coref_ext.cli.inputs import AsJson, Key, Response, Singletons, read_pairs
from coref_ext.cli.output import print_json, print_table
from coref_ext.document import Document, Span

_CONTEXT_WORDS = 6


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
        print_json(report)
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

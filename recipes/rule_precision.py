"""Measures how often each rule of the `consistent` builder is right, for `coref_ext/entities/rules.py`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean, mode
from typing import Annotated

import typer

import coref_ext
from coref_ext.document import Cluster, Span
from coref_ext.entities.rules import PRECISION
from coref_ext.resolution import Resolution
from coref_ext.resources import read_data
from coref_ext.text.lang.en.pronouns import LISTENER
from coref_ext.text.syntax import Syntax

CORPORA = ["coref://ontogum/train-commercial"]
PRIOR_JOINS = 10  # each rule starts with this many joins, as often right as the average rule's
SUREST = 0.99

Verdict = tuple[str, float, bool]  # a join's rule, its weight, and whether it is right


def verdicts(key: list[Cluster], result: Resolution) -> Iterator[Verdict]:
    """Judges each join that a rule made. A mention stands for the key's with the same span, or else the same head."""
    grouping, head_of = result.grouping, Syntax.of(result.document).head_of
    assert grouping is not None  # a model's results have one
    by_span = {span: number for number, cluster in enumerate(key) for span in cluster}
    by_head = {head_of(span): number for span, number in by_span.items()}

    def entity(span: Span) -> int | None:
        return by_span.get(span, by_head.get(head_of(span)))

    # A name from outside the text, such as a speaker's, means the entity of most of the mentions that are joined to it.
    given = {join.span for join in grouping.rules if join.other is None and entity(join.span) is not None}
    meant: dict[Span, int | None] = {}
    for cluster in grouping.clusters:
        if own := [entity(span) for span in cluster if span in given]:
            meant |= dict.fromkeys(cluster, mode(own))
    for (span, other, probability), rule in grouping.rules.items():
        wanted = meant.get(span) if other is None else entity(other)
        # A key may lack a mention for many reasons, but a "you" that it lacks means nobody in particular.
        is_judged = entity(span) is not None or result.document.words[span.first].lower() in LISTENER
        if is_judged and wanted is not None:
            yield rule, probability / PRECISION[rule], entity(span) == wanted


def precisions(judged: Iterable[Verdict]) -> dict[str, tuple[float, int]]:
    """Each rule's right joins over their weight, smoothed, and the number of its joins."""
    by_rule = defaultdict(list)
    for rule, weight, is_right in judged:
        by_rule[rule].append((weight, is_right))
    prior = mean(mean(is_right for _, is_right in joins) for joins in by_rule.values())
    table = {}
    for rule in PRECISION:
        joins = by_rule[rule]
        right, weight = sum(is_right for _, is_right in joins), sum(weight for weight, _ in joins)
        table[rule] = min(SUREST, (right + prior * PRIOR_JOINS) / (weight + PRIOR_JOINS)), len(joins)
    return table


def main(
    corpora: Annotated[list[str], typer.Argument(help="Labelled training documents.")] = CORPORA,
    model: str = "coref://english",
) -> None:
    """Print each rule's precision, and the number of joins that it rests on."""
    documents = [document for corpus in corpora for document in read_data(corpus)]
    results = zip(documents, coref_ext.load(model).resolve_all(documents), strict=True)
    judged = (verdict for key, result in results for verdict in verdicts(key.clusters or [], result))
    for rule, (precision, count) in precisions(judged).items():
        print(f'"{rule}": {precision:.2f},  # {count} joins')


if __name__ == "__main__":
    typer.run(main)

"""Labels text with teachers' probabilities, for a smaller model to learn from. A stopped run goes on where it was."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

from coref_ext.common.storage import atomic_path
from coref_ext.dataset_readers.model_labelled import to_json
from coref_ext.document import Cluster, Document, SoftLabel, Span
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.formats.json.lines import format_line
from recipes.data.teacher_outputs import teacher_outputs
from recipes.data.voting import voted

LEAST = 0.02  # a smaller probability is left out


def judged(outputs: Sequence[DecodedSpans]) -> Document:
    """With the clusters that the teachers vote for, and the mean of their probabilities."""
    clusters = consistent_entities(voted(outputs)).clusters
    return replace(outputs[0].document, clusters=clusters).with_labels(soft_labels=judgements(clusters, outputs))


def judgements(clusters: list[Cluster], outputs: Sequence[DecodedSpans]) -> dict[Span, SoftLabel]:
    """A teacher that pruned a span gives it 0 as a mention, and has no say in its antecedent."""
    entity = defaultdict(count(len(clusters)).__next__, {span: n for n, one in enumerate(clusters) for span in one})
    mention, referring = defaultdict[Span, float](float), defaultdict[Span, float](float)
    antecedents, types = defaultdict[Span, list[Counter[int]]](list), defaultdict[Span, Counter[str]](Counter)
    for linked in outputs:
        spans = [Span(*span) for span in linked.spans.tolist()]
        rows = (part.tolist() for part in (linked.mention_probabilities, *linked.links[1:]))
        for span, is_mention, candidates, masses in zip(spans, *rows, strict=True):
            mention[span] += is_mention / len(outputs)
            antecedents[span].append(Counter())
            for candidate, mass in zip(candidates, masses, strict=True):
                if mass > 0:  # the others fill the row
                    antecedents[span][-1][entity[spans[candidate]]] += mass
        if typed := linked.typed:
            for span, row in typed.rows.items():
                referring[span] += float(typed.referring[row]) / len(outputs)
                types[span].update(dict(zip(typed.names, typed.types[row].tolist(), strict=True)))

    def judgement(span: Span) -> SoftLabel:
        means = {number: fmean(one[number] for one in antecedents[span]) for number in set().union(*antecedents[span])}
        likely = tuple((number, _floored(mass)) for number, mass in sorted(means.items()) if mass >= LEAST)
        kind = types[span].most_common(1)[0][0] if types[span] else None
        return SoftLabel(entity[span], _floored(mention[span]), likely, _floored(referring[span]), kind)

    clustered = {span for cluster in clusters for span in cluster}
    for span in clustered - mention.keys():  # a rule of the entity builder made it
        mention[span] = 1.0
    found = {span: judgement(span) for span in sorted({*mention, *referring})}
    wanted = {number for one in found.values() for number, _ in one.antecedents}
    return {
        span: one
        for span, one in found.items()
        if span in clustered or one.antecedents or one.entity in wanted or max(one.mention, one.referring) >= LEAST
    }


def _floored(probability: float) -> float:
    """To three places, and down, so that no sum passes 1."""
    return int(probability * 1000) / 1000


def label(text: str, output: Path, teachers: Sequence[str]) -> None:
    every = zip(
        *(teacher_outputs(text, teacher, output.parent / "teacher-outputs") for teacher in teachers), strict=True
    )
    with atomic_path(output) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(format_line(to_json(judged(one))) + "\n" for one in every)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a corpus, whose own labels are not read")
    parser.add_argument("output", type=Path, help="a .jsonl file")
    parser.add_argument("teachers", nargs="+", help="archives or coref:// names")
    label(**vars(parser.parse_args()))

"""Labels text with a teacher's probabilities, for a smaller model to learn from. A stopped run goes on where it was."""

import argparse
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import torch
from more_itertools import chunked

import coref_ext
from coref_ext.dataset_readers.model_labelled import to_json
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Cluster, Document, Judgement, Span
from coref_ext.entities.grouping import Linked
from coref_ext.formats.jsonl import format_line
from coref_ext.models.resolver import CorefResolver
from coref_ext.resources import read_data
from coref_ext.storage import atomic_path

LEAST = 0.02  # a smaller probability is left out
SHARD_DOCUMENTS = 16


def judged(document: Document, teachers: Sequence[CorefResolver]) -> Document:
    """With the first teacher's clusters, and the mean of all their probabilities."""
    document = replace(document, clusters=None, annotations=None, pronoun_choice=None)
    with torch.no_grad():
        opinions = [next(teacher.link(teacher.score([Passage(document)]))) for teacher in teachers]
    clusters = teachers[0].entity_builder(opinions[0]).clusters
    return replace(document, clusters=clusters, teacher=judgements(clusters, opinions))


def judgements(clusters: list[Cluster], opinions: Sequence[Linked]) -> dict[Span, Judgement]:
    """A teacher that pruned a span gives it 0 as a mention, and has no say in its antecedent."""
    entity = defaultdict(count(len(clusters)).__next__, {span: n for n, one in enumerate(clusters) for span in one})
    mention, referring = defaultdict[Span, float](float), defaultdict[Span, float](float)
    antecedents, types = defaultdict[Span, list[Counter[int]]](list), defaultdict[Span, Counter[str]](Counter)
    for linked in opinions:
        spans = [Span(*span) for span in linked.spans.tolist()]
        rows = (part.tolist() for part in (linked.mention_probabilities, *linked.links[1:]))
        for span, is_mention, candidates, masses in zip(spans, *rows, strict=True):
            mention[span] += is_mention / len(opinions)
            antecedents[span].append(Counter())
            for candidate, mass in zip(candidates, masses, strict=True):
                if mass > 0:  # the others fill the row
                    antecedents[span][-1][entity[spans[candidate]]] += mass
        if typed := linked.typed:
            for span, row in typed.rows.items():
                referring[span] += float(typed.referring[row]) / len(opinions)
                types[span].update(dict(zip(typed.names, typed.types[row].tolist(), strict=True)))

    def judgement(span: Span) -> Judgement:
        means = {number: fmean(one[number] for one in antecedents[span]) for number in set().union(*antecedents[span])}
        likely = tuple((number, _floored(mass)) for number, mass in sorted(means.items()) if mass >= LEAST)
        kind = types[span].most_common(1)[0][0] if types[span] else None
        return Judgement(entity[span], _floored(mention[span]), likely, _floored(referring[span]), kind)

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


def shards(text: str, teachers: Sequence[CorefResolver], folder: Path) -> Iterator[Path]:
    for number, documents in enumerate(chunked(read_data(text), SHARD_DOCUMENTS)):
        if not (shard := folder / f"{number}.jsonl").exists():
            with atomic_path(shard) as partial:
                partial.write_text(
                    "".join(format_line(to_json(judged(one, teachers))) + "\n" for one in documents), "utf-8"
                )
        yield shard


def label(text: str, output: Path, teachers: Sequence[str]) -> None:
    models = [coref_ext.load(name).predictor._model for name in teachers]
    folder = output.with_suffix(".shards")
    folder.mkdir(parents=True, exist_ok=True)
    done = list(shards(text, models, folder))
    with atomic_path(output) as partial:
        partial.write_bytes(b"".join(shard.read_bytes() for shard in done))
    shutil.rmtree(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a corpus, whose own labels are not read")
    parser.add_argument("output", type=Path, help="a .jsonl file")
    parser.add_argument("teachers", nargs="+", help="archives or coref:// names")
    label(**vars(parser.parse_args()))

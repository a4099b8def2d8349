"""Scores ids across documents against GUM's Wikipedia links. Each of GUM's texts is cut into three documents.

An item is a linked entity in one document, where it has a proper name. Its precision is the share of the other items
with its id that have its link, and its recall is the share of the others with its link that have its id.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Any, NamedTuple, TypeVar

import typer

from benchmarks.markdown import print_table
from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.linker import Linker
from coref_ext.collection.scoring import Scorer, fitted_scorer
from coref_ext.collection.store import Store
from coref_ext.document import Document, Span
from coref_ext.formats.brackets import OpenMentions, parse_brackets
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.lines import format_line
from coref_ext.resources.corpora import find_split
from coref_ext.resources.shipped import DEFAULT_MODEL

_UPOS, _MISC = 3, 9  # columns of CoNLL-U
PARTS = 3
UNLINKED = "#"  # starts the label of an entity that has no Wikipedia page

Id = TypeVar("Id")


class Labelled(NamedTuple):
    """A document as the model read it. A label is one of GUM's entities, and a place is one of the line's."""

    id: str
    line: PredictedLine
    # For each of a label's mentions, the places of those that hold its head and lie inside it, the longest first.
    fitting: dict[str, list[list[int]]]

    def items(self, ids: Mapping[int, Id]) -> list[tuple[str, Id | None]]:
        """Each label, with the id that most of its mentions have. A mention has that of the longest with an id."""
        found = []
        for label, mentions in self.fitting.items():
            votes = Counter(ids[at] for places in mentions for at in [at for at in places if at in ids][:1])
            found.append((label, max(votes, key=votes.__getitem__, default=None)))
        return found

    @property
    def labels(self) -> dict[int, str]:
        """By place, the label with the most mentions there."""
        votes = Counter((places[0], label) for label, own in self.fitting.items() for places in own if places)
        return dict(pair for pair, _ in reversed(votes.most_common()))


def _named_mentions(file: Path) -> Iterator[tuple[str, Span, int]]:
    """The label, span and head of each mention that a proper noun heads."""
    rows = [row for line in file.read_text("utf-8").split("\n") if (row := line.split("\t"))[0].isdigit()]
    opened = OpenMentions[tuple[int, list[str]]]()
    for last, row in enumerate(rows):
        cell = dict(pair.partition("=")[::2] for pair in row[_MISC].split("|")).get("Entity")
        for label, opens, closes in parse_brackets(cell) if cell else ():
            number, *fields = label.split("-")
            if opens:
                opened.open(number, (last, fields), last + 1)
            if closes:
                first, (_, _, _, _, minimal_span, _, *link) = opened.close(number)
                head = min(last, first + int(minimal_span.split(",")[0]) - 1)
                if rows[head][_UPOS] == "PROPN":
                    yield link[0] if link else f"{UNLINKED}{file.stem}-{number}", Span(first, last), head


def _parts(split: str) -> Iterator[tuple[Document, list[tuple[str, Span, int]]]]:
    corpus = find_split(f"gum-corefud/{split}")
    for whole, file in zip(corpus.read(Losses()), corpus.files, strict=True):
        mentions, count = list(_named_mentions(file)), len(whole.sentences)
        for part, (left, right) in enumerate(pairwise(cut * count // PARTS for cut in range(PARTS + 1))):
            start, stop = whole.sentence_bounds[left], whole.sentence_bounds[right]
            own = [
                (label, Span(first - start, last - start), head - start)
                for label, (first, last), head in mentions
                if start <= first < stop
            ]
            yield Document(whole.sentences[left:right], f"{file.stem}-{part}"), own


def labelled(split: str, model: str, kept: Path | None) -> list[Labelled]:
    """The split's documents. Lines that `kept` has are used, and the model's for the rest are added to it."""
    parts = list(_parts(split))
    lines: dict[str, dict[str, Any]] = {}
    if kept is not None and kept.exists():
        lines = {line["id"]: line for line in map(json.loads, kept.read_bytes().splitlines())}
    if missing := [document for document, _ in parts if document.id not in lines]:
        import coref_ext

        new = [result.to_json() for result in coref_ext.load(model, singletons=True).resolve_all(missing)]
        lines |= {line["id"]: line for line in new}
        if kept is not None:
            with kept.open("a", encoding="utf-8") as file:
                file.writelines(format_line(line) + "\n" for line in new)
    return [_labelled(str(one.id), lines[str(one.id)], mentions) for one, mentions in parts]


def _labelled(id: str, value: dict[str, Any], mentions: list[tuple[str, Span, int]]) -> Labelled:
    line, fitting = PredictedLine(value), defaultdict(list)
    spans = [(one["start"], one["end"], at) for at, entity in enumerate(line.entities) for one in entity["mentions"]]
    spans.sort(key=lambda span: span[0] - span[1])
    for label, (first, last), head in mentions:
        left, middle, right = line.starts[first], line.starts[head], line.starts[last] + len(line.words[last] + " 's")
        fitting[label].append([at for start, end, at in spans if left <= start <= middle < end <= right])
    return Labelled(id, line, dict(fitting))


def scores(items: Iterable[tuple[str, object]]) -> tuple[float, float, float]:
    """Precision, recall and F1, from each item's link and its id, which is None if it has none."""
    items = [item for item in items if not item[0].startswith(UNLINKED)]
    links, ids, both = Counter(link for link, _ in items), Counter(id for _, id in items), Counter(items)
    precision = mean((both[link, id] - 1) / (ids[id] - 1) for link, id in items if id is not None and ids[id] > 1)
    recall = mean((id is not None) * (both[link, id] - 1) / (links[link] - 1) for link, id in items if links[link] > 1)
    return precision, recall, harmonic_mean([precision, recall])


def linked(documents: list[Labelled], scorer: Scorer) -> list[tuple[str, object]]:
    """Each item's link, and the id that a collection of the documents gives it."""
    store = Store(":memory:")
    with store.transaction(write=True):
        for id, line, *_ in documents:
            Linker(store, scorer).add(id, json.dumps(line.value).encode(), "")
        ids = {one.id: one.entities for one in store.documents()}
    return [item for one in documents for item in one.items(ids[one.id])]


def report(name: str, documents: list[Labelled], scorer: Scorer) -> None:
    """Prints the linker's scores beside those of equal names."""
    names = ({at: entity["name"] for at, entity in enumerate(one.line.entities)} for one in documents)
    equal = [item for one, ids in zip(documents, names, strict=True) for item in one.items(ids)]
    rows = ["Equal names", *scores(equal)], ["The linker", *scores(linked(documents, scorer))]
    print_table([name, "Precision", "Recall", "F1"], *rows)


def main(split: str = "dev", model: str = DEFAULT_MODEL, lines: Path | None = None) -> None:
    """Score the linker on a split of GUM. --lines keeps the model's output, and is read if it is there."""
    report(f"GUM {split}", labelled(split, model, lines), fitted_scorer())


if __name__ == "__main__":
    typer.run(main)

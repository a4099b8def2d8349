"""GUM's own mentions, each with its type and head."""

from pathlib import Path

from coref_ext.document import Annotation, Span
from coref_ext.formats.brackets import parse_brackets


def read_annotations(labels: Path, syntax: Path) -> dict[Span, Annotation]:
    """From a document's three-column file, with labels like `(person-3`, and its CoNLL-U file."""
    parents: list[int] = []  # each word's, counted over the document; -1 for a root
    for row in (line.split("\t") for line in syntax.read_text("utf-8").splitlines()):
        if row[0].isdigit():
            parents.append(len(parents) + int(row[6]) - int(row[0]) if row[6] != "0" else -1)
    rows = [line.split("\t") for line in labels.read_text("utf-8").splitlines() if line[:1].isdigit()]
    annotations, opened = {}, dict[str, list[int]]()
    for last, row in enumerate(rows):
        for label, opens, closes in parse_brackets(row[-1]) if row[-1] != "_" else ():
            if opens:
                opened.setdefault(label, []).append(last)
            if closes:
                first = opened[label].pop()
                head = next(word for word in range(first, last + 1) if not first <= parents[word] <= last)
                annotations[Span(first, last)] = Annotation(label.partition("-")[0], head)
    return annotations

"""Items and their labels. A folder holds `items.jsonl`, and `labels-S.jsonl` for each sheet S that is done."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.genres.prose import Span

BENCHMARK = Path(__file__).with_name("benchmark")
KINDS = ("dummy", "clause", "generic", "split", "unclear")


class Item(NamedTuple):
    """A pronoun to label. The first of its `sheets` gives its label, and a second serves to measure agreement."""

    number: int
    document: str
    start: int
    end: int
    sheets: list[str]
    reason: str = ""  # why it was chosen for training, such as "random". The benchmark's items have none.


class Label(NamedTuple):
    """Either `none` is one of `KINDS`, or `names` has the antecedent, the best name, and any other acceptable ones."""

    number: int
    none: str | None
    names: list[Span]


def write_rows(rows: Iterable[Item | Label], file: Path) -> None:
    """Write items or labels as JSON lines."""
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({key: value for key, value in row._asdict().items() if value != ""}) for row in rows)
    file.write_text("".join(line + "\n" for line in lines), "utf-8")


def read_items(folder: Path) -> list[Item]:
    """The folder's items, in order of number."""
    return [Item(**json.loads(line)) for line in (folder / "items.jsonl").read_text("utf-8").splitlines()]


def read_labels(folder: Path, labelling: int = 0) -> dict[int, Label]:
    """The labels so far, by item number: those of each item's first sheet, or with `labelling=1`, of its second."""
    found = {}
    for file in folder.glob("labels-*.jsonl"):
        for row in map(json.loads, file.read_text("utf-8").splitlines()):
            label = Label(row["number"], row["none"], [(start, end) for start, end in row["names"]])
            found[label.number, file.stem.removeprefix("labels-")] = label
    keys = [(item.number, item.sheets[labelling]) for item in read_items(folder) if labelling < len(item.sheets)]
    return {key[0]: found[key] for key in keys if key in found}

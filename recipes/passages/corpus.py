"""The written passages as JSON lines, from the notation in README.md."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import typer

from coref_ext.document import Document
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.tools.standoff import Mark, with_marks
from coref_ext.formats.writing import write_file
from coref_ext.markup.reading import read_text

FOLDER = Path(__file__).parent
RUN = 12  # lines that are held out together, since a text's twin follows it


def is_held_out(line_number: int) -> bool:
    """One line in twelve is not trained on, and shows what a model has learned of such texts."""
    return line_number // RUN % 12 == 6


def parsed(line: str) -> Document:
    """The text of a line, with its marks as clusters."""
    text, opened, entities = "", [], defaultdict(list)
    for piece in re.split(r"(\[|\|\d+\])", line.replace(" ¶ ", "\n\n")):
        if piece == "[":
            opened.append(len(text))
        elif piece.startswith("|") and opened:
            entities[piece].append(Mark(opened.pop(), len(text)))
        else:
            text += piece
    if opened or re.search(r"[]|]", text) or any(len(marks) < 2 for marks in entities.values()):
        raise ValueError(f"a bracket has no partner, or an entity has one mention: {line}")
    return with_marks(read_text(text), list(entities.values()), Losses())


def passages(held_out: bool) -> Iterator[Document]:
    """Those for training, or those that are held out."""
    for path in sorted(FOLDER.glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
            if line and is_held_out(number) == held_out:
                yield replace(parsed(line), id=f"{path.stem}-{number}")


def main(output: Path, held_out: bool = False) -> None:
    """Write the passages for training to OUTPUT, a .jsonl file."""
    print(f"{output}: {write_file(passages(held_out), output)} documents")


if __name__ == "__main__":
    typer.run(main)

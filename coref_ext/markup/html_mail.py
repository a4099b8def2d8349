"""The HTML of a mail. Its blocks are laid out as plain mail, so that `mail.py` tells who wrote each line."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from coref_ext.markup import html, mail
from coref_ext.markup.runs import Run, line_bounds, pieces_within


def read(source: str, writer: str | None) -> Iterator[Run]:
    """The blocks of prose, each with its writer, and without the headers of quoted and forwarded messages."""
    runs = list(html.blocks(source))
    lines: list[str] = []
    places: dict[int, tuple[int, int, int]] = {}  # for a line's number: its run's, and its (start, end) in that
    label = ""
    for number, (run, following) in enumerate(zip_longest(runs, runs[1:])):
        text = "".join(piece.text for piece in run.pieces)
        if run.kind == "heading" and text.rstrip().endswith(":") and following and following.kind == "cell":
            label = " ".join(text.split()) + " "  # a forward's headers, as a table
            continue
        for start, end in line_bounds(text):
            places[len(lines)] = number, start, end
            lines.append(f"{'> ' * run.depth}{label}{' '.join(text[start:end].split())}\n")
            label = ""
        lines.append("\n")
    for numbers, name, kind in mail.passages("".join(lines), writer, outermost=0):
        for number, group in groupby((places[line] for line in numbers), key=lambda place: place[0]):
            own, run = list(group), runs[number]
            pieces = list(pieces_within(run.pieces, own[0][1], own[-1][2]))
            yield run._replace(pieces=pieces, speaker=name, kind=kind if kind and run.kind != "heading" else run.kind)

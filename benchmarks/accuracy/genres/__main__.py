"""The benchmark in users' genres: draw pronouns, write sheets, import labels, and score a model."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from more_itertools import map_reduce

import coref_ext
from benchmarks.accuracy.genres.documents import find_documents, listing_of, load_documents, write_listing
from benchmarks.accuracy.genres.labels import BENCHMARK, read_items, read_labels, write_rows
from benchmarks.accuracy.genres.sheets import BEFORE, read_answers, sheet_parts
from coref_ext.errors import CorefError

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)
Folder = Annotated[Path, typer.Option("--items", help="The folder of items.jsonl and its labels.")]


@app.command()
def draw() -> None:
    """Split the documents and draw the benchmark's items. The same corpora give the same files."""
    from benchmarks.accuracy.genres.draw import draw_items, split_documents

    documents = split_documents(list(find_documents()))
    items = draw_items(documents)
    if any(BENCHMARK.glob("labels-*")) and items != read_items(BENCHMARK):
        raise CorefError(f"this draw differs from the one that the labels in {BENCHMARK} are for")
    write_listing(documents)
    write_rows(items, BENCHMARK / "items.jsonl")


@app.command()
def sheets(
    output: Path,
    folder: Folder = BENCHMARK,
    before: Annotated[int, typer.Option(min=0, help="Words shown before a pronoun.")] = BEFORE,
) -> None:
    """Write each sheet's parts to OUTPUT/sheet-S/part-NN.txt."""
    documents = load_documents(listing_of(folder))
    places = [(sheet, item) for item in read_items(folder) for sheet in item.sheets]
    for sheet, items in map_reduce(places, lambda place: place[0], lambda place: place[1]).items():
        (parts := output / f"sheet-{sheet}").mkdir(parents=True, exist_ok=True)
        for number, part in enumerate(sheet_parts(documents, items, before), 1):
            (parts / f"part-{number:02}.txt").write_text(part, "utf-8")
        print(f"{parts}: {len(items)} items in {number} parts")


@app.command("import")
def import_answers(sheet: str, answers: list[Path], folder: Folder = BENCHMARK) -> None:
    """Turn a sheet's quoted answers into its labels file. Nothing is written until all of them are sound."""
    if not (items := [item for item in read_items(folder) if sheet in item.sheets]):
        raise CorefError(f"{folder} has no sheet {sheet}")
    write_rows(
        read_answers(answers, load_documents(listing_of(folder)), items), file := folder / f"labels-{sheet}.jsonl"
    )
    print(f"{file}: {len(items)} labels")


@app.command()
def score(
    model: str = "coref://english",
    split: Literal["dev", "test"] = "dev",
    errors: Annotated[bool, typer.Option(help="List the wrong replacements, on dev only.")] = False,
    folder: Folder = BENCHMARK,
) -> None:
    """For each genre, the share of replacements that are right and of pronouns that are covered."""
    from benchmarks.accuracy.genres.scoring import outcomes, score_table

    if errors and split == "test":
        raise CorefError("errors are listed on dev only, so that the test set stays unread")
    documents, labels = load_documents(listing_of(folder)), read_labels(folder)
    items = [item for item in read_items(folder) if documents[item.document].split == split]
    if not (labelled := [item for item in items if item.number in labels]):
        raise CorefError(f"{folder} has no labels for {split}")
    found = list(outcomes(coref_ext.load(model), documents, labelled, labels))
    for one in found:
        if errors and one.written is not None and not one.is_right and one.label.none != "unclear":
            print(one, end="\n\n")
    print(f"{model} on {split}: {len(labelled)} of {len(items)} pronouns are model-labelled\n\n{score_table(found)}")


@app.command()
def agreement(folder: Folder = BENCHMARK) -> None:
    """How far the two labellings of the same items agree."""
    from benchmarks.accuracy.genres import scoring

    documents, first, second = load_documents(listing_of(folder)), read_labels(folder), read_labels(folder, 1)
    if not (items := [item for item in read_items(folder) if item.number in first and item.number in second]):
        raise CorefError(f"{folder} has no item that is labelled twice")
    print(scoring.agreement([(documents[one.document].text, first[one.number], second[one.number]) for one in items]))


if __name__ == "__main__":
    try:
        app()
    except (CorefError, OSError) as error:
        sys.exit(str(error))

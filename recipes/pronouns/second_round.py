"""Adds a second round of items: all the pronouns that the first left, from the densest passages down.

Training encodes a whole passage for one label, so these labels cost it little.
"""

from collections.abc import Iterator
from itertools import islice

from more_itertools import divide

from benchmarks.accuracy.genres.documents import LISTING, Text, write_listing
from benchmarks.accuracy.genres.draw import distinct_pronouns
from benchmarks.accuracy.genres.labels import Item, read_items, write_rows
from recipes.pronouns.choose import FOLDER, SHEETS, Place
from recipes.pronouns.readings import all_documents, in_turn

REASON = "dense"
QUOTAS = {
    "clinical": 1400,
    "contracts": 200,
    "opinions": 250,
    "guidance": 600,
    "minutes": 450,
    "manual": 450,
    "news": 1100,
    "biographies": 1200,
    "meetings": 350,
}


def densest_first(documents: list[Text]) -> Iterator[Place]:
    """The pronouns for training in the documents of one genre."""
    allowed = distinct_pronouns(documents)["train"]
    for passage in in_turn(documents):
        yield from (
            one for one in allowed if one[0] == passage.document.id and passage.start <= one[1][0] < passage.end
        )


def main() -> None:
    """Extend items.jsonl and documents.tsv. The same corpora give the same files."""
    documents, items = all_documents(), [item for item in read_items(FOLDER) if item.reason != REASON]
    taken, sheets = {(item.document, (item.start, item.end)) for item in items}, [list[Place]() for _ in range(SHEETS)]
    for genre, quota in QUOTAS.items():
        left = (
            place for place in densest_first([one for one in documents if one.genre == genre]) if place not in taken
        )
        for sheet, part in zip(sheets, divide(SHEETS, sorted(islice(left, quota))), strict=True):
            sheet += part
    for number, sheet in enumerate(sheets, SHEETS + 1):
        items += [Item(row, id, *span, [str(number)], REASON) for row, (id, span) in enumerate(sheet, len(items) + 1)]
    used = {item.document for item in items}
    write_listing([one for one in documents if one.id in used], FOLDER / LISTING.name)
    write_rows(items, FOLDER / "items.jsonl")


if __name__ == "__main__":
    main()

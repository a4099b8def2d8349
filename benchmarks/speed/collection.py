"""Times a collection as it grows tenfold, on made-up lines that are shaped like `predict`'s. No model is loaded.

Times are of the process's CPU, so that a busy machine changes them little.
"""

import random
import resource
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cache, lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

import typer
from pydantic_core import to_json

from benchmarks.accuracy.linking import scores
from benchmarks.markdown import print_row, print_table
from coref_ext.collection.api import Collection
from coref_ext.collection.frequencies import ranks
from coref_ext.collection.store import DATABASE

SENTENCES, SENTENCE_WORDS, PARAGRAPH_SENTENCES = 10, 15, 3
WORLD = 1_000_000  # stories. Like words, a few are told very often and most only once.
CAST, FAMOUS = 4, 2  # a document names so many of its story's own entities, and so many from other stories
MODEL_WORDS_A_SECOND = 2370  # english-fast on two cores: docs/results/performance.md

_WORDS = [word for word in ranks() if word.isalpha() and word.islower() and word.isascii()]
_NAMES = [word for word in ranks() if word.isalpha() and word.istitle() and word.lower() not in ranks() and word[3:]]


class Being(NamedTuple):
    """A made-up entity."""

    number: int
    name: list[str]
    type: str
    pronoun: str


def zipf(draw: random.Random, size: int) -> int:
    """A number below `size`, with a chance that falls as 1/n."""
    return int(size ** draw.random()) - 1


@cache
def prose() -> list[str]:
    """A long run of words, each as common as in English, from which a document takes a stretch."""
    draw = random.Random(0)
    return [_WORDS[zipf(draw, len(_WORDS))] for _ in range(1_000_000)]


@lru_cache(maxsize=20_000)
def story(number: int) -> tuple[list[Being], list[str]]:
    """Its entities, and the words of its topic. Strangers often share a first name or a surname, or both."""
    draw, beings = random.Random(number), []
    for place, type in enumerate(["person", "organization", "person", "place", "person", "organization"]):
        first, last = _NAMES[zipf(draw, 800) + 20], _NAMES[int(len(_NAMES) * draw.random() ** 2)]
        kind = draw.choice(_WORDS[500:1500]).title()
        name = {"person": [first, last], "place": [last + kind.lower()]}.get(type, [last, kind, "Group"])
        beings.append(Being(10 * number + place, name, type, draw.choice(["he", "she"]) if type == "person" else "it"))
    return beings, draw.choices(_WORDS[2000:], k=40)


def made_up(number: int) -> tuple[dict[str, Any], list[int]]:
    """A line, and the true number of each of its named entities, which come first."""
    draw = random.Random(-1 - number)
    cast, topic = story(zipf(draw, WORLD))
    famous = [story(zipf(draw, WORLD))[0][draw.randrange(4)] for _ in range(FAMOUS)]
    beings = list({one.number: one for one in [*draw.sample(cast, CAST), *famous]}.values())
    size = SENTENCES * SENTENCE_WORDS
    start = draw.randrange(len(prose()) - size)
    words = prose()[start : start + size]
    words[1::10] = draw.choices(topic, k=size // 10)
    words[SENTENCE_WORDS - 1 :: SENTENCE_WORDS] = ["."] * SENTENCES

    slots = iter(draw.sample(range(0, size - 3, 4), size // 4))  # a mention for every four words, as in real lines
    named: list[tuple[list[str], str, list[list[int]]]] = []
    for rank, being in enumerate(beings):
        short = being.name[-1:] if being.type == "person" else being.name[:1]
        forms = [being.name if draw.random() < 0.95 else short, [being.pronoun], short, [being.pronoun]]
        forms, spans = forms[: max(1, 4 - rank)], []
        for form, first in zip(forms, sorted(islice(slots, len(forms))), strict=True):
            words[first : first + len(form)] = form
            spans.append([first, first + len(form) - 1])
        named.append((list(dict.fromkeys(" ".join(form) for form in forms[::2])), being.type, spans))
    named += [([f"{words[first]} {words[first + 1]}"], "abstract", [[first, first + 1]]) for first in slots]

    breaks = SENTENCE_WORDS * PARAGRAPH_SENTENCES
    pieces = [word + (" " if (index + 1) % breaks else "\n\n") for index, word in enumerate(words)]
    text, starts = "".join(pieces), list(accumulate(map(len, pieces), initial=0))
    offsets = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]

    def mention(first: int, last: int) -> dict[str, Any]:
        start, end = offsets[first][0], offsets[last][1]
        return {"text": text[start:end], "start": start, "end": end, "confidence": 0.912}

    line = {
        "id": f"made-up-{number}",
        "document": words,
        "clusters": [spans for _, _, spans in named],
        "entities": [
            {"name": names[0], "aliases": names[1:], "type": type, "mentions": [mention(*span) for span in spans]}
            for names, type, spans in named
        ],
        "quotations": [],
        "sentence_starts": list(range(0, size, SENTENCE_WORDS)),
        "language": "en",
        "mention_heads": [[*span, span[1]] for _, _, spans in named for span in spans],
        "mention_types": [[*span, type] for _, type, spans in named for span in spans],
        "raw": {"text": text, "offsets": offsets},
    }
    return line, [one.number for one in beings]


def _items(folder: Path, truths: list[list[int]]) -> Iterator[tuple[str, int]]:
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        for document, place, entity in db.execute("SELECT document, place, entity FROM appearances"):
            yield str(truths[document - 1][place]), entity


def main(documents: int = 100_000, keep: Path | None = None) -> None:
    """Link a tenth of so many documents, and then the rest. --keep names a new folder to leave the collection in."""
    header = "Documents", "Entities", "Linking, s", "Export, s", "Peak GB", "Of the model's time", "Precision", "Recall"
    truths: list[list[int]] = []
    linking, times = 0.0, []
    print_table(header)
    with tempfile.TemporaryDirectory() as scratch, Collection(keep or Path(scratch, "collection")) as collection:
        for size in documents // 10, documents:
            with (path := Path(scratch, "lines.jsonl")).open("wb") as file:
                for line, truth in map(made_up, range(len(truths), size)):
                    file.write(to_json(line) + b"\n")
                    truths.append(truth)
            start = time.process_time()
            collection.add_files(path)
            middle = time.process_time()
            collection.export()
            linking, export = linking + middle - start, time.process_time() - middle
            times.append((linking, linking + export))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            share = (linking + export) / (size * SENTENCES * SENTENCE_WORDS / MODEL_WORDS_A_SECOND)
            figures = f"{linking:.1f}", f"{export:.1f}", f"{peak:.2f}", share
            precision, recall, _ = scores(_items(collection.folder, truths))
            print_row(f"{size:,}", f"{collection.entity_count():,}", *figures, precision, recall)
    alone, both = (large / small for small, large in zip(*times, strict=True))
    print(f"\nTen times the documents take {alone:.1f} times as long to link, and {both:.1f} times with the export.")


if __name__ == "__main__":
    typer.run(main)

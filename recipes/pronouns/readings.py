"""Has two models read the training passages that are densest in pronouns, and saves the entities that they find."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer
from more_itertools import chunked

import coref_ext
from benchmarks.accuracy.genres.documents import TRAINING_SOURCES, Text, find_documents, load_documents
from benchmarks.accuracy.genres.prose import pronouns

MODELS = ("coref://english", "coref://english-fast")
QUOTAS = {  # items to label
    "clinical": 800,
    "contracts": 300,
    "opinions": 270,
    "guidance": 600,
    "minutes": 330,
    "manual": 300,
    "news": 600,
    "biographies": 600,
    "meetings": 600,
}
PASSAGE_WORDS = 200  # a passage ends with the paragraph that reaches this many


class Passage(NamedTuple):
    document: Text
    start: int
    end: int
    pronouns: int

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


def all_documents() -> list[Text]:
    """The benchmark's documents of every split, and those that are for training alone."""
    added = [one._replace(split="train") for one in find_documents(TRAINING_SOURCES)]
    return [*load_documents().values(), *added]


def passages(document: Text) -> Iterator[Passage]:
    """The runs of paragraphs that have a pronoun. Of a biography only the first, as later ones may lack the name."""
    text, start, places = document.text, 0, [place for place, _ in pronouns(document.text, document.format)]
    for end in (gap.end() for gap in re.finditer(r"\n\s*\n|\Z", text)):
        in_code = text.count("```", start, end) % 2
        if end == len(text) or (len(text[start:end].split()) >= PASSAGE_WORDS and not in_code):
            if count := sum(start <= place < end for place in places):
                yield Passage(document, start, end, count)
            if document.genre == "biographies":
                return
            start = end


def in_turn(documents: list[Text]) -> list[Passage]:
    """Each genre's training passages, densest first. Genres take turns by quota, so reading can stop anywhere."""
    found = [passage for one in documents if one.split == "train" for passage in passages(one)]
    taken, turns = Counter[str](), []
    for passage in sorted(found, key=lambda one: (len(one.text.split()) + PASSAGE_WORDS / 4) / one.pronouns):
        genre = passage.document.genre
        turns.append((taken[genre] / QUOTAS[genre], passage))
        taken[genre] += passage.pronouns
    return [passage for _, passage in sorted(turns, key=lambda turn: turn[0])]


def main(output: Path, count: int = 944) -> None:
    """Write a JSON line for each of the first COUNT passages, with each model's entities."""
    resolvers = [coref_ext.load(model) for model in MODELS]
    with output.open("w", encoding="utf-8", buffering=1) as lines:
        for batch in chunked(in_turn(all_documents())[:count], 16):
            texts = [{"text": one.text, "format": one.document.format} for one in batch]
            for one, *results in zip(batch, *(list(each.resolve_all(texts)) for each in resolvers), strict=True):
                readings = [
                    [
                        [(one.start + m.start, one.start + m.end, m.confidence) for m in entity.mentions]
                        for entity in result.entities
                    ]
                    for result in results
                ]
                row = {"document": one.document.id, "start": one.start, "end": one.end, "readings": readings}
                print(json.dumps(row), file=lines)


if __name__ == "__main__":
    typer.run(main)

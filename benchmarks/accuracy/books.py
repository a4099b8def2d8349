"""How entities hold together across a novel, and what that costs.

python -m benchmarks.accuracy.books quality NOVELS    # NOVELS: the `data` folder of the Project Dialogism Novel Corpus
python -m benchmarks.accuracy.books time NOVELS
"""

import argparse
import csv
import re
import time
import tracemalloc
from ast import literal_eval
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from benchmarks.markdown import print_row, print_table
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans, Grouping, connected_components
from coref_ext.resolution import Entity, Resolution

EXCERPT = 120_000  # characters
MEASURES = ("names", "names_p", "he_she", "i", "you")
PRONOUNS = dict.fromkeys(("he", "him", "his", "she", "her", "hers"), "he_she")
PRONOUNS |= dict.fromkeys(("you", "your", "yours"), "you")


class Novel(NamedTuple):
    """A text, and the character whom each name and each quoted pronoun in it means."""

    text: str
    names: dict[int, str]  # by where the name ends
    pronouns: list[tuple[str, int, str]]  # (measure, where it starts, character)


def read_novel(folder: Path, length: int | None = None) -> Novel:
    """The first `length` characters of a novel in the corpus, or all of it."""

    def table(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    text = (folder / "novel_text.txt").read_text(encoding="utf-8")[:length]
    return Novel(text, _names(text, table("character_info.csv")), list(_pronouns(text, table("quotation_info.csv"))))


def _names(text: str, cast: list[dict[str, str]]) -> dict[int, str]:
    """The longest alias wins at each place, and one that two characters share counts for neither."""
    characters: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for character in cast:
        for alias in (character["Main Name"], *literal_eval(character["Aliases"])):
            if alias[:1].isupper():
                characters[tuple(alias.split(" "))].add(character["Main Name"])
    longest_first = sorted(characters, key=lambda words: -len(" ".join(words)))
    pattern = "|".join(r"\s+".join(re.escape(word) for word in words) for words in longest_first)
    matches = {match.end(): characters[tuple(match[0].split())] for match in re.finditer(rf"\b({pattern})\b", text)}
    return {end: min(found) for end, found in matches.items() if len(found) == 1}


def _pronouns(text: str, quotations: list[dict[str, str]]) -> Iterator[tuple[str, int, str]]:
    first_person = re.compile(r"\b(?:I|me|my|My)\b")
    for quotation in quotations:
        for start, end in literal_eval(quotation["quoteByteSpans"]):
            for match in first_person.finditer(text[start:end]):
                yield "i", start + match.start(), quotation["speaker"]
        places = chain.from_iterable(literal_eval(quotation["mentionSpansList"]))
        referents = chain.from_iterable(literal_eval(quotation["mentionEntitiesList"]))
        for (start, end), meant in zip(places, referents, strict=False):
            if (measure := PRONOUNS.get(text[start:end].lower())) and len(meant) == 1:
                yield measure, start, meant[0]


def measure(novel: Novel, entities: Sequence[Entity]) -> dict[str, float]:
    """B³ over the names and, for each kind of pronoun, the share in an entity whose names are mostly the right ones."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    numbered = ((mention, number) for number, entity in enumerate(entities) for mention in entity.mentions)
    for mention, number in sorted(numbered, key=lambda pair: len(pair[0].text)):  # the shortest takes each place
        starts.setdefault(mention.start, number)
        ends.setdefault(mention.end - len(re.findall(r"['’]s?$|$", mention.text)[0]), number)

    found: dict[int, Counter[str]] = defaultdict(Counter)
    for end, character in novel.names.items():
        found[ends.get(end, -end)][character] += 1  # a name in no entity stands alone
    totals = Counter(novel.names.values())
    cells = [(count, own.total(), totals[character]) for own in found.values() for character, count in own.items()]
    precision = sum(count * count / in_entity for count, in_entity, _ in cells) / totals.total()
    recall = sum(count * count / in_text for count, _, in_text in cells) / totals.total()

    majority = {number: own.most_common(1)[0][0] for number, own in found.items()}
    judged = defaultdict(list)
    for kind, start, character in novel.pronouns:
        if character in totals:
            judged[kind].append(start in starts and majority.get(starts[start]) == character)
    figures = {"names": 2 * precision * recall / (precision + recall), "names_p": precision}
    return figures | {kind: mean(rights) for kind, rights in judged.items()}


class TimedModel:
    """A model, with its entity builder's last input and the time that the builder has taken."""

    def __init__(self, model: str) -> None:
        from coref_ext.api import load

        self.resolver = load(model, cuda_device=-1)
        self.resolver.predictor._model.entity_builder = self._build  # type: ignore[assignment]
        self.seconds = 0.0

    def _build(self, linked: DecodedSpans) -> Grouping:
        self.linked, start = linked, time.perf_counter()
        grouping = consistent_entities(linked)
        self.seconds += time.perf_counter() - start
        return grouping

    def timed(self, text: Any) -> tuple[float, float]:
        """Seconds in all, and in the builder."""
        self.seconds, start = 0.0, time.perf_counter()
        self.resolver.resolve(text)
        return time.perf_counter() - start, self.seconds


def quality(model: str, folders: list[Path], length: int | None) -> None:
    """Print each novel's figures, then their means with our entity builder and with connected components."""
    timed_model, rows = TimedModel(model), defaultdict(list)
    print_table(["Novel", *MEASURES])
    for folder in folders:
        novel = read_novel(folder, length)
        rows["consistent"].append(measure(novel, timed_model.resolver.resolve(novel.text).entities))
        plain = connected_components(timed_model.linked)
        entities = Resolution(timed_model.linked.document, plain.clusters, plain.confidences).entities
        rows["components"].append(measure(novel, entities))
        print_row(folder.name, *(rows["consistent"][-1][name] for name in MEASURES))
    for builder, figures in rows.items():
        print_row(f"Mean, `{builder}`", *(float(mean(one[name] for one in figures)) for name in MEASURES))


def meeting(speakers: int) -> dict[str, Any]:
    """A transcript in which each of this many speakers has one turn."""
    lines = ("I read the report.", "Did you send me your notes?", "My team will call him today.")
    return {"utterances": [{"speaker": f"Guest {turn}", "text": lines[turn % 3]} for turn in range(speakers)]}


def cost(folders: list[Path], words: int, speakers: int) -> None:
    """Each input at a tenth of its size, and in full."""
    timed_model = TimedModel("coref://english-fast")
    book = max((read_novel(folder).text for folder in folders), key=len)
    ends = [match.end() for match in re.finditer(r"\w+|[^\w\s]", book)]
    inputs: dict[str, Any] = {"warm-up": book[:5000]}
    inputs |= {"A tenth of the book": book[: ends[words // 10]], "The book": book[: ends[min(words, len(ends) - 1)]]}
    inputs |= {f"{count:,} speakers": meeting(count) for count in (speakers // 10, speakers)}
    print_table(
        ["Input", "Words", "Whole, µs a word", "This step, µs a word", "Its share, %", "Its peak, bytes a word"]
    )
    for name, text in inputs.items():
        whole, own = timed_model.timed(text)
        tracemalloc.start()
        consistent_entities(timed_model.linked)
        peak, length = tracemalloc.get_traced_memory()[1], len(timed_model.linked.document.words)
        tracemalloc.stop()
        if name != "warm-up":
            print_row(
                name, f"{length:,}", round(1e6 * whole / length), round(1e6 * own / length), own / whole, peak // length
            )


def main() -> None:
    """Run one section on the novels in a folder."""
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy.books", description=(__doc__ or "").splitlines()[0])
    parser.add_argument("section", choices=["quality", "time"])
    parser.add_argument("novels", type=Path, help="the corpus's `data` folder, or one novel's folder in it")
    parser.add_argument("--model", default="coref://english", help="for `quality`")
    parser.add_argument("--whole", action="store_true", help=f"score all the text, not {EXCERPT:,} characters")
    parser.add_argument("--words", type=int, default=100_000, help="for `time`")
    parser.add_argument("--speakers", type=int, default=3000, help="for `time`")
    args = parser.parse_args()
    folders = sorted(path.parent for path in args.novels.rglob("novel_text.txt"))
    if not folders:
        parser.error(f"no novel_text.txt under {args.novels}")
    if args.section == "quality":
        quality(args.model, folders, None if args.whole else EXCERPT)
    else:
        cost(folders, args.words, args.speakers)


if __name__ == "__main__":
    main()

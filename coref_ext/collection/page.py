"""`index.html`: search for an entity, and read its passages. It opens from the disk, with no server."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_json

from coref_ext.collection.catalogue import CollectionEntity
from coref_ext.collection.lines import PredictedLine
from coref_ext.common.storage import fingerprint

PAGE, PAGE_FOLDER = "index.html", "index_files"
PART_NAME = re.compile(r"[0-9a-f]{16}\.js")
# The texts come in parts, each parsed when first needed. The first are in the page, and any more are files beside it.
PART_CHARACTERS = 200_000
INLINE_PARTS = 40

Mark = tuple[int, int, int]  # a mention's start and end, and its entity


class PageWriter:
    """Takes the documents one at a time, and holds few of them. An entity is an index into what `finish` is given."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._documents_of: dict[int, array[int]] = defaultdict(lambda: array("i"))
        self._count = self._size = 0
        self._waiting: list[str] = []
        self._inline: list[str] = []
        self._parts: list[tuple[int, str | None]] = []  # each one's first document, and its file

    def add(self, id: str, line: PredictedLine, marks: list[Mark]) -> None:
        """One document, with its mentions in order."""
        for entity in {entity for _, _, entity in marks}:
            self._documents_of[entity].append(self._count)
        text, starts, marks = _prose(line, marks) if marks else ("", [], [])
        sentences = [starts[word] for word in line.sentence_bounds[:-1]] if marks else []
        self._waiting.append(_in_script([id, text, sentences, marks]))
        self._count, self._size = self._count + 1, self._size + len(self._waiting[-1])
        if self._size >= PART_CHARACTERS:
            self._end_part()

    def _end_part(self) -> None:
        content, path = f"[{','.join(self._waiting)}]", None
        if len(self._parts) < INLINE_PARTS:
            self._inline.append(content)
        else:  # named for its content, so that a browser's cache is never out of date
            script = f"receive({len(self._parts)}, {content});\n"
            path = f"{PAGE_FOLDER}/{fingerprint(script)[:16]}.js"
            (self._folder / path).write_text(script, "utf-8", "replace")
        self._parts.append((self._count - len(self._waiting), path))
        self._waiting, self._size = [], 0

    def finish(self, title: str, entities: Sequence[CollectionEntity], former_ids: Sequence[list[str]]) -> None:
        """Writes the page."""
        if self._waiting:
            self._end_part()
        rows = (
            _in_script([*one[:4], one.mentions, former_ids[index], " ".join(map(str, self._documents_of[index]))])
            for index, one in enumerate(entities)
        )
        loader = PackageLoader(__package__)
        template = Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template(PAGE)
        page = template.generate(
            title=title,
            counts=(len(entities), self._count),
            types=sorted({one.type for one in entities if one.type}),
            entities=",".join(rows),
            parts=_in_script(self._parts),
            inline=self._inline,
        )
        with (self._folder / PAGE).open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(page)


def _in_script(value: object) -> str:
    """JSON that cannot end its element."""
    return to_json(value).decode().replace("<", "\\u003c")


def _prose(line: PredictedLine, marks: list[Mark]) -> tuple[str, list[int], list[Mark]]:
    """The text without its markup, each word's start in that, and the marks moved there."""
    if line.value.get("format") in (None, "text", "transcript") or not line.value.get("raw"):
        return line.text, line.starts, marks
    text, offsets, openings = line.text, line.value["raw"]["offsets"], set(line.sentence_bounds)
    pieces = []
    for index, word in enumerate(line.words):
        gap = (
            ""
            if index + 1 in openings
            else re.sub(r"<[^<>]*>|\]\([^()]*\)", "", text[offsets[index][1] : offsets[index + 1][0]])
        )
        pieces.append(word + " " * (index + 1 in openings or bool(re.search(r"\s|&", gap))))
    starts = list(accumulate(map(len, pieces), initial=0))
    spans = ((line.word_at(start), line.word_at(end - 1), entity) for start, end, entity in marks)
    moved = [(starts[first], starts[last] + len(line.words[last]), entity) for first, last, entity in spans]
    return "".join(pieces), starts, moved

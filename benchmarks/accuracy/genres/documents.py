"""The documents: where they come from, and the list that fixes each one's split and digest."""

import csv
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from coref_ext.errors import CorefError
from coref_ext.resources.repositories import FileSet, Repository, locate
from recipes.data import unlabelled_text

LISTING = Path(__file__).with_name("documents.tsv")


Rows = Iterator[tuple[str, str]]  # a file's texts, each after what its id adds to the file's path


def _whole(file: Path) -> Rows:
    yield "", file.read_bytes().decode()


def _notes(file: Path) -> Rows:
    with file.open(encoding="utf-8", newline="") as lines:
        yield from ((f"#{row['ID']}", row["section_text"]) for row in csv.DictReader(lines))


def _news(file: Path) -> Rows:
    yield from (("", str(text)) for text in unlabelled_text.wrapped_lines(file))


def _biographies(file: Path) -> Rows:
    """The articles whose first sentence gives a birth or the years of a life."""
    for number, article in enumerate(map(str, unlabelled_text.articles(file))):
        if re.match(r".*\n\n[^\n(]{,80}\([^()]*(?:\bborn\b|\d{4} ?[–-][^()]*\d{4})[^()]*\),? (?:is|was) ", article):
            yield f"#{number}", re.sub(r"\n+", "\n\n", article)


def _meeting(file: Path) -> Rows:
    """A paragraph for each turn, as in "Marketing: It is too dear"."""
    for turns in unlabelled_text.meeting(file):
        yield "", "\n\n".join(f"{turn[0]}: {turn[1]}" for turn in turns)


class _Docsearch(Repository):
    folder = "docsearch-f22"  # two repositories are called docsearch


class Source(NamedTuple):
    genre: str
    repository: Repository
    pattern: str
    format: str = "markdown"
    read: Callable[[Path], Rows] = _whole


_SOURCES = [
    Source(
        "clinical",
        Repository("abachaa/MTS-Dialog", "3ff0801933608d6f570468c13125125fb5cabdea"),
        "Main-Dataset/MTS-Dialog-TrainingSet.csv",
        "text",
        _notes,
    ),
    Source(
        "contracts", Repository("github/site-policy", "12992597c5d9d8cfc006693c54b9609d9993bc99"), "Policies/*/*.md"
    ),
    Source("contracts", Repository("CommonPaper/CSA", "4afc1f9d9ebad949a67a9585ed527e19f482492b"), "CSA.md"),
    Source(
        "opinions",
        Repository("nert-nlp/curiam", "44fdc65f1481ee278278da5008469e0368dd8ede"),
        "data/main/processed/inception_files_with_docket_numbers/*.txt",
        "text",
    ),
    Source(
        "guidance",
        Repository("usdoj-crt/beta-ada", "ac8c4f6d1994a25f5a64ed1851831077b311f5ef"),
        "_pages/_[rt][eo][sp]*/*.md",  # _resources and _topics
    ),
    Source(
        "minutes",
        Repository("rust-lang/lang-team", "cf7fec8b0fb6b9ad85b0cb3d50566f0b0847f8f9"),
        "design-meeting-minutes/*.md",
    ),
    Source("manual", Repository("rust-lang/book", "917544888a55e4da7109bdba8c88c893c0da70f4"), "src/*.md"),
]
GENRES = list(dict.fromkeys(source.genre for source in _SOURCES))
# Not in the benchmark: all of their documents are for training.
TRAINING_SOURCES = [
    Source("news", _Docsearch(*unlabelled_text.OANC_TECHNICAL), "technical/government/Media/*.txt", "text", _news),
    # Later files than these twelve have articles that GAP has.
    Source("biographies", unlabelled_text.WIKIPEDIA, "text/AA/wiki_0[0-9] text/AA/wiki_1[01]", "text", _biographies),
    Source("meetings", unlabelled_text.MEETINGS, "data/ALL/val/*.json", "text", _meeting),
]


class Text(NamedTuple):
    """A document. Its `id` is its path under `$COREF_DATA`, with `#` and a number where a file has many."""

    id: str
    genre: str
    format: str
    text: str
    split: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def _read(source: Source, path: str, file: Path) -> Iterator[Text]:
    for row, text in source.read(file):
        yield Text(f"{source.repository.folder}/{path}{row}", source.genre, source.format, text)


def find_documents(sources: Iterable[Source] = _SOURCES) -> Iterator[Text]:
    """Every document of the clones under `$COREF_DATA`, not yet split. Only a new draw needs this."""
    for source in sources:
        folder = Path(os.environ.get("COREF_DATA", ""), source.repository.folder)
        if not (files := sorted(file for pattern in source.pattern.split() for file in folder.glob(pattern))):
            raise CorefError(f"{folder} has no {source.pattern}: clone {source.repository.name} into $COREF_DATA")
        for file in files:
            yield from _read(source, file.relative_to(folder).as_posix(), file)


def write_listing(documents: Iterable[Text], listing: Path = LISTING) -> None:
    """Record each document's id, split and digest."""
    listing.write_text("".join(f"{one.id}\t{one.split}\t{one.digest}\n" for one in documents), "utf-8")


def listing_of(folder: Path) -> Path:
    """The list of the documents that a folder's items are in: its own, or else the benchmark's."""
    return own if (own := folder / LISTING.name).exists() else LISTING


def load_documents(listing: Path = LISTING) -> dict[str, Text]:
    """The listed documents by id, from `$COREF_DATA` or else downloaded. One that has changed is an error."""
    rows = [line.split("\t") for line in listing.read_text("utf-8").splitlines()]
    files = [id.partition("#")[0].split("/", 1) for id, _, _ in rows]
    found: dict[str, Text] = {}
    for source in _SOURCES + TRAINING_SOURCES:
        name = source.repository.folder
        if paths := sorted({path for folder, path in files if folder == name}):
            for path, file in zip(paths, locate(FileSet(name, source.repository, paths, None), paths), strict=True):
                found |= {one.id: one for one in _read(source, path, file)}
    for id, _, digest in rows:
        if id not in found or found[id].digest != digest:
            raise CorefError(f"{id} is not the text that was labelled: check out the commit that documents.py names")
    return {id: found[id]._replace(split=split) for id, split, _ in rows}

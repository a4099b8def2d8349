"""The documents of the six genres: where they come from, and the list that fixes each one's split and digest."""

import csv
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from coref_ext.errors import CorefError
from coref_ext.resources.repositories import FileSet, Repository, locate

LISTING = Path(__file__).with_name("documents.tsv")


class Source(NamedTuple):
    genre: str
    repository: Repository
    pattern: str
    format: str = "markdown"


_SOURCES = [
    Source(
        "clinical",
        Repository("abachaa/MTS-Dialog", "3ff0801933608d6f570468c13125125fb5cabdea"),
        "Main-Dataset/MTS-Dialog-TrainingSet.csv",
        "text",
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


class Text(NamedTuple):
    """A document. Its `id` is its path under `$COREF_DATA`, with `#` and the row's id for a row of a table."""

    id: str
    genre: str
    format: str
    text: str
    split: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def _read(source: Source, path: str, file: Path) -> Iterator[Text]:
    id = f"{source.repository.folder}/{path}"
    with file.open(encoding="utf-8", newline="") as lines:
        if file.suffix == ".csv":
            for row in csv.DictReader(lines):
                yield Text(f"{id}#{row['ID']}", source.genre, source.format, row["section_text"])
        else:
            yield Text(id, source.genre, source.format, lines.read())


def find_documents() -> Iterator[Text]:
    """Every document of the clones under `$COREF_DATA`, not yet split. Only a new draw needs this."""
    for source in _SOURCES:
        folder = Path(os.environ.get("COREF_DATA", ""), source.repository.folder)
        if not (files := sorted(folder.glob(source.pattern))):
            raise CorefError(f"{folder} has no {source.pattern}: clone {source.repository.name} into $COREF_DATA")
        for file in files:
            yield from _read(source, file.relative_to(folder).as_posix(), file)


def write_listing(documents: Iterable[Text], listing: Path = LISTING) -> None:
    """Record each document's id, split and digest."""
    listing.write_text("".join(f"{one.id}\t{one.split}\t{one.digest}\n" for one in documents), "utf-8")


def load_documents(listing: Path = LISTING) -> dict[str, Text]:
    """The listed documents by id, from `$COREF_DATA` or else downloaded. One that has changed is an error."""
    rows = [line.split("\t") for line in listing.read_text("utf-8").splitlines()]
    files = [id.partition("#")[0].split("/", 1) for id, _, _ in rows]
    found: dict[str, Text] = {}
    for source in _SOURCES:
        name = source.repository.folder
        if paths := sorted({path for folder, path in files if folder == name}):
            for path, file in zip(paths, locate(FileSet(name, source.repository, paths, None), paths), strict=True):
                found |= {one.id: one for one in _read(source, path, file)}
    for id, _, digest in rows:
        if id not in found or found[id].digest != digest:
            raise CorefError(f"{id} is not the text that was labelled: check out the commit that documents.py names")
    return {id: found[id]._replace(split=split) for id, split, _ in rows}

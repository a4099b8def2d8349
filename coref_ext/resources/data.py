"""A data path to Documents: a file, a folder, a glob, a corpus name, or a list of these."""

import glob
import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError
from coref_ext.formats.checks import UnknownFormatError
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.lines import source_name
from coref_ext.formats.reading import read_file
from coref_ext.formats.table import FORMAT_NAMES
from coref_ext.formats.tools.brat import is_ann, text_file
from coref_ext.formats.tools.label_studio import INTERFACE_ENDING
from coref_ext.resources.corpora import find_split
from coref_ext.resources.shipped import OUR_NAME

DataPath = str | os.PathLike[str]

_DATA_ENDING = re.compile(r"(?i)(conllu?|\.jsonl|\.jsonlines|\.ndjson)(\.gz)?$")
_DOCUMENTATION = re.compile(r"(?i)^(readme|licen[sc]e)(\.txt)?$|\.(md|rst|readme)$")
# brat's settings, and INCEpTION's copy of a document from before anyone annotated it
_TOOL_FILES = frozenset({"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf", "INITIAL_CAS.tsv"})
# cctv_0001.v4_gold_conll, cctv_0001.v9_auto_skel, cctv_0001.v9_gold_parse_mentions_conll
_CONLL_2012 = re.compile(r"(.+)\.(?:v[0-9]+_)?(gold|auto)(_\w+)?_(conll|skel)(?:\.gz)?")
_VERSION = re.compile(r"v[0-9]+")
_STAGES = ("curation", "annotation", "source")  # the folders of INCEpTION's export, best first
_BACKUP = re.compile(r"(?<=.)(?:~|\.bak|\.orig)$")


class Source(NamedTuple):
    """One data path that has been found: the files behind it, and how to read them."""

    name: str
    files: list[Path]
    read: Callable[[Losses], Iterator[Document]]
    outside: Sequence[Path] = ()  # files of a named folder that a link takes from elsewhere

    def refuse_as_output(self, path: DataPath) -> None:
        """Raises where writing this data to `path` would destroy an input, or copy a file that nobody named."""
        if self.outside:
            raise CorefError(
                f"{self.outside[0]} leads out of its folder by a link, so it is not copied into {path}: "
                "name the file itself, or a pattern that matches it"
            )
        for file in self.files:
            with suppress(OSError):  # What cannot be looked at is reported when it is opened.
                if file.samefile(path):
                    raise CorefError(f"{path} is also an input: choose another name for the output")


def read_data(path: DataPath | Sequence[DataPath]) -> Iterator[Document]:
    """Stream the documents at `path`. A path that is missing is an error at once, before any is read."""
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths:
        raise InputError("the list of data paths is empty")
    sources = [find_source(each) for each in paths]
    return (document for source in sources for document in read_source(source, copying=False))


def read_source(source: Source, copying: bool = True) -> Iterator[Document]:
    """Stream a source's documents, then warn of what was lost. For `copying`, see `Losses`."""
    losses = Losses(copying)
    document = None
    for document in source.read(losses):
        yield document
    if document is None:
        raise InputError(f"no documents found: expected {FORMAT_NAMES}", source.name)
    losses.warn(source.name)


def find_source(path: DataPath) -> Source:
    """Find the files behind a data path, downloading a named corpus if need be."""
    name = os.fspath(path)
    if not name:
        raise InputError("the data path is empty")
    if corpus := OUR_NAME.fullmatch(name):
        split = find_split(corpus[1])
        return Source(name, split.files, split.read)
    if name == "-":
        return Source(source_name(name), [Path("/dev/stdin")], partial(read_file, name))
    try:
        return _local_source(name)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", error.filename or name) from None


def _local_source(name: str) -> Source:
    local = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if local.exists() and not local.is_dir():
        return Source(name, [local], partial(read_file, local))
    # Path.glob takes no absolute pattern, and matches hidden files.
    matches = [local] if local.is_dir() else sorted(map(Path, glob.glob(str(local), recursive=True)))  # noqa: PTH207
    if not matches:
        raise InputError("no file matches this pattern" if re.search(r"[*?]", name) else "no such file or folder", name)
    found = {file: match.resolve() for match in matches for file in _files_under(match)}
    outside = [file for file, top in found.items() if not file.resolve().is_relative_to(top)]
    return Source(name, list(found), partial(_read_found_files, list(found)), outside)


def _files_under(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """In order of name, without hidden files. Links are followed, but not round in a circle."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _files_under(child, above | {real})


def _read_found_files(files: list[Path], losses: Losses) -> Iterator[Document]:
    """Files that the user did not name one by one, so some may not be data."""
    brat_texts = {text_file(file) for file in files if is_ann(file)}
    files = [one for one in files if not (one.name in _TOOL_FILES or one.name.endswith(INTERFACE_ENDING))]
    files = [one for one in files if not (_DOCUMENTATION.search(one.name) or one in brat_texts)]
    for file in _without_copies(files, losses):
        try:
            yield from read_file(file, losses)
        except GeneratorExit:  # at exit, the names below may be gone
            raise
        except UnknownFormatError:
            if _DATA_ENDING.search(file.name):
                raise
            losses.add("files in no known format, skipped")


class _Copy(NamedTuple):
    document: Hashable
    rank: tuple[int | str, ...]  # the lowest is read
    kind: str  # of the copies that are skipped


def _without_copies(files: list[Path], losses: Losses) -> list[Path]:
    """One copy of each document, where a corpus or an annotation tool's export has several. The others are counted."""
    copies = {file: _copy(file) for file in files}
    ranks = map_reduce(copies.values(), lambda copy: copy.document, lambda copy: copy.rank)
    best = {document: min(own) for document, own in ranks.items()}
    kept = []
    for file, copy in copies.items():
        if copy.rank == best[copy.document]:
            kept.append(file)
        else:
            losses.add(copy.kind)
    return kept


def _copy(file: Path) -> _Copy:
    name = _BACKUP.sub("", file.name)
    is_backup = name != file.name
    if found := _CONLL_2012.fullmatch(name.lower()):
        stem, layers, supplement, ending = found.groups()
        # The test set's key is under v4/, and its copies without coreference are under v9/.
        folders = tuple(part for part in file.parent.parts if not _VERSION.fullmatch(part))
        rank = (is_backup, ending == "skel", layers != "gold", bool(supplement), str(file))
        kind = "copies of CoNLL-2012 documents, skipped for the gold_conll file, or else the next best"
        return _Copy((folders, stem), rank, kind)
    # curation/DOCUMENT/USER.tsv, annotation/DOCUMENT/USER.tsv and source/DOCUMENT
    document = file if file.parent.name == "source" else file.parent
    if document.parent.name in _STAGES and document.suffix:
        kind = "earlier stages of a document in INCEpTION's export, skipped for the curated or annotated one"
        return _Copy((document.parent.parent, document.name), (is_backup, _STAGES.index(document.parent.name)), kind)
    return _Copy(file.with_name(name), (is_backup,), "backups of other files, skipped")

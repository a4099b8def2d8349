"""A corpus as distributed, or an annotation tool's export, holds each document several times. Which copy is read."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from coref_ext.formats.data_loss import Losses

# cctv_0001.v4_gold_conll, cctv_0001.v9_auto_skel, cctv_0001.v9_gold_parse_mentions_conll
_CONLL_2012 = re.compile(r"(.+)\.(?:v[0-9]+_)?(gold|auto)(_\w+)?_(conll|skel)(?:\.gz)?")
_VERSION = re.compile(r"v[0-9]+")
_STAGES = ("curation", "annotation", "source")  # the folders of INCEpTION's export, best first
_BACKUP = re.compile(r"(?<=.)(?:~|\.bak|\.orig)$")


class _Copy(NamedTuple):
    document: Hashable
    rank: tuple[int | str, ...]  # the lowest is read
    kind: str  # of the copies that are skipped


def without_copies(files: list[Path], losses: Losses) -> list[Path]:
    """The files to read, in their order. The others are counted."""
    copies = {file: _copy(file) for file in files}
    best: dict[Hashable, tuple[int | str, ...]] = {}
    for document, rank, _ in copies.values():
        best[document] = min(rank, best.get(document, rank))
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

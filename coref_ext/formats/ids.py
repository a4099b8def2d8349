"""Document ids: made from a file's name or a CoNLL name and part, and the genre that they imply."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import PurePath
from urllib.parse import quote, unquote

_ONTONOTES = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)(?:/|$)")
_GUM = re.compile(r"(?:GUM|GENTLE)_([a-z]+)_")
_NOT_IN_A_FILE_NAME = re.compile(r'[\0-\x1f/\\:*?"<>|%]')
_WITH_PART = re.compile(r"(.*\S)_(0|[1-9][0-9]{0,8})")


def genre_of(id: str | None) -> str | None:
    """The genre in an id of OntoNotes or GUM: `nw/wsj/00` gives "nw", and `GUM_bio_byron` gives "bio"."""
    match = _ONTONOTES.match(id or "") or _GUM.match(id or "")
    return match[1] if match else None


def join_part(name: str, part: int | None) -> str:
    """`name_part`, as e2e-coref has it. Outside OntoNotes, part 0 is only a formality and goes by its name alone."""
    return name if part is None or (part == 0 and not _ONTONOTES.match(name)) else f"{name}_{part}"


def split_part(id: str) -> tuple[str, int | None]:
    """The name and part that `join_part` turns into `id`."""
    if not _ONTONOTES.match(id):
        return id, 0
    match = _WITH_PART.fullmatch(id)
    return (match[1], int(match[2])) if match else (id, None)


def ids_after_file(source: str) -> Iterator[str]:
    """Ids for a file's nameless documents: `story`, `story_2`, and so on."""
    stem = PurePath(re.sub(r"(?i)(?<=[^/])\.gz$", "", source)).stem
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))


def file_name_of(id: str) -> str:
    """A name, less its ending, that any system allows and none hides: `nw/a` becomes `nw%2Fa`."""
    return re.sub(r"^\.", "%2E", _NOT_IN_A_FILE_NAME.sub(lambda match: quote(match[0], safe=""), id))


def id_of_file(source: str) -> str:
    """The id that `file_name_of` turns into this file's name."""
    return unquote(next(ids_after_file(source)))

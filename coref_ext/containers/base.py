"""What every kind of file has: parts, each read as a document, and a way to write their edits back."""

import hashlib
import io
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from coref_ext.common import limits
from coref_ext.common.storage import digest_of
from coref_ext.document import Document
from coref_ext.errors import DataWarning, InputError
from coref_ext.markup.reading import check_model_limit, read_runs, read_text, runs_of
from coref_ext.markup.runs import Piece, Run
from coref_ext.rewriting.edits import Edit

Edits = Iterable[Sequence[Edit]]  # those of each document in turn


class ColumnError(InputError):
    """A table was opened with no column to rewrite, or with one that it lacks."""

    columns: Sequence[str] = ()


class Part(NamedTuple):
    """The text of one document in a file."""

    text: str
    format: str = "text"  # one of `markup.reading.FORMATS`, which says how an edit is spelt
    place: str | None = None  # such as "row 3". None where the file is one document.
    runs: Iterable[Run] | None = None  # by default, those that `format` finds
    is_copy: bool = False  # it says what another part says, as a mail's HTML does

    def checked(self, max_words: int | None) -> "Part":
        """A copy that can be pickled. If it is far past `max_words`, it is refused before the slow work."""
        with within(self.place):
            check_model_limit(self.text, self.format, max_words)
            return self if self.runs is None else self._replace(runs=list(self.runs))

    def document(self, name: str, language: str | None = None) -> Document:
        """It as a document, whose id is the file's `name` and its place there."""
        with within(self.place):
            if self.runs is None:
                document = read_text(self.text, self.format, language)
            else:
                document = read_runs(self.text, self.runs, self.format, language)
        place = self.place and "#" + self.place.replace(" ", "-")
        return replace(document, id=name + (place or "") or None)


@dataclass
class Container(ABC):
    """An open file. Its methods may be called again and again, and each reads afresh what it needs."""

    content: bytes | Path
    name: str
    format: str  # "docx" and the like, or a text file's own, such as "markdown"
    text_format: str | None = None  # of a text file, or of a table's cells
    encoding: str | None = None
    column: str | None = None
    track_changes: bool = False
    max_characters: int | None = None  # a caller's own limit, for a PDF, whose text is slow to read
    notes: list[str] = field(default_factory=list, init=False)  # what `warn` was told

    media_type = "text/plain"  # of what `write` gives
    is_binary = False
    has_places = False  # whether `with_places` adds anything

    def __post_init__(self) -> None:
        self.load()

    @abstractmethod
    def load(self) -> None:
        """Read enough to refuse a file that is of another kind, or past a limit."""

    @abstractmethod
    def parts(self) -> Iterator[Part]:
        """The text of each document, in order."""

    @abstractmethod
    def write(self, edits: Edits) -> Iterator[bytes]:
        """The file with the edits made, piece by piece. It asks for a document's edits only when it gets there."""

    def documents(
        self, language: str | None = None, max_words: int | None = None, copies: bool = True
    ) -> Iterator[Document]:
        """Each part as a document, named after the file. Without `copies`, a mail's HTML twin is left out."""
        for part in self.parts():
            if copies or not part.is_copy:
                yield self.document_of(part, language, max_words)

    def document_of(self, part: Part, language: str | None = None, max_words: int | None = None) -> Document:
        """One part as a document. If it is far past `max_words`, it is refused before the slow work."""
        return part.checked(max_words).document(self.name, language)

    def whole(self, language: str | None = None, max_words: int | None = None) -> Document:
        """All the file's prose as one document, to be read and not written back."""
        return self.document_of(self.as_one_part(), language, max_words)

    def as_one_part(self) -> Part:
        """The file's only part, or else the prose of all its parts, with blank lines between the blocks."""
        texts, runs, start, words = [], [], 0, 0
        for part in self.parts():
            if part.place is None:
                return part
            for run in () if part.is_copy else runs_of(part.text, part.format) if part.runs is None else part.runs:
                texts.append(text := "".join(piece.text for piece in run.pieces))
                runs.append(run._replace(pieces=[Piece(text, start, start + len(text))]))
                start, words = start + len(text) + 2, words + len(text.split())
            if words > limits.MAX_DOCUMENT_WORDS:
                raise InputError(f"its text has more than the limit of {limits.MAX_DOCUMENT_WORDS:,} words")
        return Part("\n\n".join(texts), runs=runs)

    def allowed(self, text: str, edits: Sequence[Edit]) -> Sequence[Edit]:
        """Those of a part's edits that `write` makes."""
        return edits

    def with_places(self, line: dict[str, Any]) -> dict[str, Any]:
        """A document's JSON result, with what only the file knows of its edits, such as their pages."""
        return line

    def warn(self, cause: str) -> None:
        """Say that some of the file is not read."""
        self.notes.append(cause)
        warnings.warn(f"{self.name or 'the file'}: {cause}", DataWarning, stacklevel=3)

    def open(self) -> BinaryIO:
        """The file's bytes, from their start."""
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def digest(self) -> str:
        """The SHA-256 of the file's bytes."""
        return hashlib.sha256(self.content).hexdigest() if isinstance(self.content, bytes) else digest_of(self.content)

    def read(self) -> bytes:
        """All the file's bytes, for a format that cannot stream."""
        with self.open() as file:
            if file.seek(0, io.SEEK_END) > limits.MAX_FILE_BYTES:
                raise InputError(f"the file is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes")
            file.seek(0)
            return file.read()


@contextmanager
def within(place: str | None) -> Iterator[None]:
    """An `InputError` that is raised inside the block names this place in the file, such as "row 3"."""
    try:
        yield
    except InputError as error:
        if place is None:
            raise
        raise InputError(f"{place}: {error.cause}") from None

"""Rules that hold for a document in any format."""

import json
import re
from collections.abc import Iterable, Sequence

from coref_ext.common import limits
from coref_ext.document import Cluster, Document, Span
from coref_ext.errors import InputError
from coref_ext.formats.data_loss import Losses

SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_IN_A_CELL = re.compile("[\0\t\n-\r\x1c-\x1e\x85\u2028\u2029\ud800-\udfff]")
_LONGEST_SHOWN = 60


class UnknownFormatError(InputError):
    """A file that does not start like any format of ours."""


def shown(value: object) -> str:
    """A user's value for a message: short, on one line, and safe to print."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    text = text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def document_place(document: Document, number: int) -> str:
    """How a message names a document: by its id, or else by its number."""
    return f"document {number}" if document.id is None else f"document {shown(document.id)}"


def check_count(count: int, limit: int, things: str) -> None:
    """Refuses a document with more than `limit` of these things."""
    if count > limit:
        raise InputError(f"the document has more than the limit of {limit:,} {things}")


def check_words(words: Sequence[str]) -> None:
    """Refuses too many words, or one that is too long."""
    check_count(len(words), limits.MAX_DOCUMENT_WORDS, "words")
    check_word(max(words, key=len, default=""))


def check_word(word: str) -> None:
    """Refuses a word that is too long."""
    if len(word) > limits.MAX_WORD_CHARACTERS:
        raise InputError(
            f"the word {shown(word)} is longer than the limit of {limits.MAX_WORD_CHARACTERS:,} characters"
        )


def check_rows(rows: int, characters: int, line: int) -> None:
    """Refuses a document in a column format as soon as it has grown too large."""
    if rows > limits.MAX_DOCUMENT_WORDS or characters > limits.MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"the document has more than the limit of {limits.MAX_DOCUMENT_WORDS:,} words "
            f"or {limits.MAX_DOCUMENT_CHARACTERS:,} characters",
            line=line,
        )


def cell(text: str, what: str) -> str:
    """`text`, if a column or a comment can hold it unchanged."""
    if not text:
        raise InputError(f"{what} is empty, which this format cannot hold: write JSON lines instead")
    if text != text.strip() or _NOT_IN_A_CELL.search(text):
        raise InputError(
            f"{what} is {shown(text)}, and this format cannot hold a tab, a line break, a null, a lone surrogate "
            "or white space at either end: write JSON lines instead"
        )
    return text


def without_repeats(clusters: Iterable[Iterable[Span]], losses: Losses) -> list[Cluster]:
    """A span that is listed twice stays where it came first. Clusters are never merged, and empty ones go."""
    seen: set[Span] = set()
    result = []
    for cluster in clusters:
        kept = []
        for span in cluster:
            if span in seen:
                losses.add("spans listed again, kept only where they came first")
            else:
                seen.add(span)
                kept.append(span)
        if kept:
            result.append(kept)
    return result


def known_speakers(speakers: list[str | None]) -> list[str | None] | None:
    """The speakers, or None if no word has one."""
    return speakers if any(speakers) else None

"""Spacing for words that came without their text: "sister 's" is shown as "sister's"."""

import re
from collections.abc import Container, Iterator, Sequence

from coref_ext.document import Document, RawText

_JOINS_PREVIOUS = re.compile(r"[.,;:!?%…)\]}”’»]+|''?|-R[RSC]B-|(?i:n['’]t|['’](s|m|d|re|ve|ll))")
_JOINS_NEXT = re.compile(r"[(\[{“‘«¿¡$£#]|``?|-L[RSC]B-")
_SPLIT_WORDS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta")}


def with_spacing(document: Document) -> Document:
    """The document itself if it has raw text. Otherwise it gets a text with a line for each sentence and turn."""
    if document.source.raw is not None:
        return document
    words, speakers = document.words, document.speakers or []
    line_starts = {
        *document.sentence_bounds,
        *(at for at in range(1, len(speakers)) if speakers[at] != speakers[at - 1]),
    }
    pieces, offsets, end = [], [], 0
    for gap, word in zip(_gaps(words, line_starts), words, strict=True):
        pieces.append(gap + word)
        end += len(pieces[-1])
        offsets.append((end - len(word), end))
    return document.with_source(raw=RawText("".join(pieces), offsets))


def spaced(phrase: str) -> str:
    """A phrase whose words are joined by spaces, as it would be written."""
    words = phrase.split()
    return "".join(gap + word for gap, word in zip(_gaps(words, ()), words, strict=True))


def _gaps(words: Sequence[str], line_starts: Container[int]) -> Iterator[str]:
    """What stands before each word."""
    joined = False  # whether the previous word holds on to this one
    open_marks: set[str] = set()
    for position, word in enumerate(words):
        previous = words[position - 1] if position else ""
        following = "".join(words[position + 1 : position + 2])
        if position in line_starts:
            open_marks.discard("'")
        if word in open_marks:
            open_marks.remove(word)
            joins_previous, joins_next = True, False
        elif word == '"' and (not following or position + 1 in line_starts):
            joins_previous, joins_next = True, False
        elif word == '"' or (word == "'" and not previous.endswith("s") and following[:1].isalnum()):
            open_marks.add(word)
            joins_previous, joins_next = False, True
        elif word in ("-", "/"):
            joins_previous = joins_next = previous[-1:].isalnum() and following[:1].isalnum()
        else:
            joins_previous = bool(_JOINS_PREVIOUS.fullmatch(word)) or (previous.lower(), word) in _SPLIT_WORDS
            joins_next = bool(_JOINS_NEXT.fullmatch(word))
        yield "" if not position else "\n" if position in line_starts else "" if joined or joins_previous else " "
        joined = joins_next

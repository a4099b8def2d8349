"""How a text is set on the page: its spacing, and its words and spans as a flat run of well-nested pieces."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from coref_ext.document import Document, RawText, Span
from coref_ext.view.findings import Speech

# Boxes around one word. Each span that ends may cut all the others, so without a limit the work would be quadratic.
MAX_DEPTH = 12
# The browser lays out only the parts of a text that are in sight. A part ends at a line break once it is this long.
PART_CHARACTERS = 2500
LINE_CHARACTERS = 80  # to guess the height of a part that is out of sight
_JOINS_PREVIOUS = re.compile(r"[.,;:!?%…)\]}”’»]+|''?|-R[RSC]B-|(?i:n['’]t|['’](s|m|d|re|ve|ll))")
_JOINS_NEXT = re.compile(r"[(\[{“‘«¿¡$£#]|``?|-L[RSC]B-")
_SPLIT_WORDS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta")}


@dataclass
class Fragment:
    """A span's box, or a part of it: boxes cannot cross in HTML, so a crossing span is cut into fragments."""

    span: Span
    is_first: bool
    is_last: bool = False
    # How many levels of boxes lie inside.
    height: int = 0


# A kind and its content: "text" and "speaker" come with a string, "quoted" with the quotation that starts there,
# and "open" and "close" with a fragment.
Piece = tuple[str, str | Speech | Fragment]


@dataclass
class Part:
    """A run of pieces in which every box that opens also closes."""

    pieces: list[Piece] = field(default_factory=list)

    @property
    def lines(self) -> int:
        """About how many lines it takes on the screen."""
        text = "".join(str(piece) for kind, piece in self.pieces if kind == "text")
        return sum(len(line) // LINE_CHARACTERS + 1 for line in text.splitlines())


def lay_out(document: Document, spans: Iterable[Span], quoted: Mapping[int, Speech] | None = None) -> list[Piece]:
    """The text as pieces, with a box for each span. `quoted` gives each quotation by its first word.

    A span that is nested past `MAX_DEPTH` is an empty box before its first word.
    """
    starting, ending = defaultdict(list), defaultdict(set)
    for span in sorted(spans, key=lambda span: -span.last):
        starting[span.first].append(span)
        ending[span.last].add(span)
    pieces: list[Piece] = []
    stack: list[Fragment] = []

    def push(fragment: Fragment) -> None:
        stack.append(fragment)
        pieces.append(("open", fragment))

    text, offsets = document.as_text
    for position, lead in enumerate(_leads(document)):
        pieces += lead
        if quoted and position in quoted:
            pieces.append(("quoted", quoted[position]))
        for span in starting[position]:
            if len(stack) < MAX_DEPTH or span.first == span.last:
                push(Fragment(span, is_first=True))
            else:
                marker = Fragment(span, is_first=True, is_last=True)
                pieces += [("open", marker), ("close", marker)]
                ending[span.last].discard(span)
        pieces.append(("text", text[slice(*offsets[position])]))
        cut = []
        while ending[position]:
            fragment = stack.pop()
            pieces.append(("close", fragment))
            if stack:
                stack[-1].height = max(stack[-1].height, fragment.height + 1)
            fragment.is_last = fragment.span in ending[position]
            ending[position].discard(fragment.span)
            if not fragment.is_last:
                cut.append(fragment.span)
        for span in sorted(cut, key=lambda span: -span.last):
            push(Fragment(span, is_first=False))
    return [*pieces, ("text", text[offsets[-1][1] if offsets else 0 :])]


def in_parts(pieces: Iterable[Piece]) -> list[Part]:
    """Cut after line breaks outside any box. A line of many pages is cut after a sentence, or at last at a space."""
    parts, depth, length, previous = [Part()], 0, 0, ""
    for kind, piece in pieces:
        depth += (kind == "open") - (kind == "close")
        if kind == "text" and isinstance(piece, str):
            length += len(piece)
            cut = piece.rfind("\n") + 1
            if not cut and piece.isspace() and length > PART_CHARACTERS * (4 if previous in (".", "?", "!") else 8):
                cut = len(piece)
            previous = piece
            if cut and not depth and length > PART_CHARACTERS:
                parts[-1].pieces.append((kind, piece[:cut]))
                parts.append(Part())
                piece, length = piece[cut:], 0
        parts[-1].pieces.append((kind, piece))
    return parts


def _leads(document: Document) -> Iterator[list[Piece]]:
    """What stands before each word. Raw text keeps its own spacing; other text gets a line for each sentence."""
    text, offsets = document.as_text
    line_starts = set() if document.source.raw else set(document.sentence_bounds) - {0}
    speakers = document.speakers or [None] * len(offsets)
    end, previous = 0, None
    for position, ((start, stop), speaker) in enumerate(zip(offsets, speakers, strict=True)):
        lead: list[Piece] = [("text", "\n" if position in line_starts else text[end:start])]
        # A transcript names its speakers itself.
        if speaker != previous and not (speaker and speaker in text[end:start]):
            lead.append(("speaker", speaker or "?"))
        yield lead
        end, previous = stop, speaker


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
    """A phrase whose words are joined by spaces, as it would be written: "sister 's" becomes "sister's"."""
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
        if word in open_marks or (word == '"' and (not following or position + 1 in line_starts)):
            open_marks.discard(word)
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

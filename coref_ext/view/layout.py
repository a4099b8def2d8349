"""Words and spans as a flat run of well-nested pieces. HTML cannot cross, so a crossing span is cut into fragments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from coref_ext.document import Document, Span

# Boxes around one word. Each span that ends may cut all the others, so without a limit the work would be quadratic.
MAX_DEPTH = 12
# The browser lays out only the parts of a text that are in sight. A part ends at a line break once it is this long.
PART_CHARACTERS = 2500
LINE_CHARACTERS = 80  # to guess the height of a part that is out of sight


@dataclass
class Fragment:
    """The opening of a span's box."""

    span: Span
    is_first: bool
    is_last: bool = False
    # How many levels of boxes lie inside.
    height: int = 0


# A kind and its content: "text", "speaker" and "quoted" (a quotation's speaker) come with a string,
# "open" and "close" with a fragment.
Piece = tuple[str, str | Fragment]


@dataclass
class Part:
    """A run of pieces in which every box that opens also closes."""

    pieces: list[Piece] = field(default_factory=list)

    @property
    def lines(self) -> int:
        """About how many lines it takes on the screen."""
        text = "".join(str(piece) for kind, piece in self.pieces if kind == "text")
        return sum(len(line) // LINE_CHARACTERS + 1 for line in text.splitlines())


def lay_out(document: Document, spans: Iterable[Span], quoted: Mapping[int, str] | None = None) -> list[Piece]:
    """The text as pieces, with a box for each span. `quoted` gives the speaker of a quotation by its first word.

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

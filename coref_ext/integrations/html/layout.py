"""Words and spans as a flat run of well-nested pieces. HTML cannot cross, so a crossing span is cut into fragments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from coref_ext.document import Document, Span


@dataclass
class Fragment:
    """The opening of a span's box."""

    span: Span
    is_first: bool
    is_last: bool = False
    # How many levels of boxes lie inside.
    height: int = 0


# A kind and its content: "text" and "speaker" come with a string, "open" and "close" with a fragment.
Piece = tuple[str, str | Fragment]


def lay_out(document: Document, spans: Iterable[Span]) -> list[Piece]:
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
        for span in starting[position]:
            push(Fragment(span, is_first=True))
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


def _leads(document: Document) -> Iterator[list[Piece]]:
    """What stands before each word. Raw text keeps its own spacing; other text gets a line for each sentence."""
    text, offsets = document.as_text
    line_starts = set() if document.raw else set(document.sentence_bounds) - {0}
    speakers = document.speakers or [None] * len(offsets)
    end, previous = 0, None
    for position, ((start, stop), speaker) in enumerate(zip(offsets, speakers, strict=True)):
        lead: list[Piece] = [("text", "\n" if position in line_starts else text[end:start])]
        if speaker != previous:
            lead.append(("speaker", speaker or "?"))
        yield lead
        end, previous = stop, speaker

"""Runs of prose to a `Document`, whose offsets slice the source."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from coref_ext.document import Block, Document, Prose, RawText, Source
from coref_ext.markup.runs import Piece, Run
from coref_ext.text.lang.identification import declared_language
from coref_ext.text.sentences import sentence_starts
from coref_ext.text.words import find_words, is_address

_BETWEEN_BLOCKS = "\n\n"
# A terminal's colour codes, and a long run such as an embedded image. Languages that have no spaces are not ASCII.
_DATA = re.compile(r"\x1b\[[\d;]*[A-Za-z]|(?<![!-~])[!-~]{1000,}")


def assemble(source: str, runs: Iterable[Run], format: str, language: str | None = None) -> Document:
    """Cuts the runs into words and sentences, and finds each word in `source`."""
    sentences: list[list[str]] = []
    speakers: list[str | None] = []
    blocks: list[Block] = []
    texts: list[str] = []
    in_source: list[tuple[int, int]] = []
    in_prose: list[tuple[int, int]] = []
    fixed: set[int] = set()
    in_html: set[int] = set()
    languages: list[tuple[int, str]] = []
    length = 0
    for run in runs:
        pieces = [piece for piece in run.pieces if piece.text]
        text = _DATA.sub(lambda data: " " * len(data[0]), "".join(piece.text for piece in pieces))
        starts = [0, *accumulate(len(piece.text) for piece in pieces)]
        offsets = list(_words(text, pieces, starts, language))
        if not offsets:
            continue
        words = [text[start:end] for start, end in offsets]
        gaps = [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *offsets])]
        sentences += [words[start:stop] for start, stop in pairwise([*sentence_starts(words, gaps), len(words)])]
        first = len(in_source)
        for word, bounds in zip(words, offsets, strict=True):
            start, end, is_fixed = _locate(pieces, starts, *bounds)
            if in_source and start < in_source[-1][1]:  # two words from one character reference
                start, is_fixed = in_source[-1][1], True
                fixed.add(len(in_source) - 1)
            if is_fixed or is_address(word) or _is_in_expression(text, *bounds):
                fixed.add(len(in_source))
            in_source.append((start, end))
        in_prose += [(start + length, end + length) for start, end in offsets]
        speakers += [run.speaker] * len(words)
        blocks.append(Block(first, len(in_source), run.kind))
        if run.in_html:
            in_html.update(range(first, len(in_source)))
        if declared := declared_language(run.language):
            languages.append((first, declared))
        texts.append(text)
        length += len(text) + len(_BETWEEN_BLOCKS)
    return Document(
        sentences,
        speakers=speakers if any(speakers) else None,
        language=language,
        source=Source(
            raw=RawText(source, in_source),
            blocks=blocks,
            format=format,
            prose=Prose(_BETWEEN_BLOCKS.join(texts), in_prose, frozenset(fixed), frozenset(in_html), tuple(languages)),
        ),
    )


def _is_in_expression(text: str, start: int, end: int) -> bool:
    """Whether the word is joined to its neighbour as in code that nobody marked: "it()", "lang=it"."""
    return text.startswith(("(", "=", "\\", "::", "->"), end) or text.endswith(("=", "\\", "$", "::"), 0, start)


def _words(text: str, pieces: list[Piece], starts: list[int], language: str | None) -> Iterator[tuple[int, int]]:
    def between(left: int, right: int) -> Iterator[tuple[int, int]]:
        return ((start + left, end + left) for start, end in find_words(text[left:right], language))

    done = 0
    for piece, (start, end) in zip(pieces, pairwise(starts), strict=True):
        if piece.is_code and text.startswith(piece.text, start):
            yield from between(done, start)
            yield start, end
            done = end
    yield from between(done, len(text))


def _locate(pieces: list[Piece], starts: list[int], start: int, end: int) -> tuple[int, int, bool]:
    """A word's (start, end) in the source, and whether no edit may touch it, as when there is markup inside it."""
    first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
    own = pieces[first : last + 1]
    return (
        own[0].start + start - starts[first] if own[0].is_verbatim else own[0].start,
        own[-1].start + end - starts[last] if own[-1].is_verbatim else own[-1].end,
        any(piece.is_fixed for piece in own) or any(left.end != right.start for left, right in pairwise(own)),
    )

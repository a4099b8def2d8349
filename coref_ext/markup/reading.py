"""The table of formats, and a text in any of them to a `Document`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import accumulate, filterfalse, pairwise
from types import ModuleType

from coref_ext.common import limits
from coref_ext.document import Block, Document, Prose, RawText, Source
from coref_ext.errors import InputError, unknown_name
from coref_ext.markup.runs import Piece, Run
from coref_ext.text.lang.identification import declared_language
from coref_ext.text.sentences import gaps_before, sentence_starts
from coref_ext.text.words import find_words, is_address

# Each format's name: its module in this folder, and the endings of its files.
_TABLE = {
    "text": ("mail", [".txt", ".text", ".log"]),  # mail.py finds any pasted mail, and plain.py reads the rest
    "markdown": ("markdown", [".md", ".markdown", ".mdx"]),
    "html": ("html", [".html", ".htm", ".xhtml"]),
    "transcript": ("transcript", []),
    "webvtt": ("subtitles", [".vtt", ".srt"]),
}
FORMATS = tuple(_TABLE)
# The format of each ending. None is for plain text's, where the content says which.
ENDINGS = {ending: None if name == "text" else name for name, (_, endings) in _TABLE.items() for ending in endings}

_BETWEEN_BLOCKS = "\n\n"
_SHORTEST_DATA = 1000  # characters
# A terminal's colour codes, and a long run such as an embedded image. Languages that have no spaces are not ASCII.
_DATA = re.compile(rf"\x1b\[[\d;]*[A-Za-z]|(?<![!-~])[!-~]{{{_SHORTEST_DATA},}}")
# A word that ends before one of these, or starts after one of those, is in code that nobody marked: "it()", "lang=it".
_CODE_FOLLOWS = re.compile(r"[(=\\]|:(?=:)|-(?=>)")
_CODE_PRECEDES = re.compile(r"[=\\$]|:(?<=::)")


def format_module(format: str) -> ModuleType:
    """The format's module, which is imported only now, with its parser."""
    return import_module(f"coref_ext.markup.{_TABLE[format][0]}")


def check_format(format: str) -> None:
    """Refuses a name that is not in `FORMATS`."""
    if format not in FORMATS:
        raise InputError(unknown_name("format", format[:60], FORMATS))


def check_length(text: str) -> None:
    """Refuses a text that is plainly past the limit, before the slow work."""
    most = limits.MAX_DOCUMENT_WORDS
    if len(text) > most and len(text.split(maxsplit=most)) > most:
        raise InputError(f"the document has more than the limit of {most:,} words")


def check_model_limit(text: str, format: str, max_words: int | None) -> None:
    """Refuses a text that is far past a model's limit, without reading it all.

    Its opening shows how much of it is prose, and not markup. A text nearer the limit is counted exactly, later.
    """
    if max_words is None or len(text) <= 3 * max_words:
        return
    if (total := len(text.split(maxsplit=limits.MAX_DOCUMENT_WORDS))) <= 3 * max_words:
        return
    check_format(format)
    *opening, rest = text.split(maxsplit=max(1, max_words // 10))
    pieces = (("x" if one.is_code else one.text for one in run.pieces) for run in runs_of(text[: -len(rest)], format))
    if total * sum(len("".join(texts).split()) for texts in pieces) > 3 * max_words * len(opening):
        raise InputError(limits.too_long(f"over {max_words:,}", max_words, limits.MAX_DOCUMENT_WORDS))


def read_text(text: str, format: str = "text", language: str | None = None) -> Document:
    """The prose of `text`, in blocks, sentences and words whose offsets slice `text`."""
    check_format(format)
    check_length(text)
    return _assemble(text, runs_of(text, format), format, language)


def read_runs(text: str, runs: Iterable[Run], format: str = "text", language: str | None = None) -> Document:
    """The same, where the blocks of `text` are already known."""
    check_length(text)
    return _assemble(text, runs, format, language)


def read_utterances(
    pairs: Sequence[tuple[str | None, str]], format: str = "text", language: str | None = None
) -> Document:
    """The same for (speaker, text) pairs. Offsets count through the texts joined by newlines."""
    check_format(format)
    joined = "\n".join(text for _, text in pairs)
    check_length(joined)

    def turns() -> Iterator[Run]:
        start = 0
        for speaker, text in pairs:
            for run in runs_of(text, format, start):
                is_own = run.kind != "quote" and (format != "text" or run.speaker is None)  # not a quoted message
                yield run._replace(kind="turn", speaker=(speaker or run.speaker) if is_own else run.speaker)
            start += len(text) + 1

    document = _assemble(joined, turns(), format, language)
    return replace(document, speakers=document.speakers or [None] * len(document.words))


def runs_of(text: str, format: str, start: int = 0) -> Iterator[Run]:
    """The blocks of prose that `format` finds in `text`, with offsets that count from `start`."""
    body = text.removeprefix("\ufeff")
    return (run.moved(start + len(text) - len(body)) for run in format_module(format).read(body))


def _assemble(source: str, runs: Iterable[Run], format: str, language: str | None = None) -> Document:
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
        text = _without_data("".join(piece.text for piece in pieces))
        starts = [0, *accumulate(len(piece.text) for piece in pieces)]
        offsets = _words(text, pieces, starts, language)
        if not offsets:
            continue
        words = [text[start:end] for start, end in offsets]
        bounds = [*sentence_starts(words, gaps_before(text, offsets)), len(words)]
        sentences += [words[start:stop] for start, stop in pairwise(bounds)]
        first = len(in_source)
        _add_places(pieces, starts, offsets, in_source, fixed)
        fixed.update(first + index for index in _unmarked_code(text, words, offsets))
        in_prose += _shifted(offsets, length)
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


def _without_data(text: str) -> str:
    may_have_data = "\x1b" in text or max(map(len, text.split(" "))) >= _SHORTEST_DATA  # far quicker than the search
    return _DATA.sub(lambda data: " " * len(data[0]), text) if may_have_data else text


def _shifted(offsets: list[tuple[int, int]], shift: int) -> list[tuple[int, int]]:
    return [(start + shift, end + shift) for start, end in offsets] if shift else offsets


def _unmarked_code(text: str, words: list[str], offsets: list[tuple[int, int]]) -> Iterator[int]:
    """The words that are addresses, or are joined to a neighbour as in code."""
    if addresses := set(filter(is_address, set(filterfalse(str.isalnum, words)))):
        yield from (index for index, word in enumerate(words) if word in addresses)
    for mark in _CODE_FOLLOWS.finditer(text):
        if (before := bisect_left(offsets, (mark.start(),)) - 1) >= 0 and offsets[before][1] == mark.start():
            yield before
    for mark in _CODE_PRECEDES.finditer(text):
        if (after := bisect_left(offsets, (mark.end(),))) < len(offsets) and offsets[after][0] == mark.end():
            yield after


def _words(text: str, pieces: list[Piece], starts: list[int], language: str | None) -> list[tuple[int, int]]:
    offsets, done = [], 0
    for piece, (start, end) in zip(pieces, pairwise(starts), strict=True):
        if piece.is_code and text.startswith(piece.text, start):
            offsets += [*_shifted(find_words(text[done:start], language), done), (start, end)]
            done = end
    return offsets + _shifted(find_words(text[done:], language), done)


def _add_places(
    pieces: list[Piece],
    starts: list[int],
    offsets: list[tuple[int, int]],
    places: list[tuple[int, int]],
    fixed: set[int],
) -> None:
    """Adds the (start, end) in the source of a run's words to `places`, and to `fixed` those that no edit may touch."""
    cuts = [bisect_left(offsets, (start,)) for start in starts]
    for piece, (left, right), (first, stop) in zip(pieces, pairwise(starts), pairwise(cuts), strict=True):
        if not (own := offsets[first:stop]):  # the words that start in this piece
            continue
        is_plain = piece.is_verbatim and not piece.is_fixed and own[-1][1] <= right
        if is_plain and (not places or places[-1][1] <= piece.start):
            places += _shifted(own, piece.start - left)
            continue
        for bounds in own:
            start, end, is_fixed = _locate(pieces, starts, *bounds)
            if places and start < places[-1][1]:  # two words from one character reference
                start, is_fixed = places[-1][1], True
                fixed.add(len(places) - 1)
            if is_fixed:
                fixed.add(len(places))
            places.append((start, end))


def _locate(pieces: list[Piece], starts: list[int], start: int, end: int) -> tuple[int, int, bool]:
    """A word's (start, end) in the source, and whether no edit may touch it, as when there is markup inside it."""
    first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
    own = pieces[first : last + 1]
    return (
        own[0].start + start - starts[first] if own[0].is_verbatim else own[0].start,
        own[-1].start + end - starts[last] if own[-1].is_verbatim else own[-1].end,
        any(piece.is_fixed for piece in own) or any(left.end != right.start for left, right in pairwise(own)),
    )

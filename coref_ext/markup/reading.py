"""The table of formats, and a text in any of them to a `Document`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import accumulate, pairwise
from types import ModuleType

from coref_ext.common import limits
from coref_ext.document import Block, Document, Prose, RawText, Source
from coref_ext.errors import InputError, unknown_name
from coref_ext.markup.runs import Piece, Run
from coref_ext.text.lang.identification import declared_language
from coref_ext.text.sentences import sentence_starts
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
# A terminal's colour codes, and a long run such as an embedded image. Languages that have no spaces are not ASCII.
_DATA = re.compile(r"\x1b\[[\d;]*[A-Za-z]|(?<![!-~])[!-~]{1000,}")


def format_module(format: str) -> ModuleType:
    """The format's module, which is imported only now, with its parser."""
    return import_module(f"coref_ext.markup.{_TABLE[format][0]}")


def check_format(format: str) -> None:
    """Refuses a name that is not in `FORMATS`."""
    if format not in FORMATS:
        raise InputError(unknown_name("format", format[:60], FORMATS))


def check_length(text: str) -> None:
    """Refuses a text that is plainly past the limit, before the slow work."""
    if len(text.split(maxsplit=limits.MAX_DOCUMENT_WORDS)) > limits.MAX_DOCUMENT_WORDS:
        raise InputError(f"the document has more than the limit of {limits.MAX_DOCUMENT_WORDS:,} words")


def check_model_limit(text: str, format: str, max_words: int | None) -> None:
    """Refuses a text that is far past a model's limit, without reading it all.

    Its opening shows how much of it is prose, and not markup. A text nearer the limit is counted exactly, later.
    """
    if max_words is None or (total := len(text.split(maxsplit=limits.MAX_DOCUMENT_WORDS))) <= 3 * max_words:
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

"""The table of formats, and a text in any of them to a `Document`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from coref_ext.common import limits
from coref_ext.document import Document
from coref_ext.errors import InputError, unknown_name
from coref_ext.markup.assembly import assemble
from coref_ext.markup.runs import Run

# Each format's name: its module in this folder, and the endings of its files.
_TABLE = {
    "text": ("mail", [".txt", ".text", ".log"]),
    "markdown": ("markdown", [".md", ".markdown", ".mdx"]),
    "html": ("html", [".html", ".htm", ".xhtml"]),
    "transcript": ("transcript", []),
    "webvtt": ("subtitles", [".vtt", ".srt"]),
}
FORMATS = tuple(_TABLE)
# The format of each ending. None is for plain text's, where the content says which.
ENDINGS = {ending: None if name == "text" else name for name, (_, endings) in _TABLE.items() for ending in endings}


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
    """Refuses a text whose opening alone has more prose than a model takes, so that the rest is never read."""
    if max_words is None or len(text) <= max_words:
        return
    check_format(format)
    length = max_words + max_words // 8
    while len(words := text.split(maxsplit=length)) > length:
        runs = _runs(text[: -len(words[-1])], format, 0)
        pieces = (("x" if piece.is_code else piece.text for piece in run.pieces) for run in runs)
        if sum(len("".join(texts).split()) for texts in pieces) > max_words:
            raise InputError(limits.too_long(f"over {max_words:,}", max_words, limits.MAX_DOCUMENT_WORDS))
        length *= 2  # much of it was markup


def read_text(text: str, format: str = "text", language: str | None = None) -> Document:
    """The prose of `text`, in blocks, sentences and words whose offsets slice `text`."""
    check_format(format)
    check_length(text)
    return assemble(text, _runs(text, format, 0), format, language)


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
            for run in _runs(text, format, start):
                is_own = run.kind != "quote" and (format != "text" or run.speaker is None)  # not a quoted message
                yield run._replace(kind="turn", speaker=(speaker or run.speaker) if is_own else run.speaker)
            start += len(text) + 1

    document = assemble(joined, turns(), format, language)
    return replace(document, speakers=document.speakers or [None] * len(document.words))


def _runs(text: str, format: str, start: int) -> Iterator[Run]:
    body = text.removeprefix("\ufeff")
    return (run.moved(start + len(text) - len(body)) for run in format_module(format).read(body))

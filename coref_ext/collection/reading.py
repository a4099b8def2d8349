"""A book's text as a `Document`, without what Project Gutenberg puts around it."""

import re
from collections.abc import Iterable, Iterator

from coref_ext.document import Document
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import read_text
from coref_ext.markup.runs import Run

# A marker starts a line or an HTML element. Markdown may escape its asterisks, and a long title wraps.
_MARKER = re.compile(
    r"""(?: ^ | (?<=[\r>\ufeff]) ) [ \t]* (?:
      (?P<start> [*\\][*\\ ]* START \s+ OF \s+ (?:TH(?:E|IS)\s+)? (?:COPYRIGHTED\s+)? PROJECT \s+ GUTENBERG
        (?: [^*]{0,300} \*[*\\ ]* (?=[\r\n<]|\Z) | [^\r\n<]* ) )
    | (?P<small_print> [*\\][*\\ ]* START [*\\ ]+ THE \s+ SMALL \s+ PRINT )
    | (?P<small_print_end> [*\\][*\\ ]* END [*\\ ]+ (?:THE\s+)? SMALL \s+ PRINT [^\r\n<]* )
    | (?P<end> [*\\ ]* (?:THE\s+)? (?-i:E)ND \s+ OF \s+ (?:TH(?:E|IS)\s+)? (?:COPYRIGHTED\s+)? PROJECT \s+ GUTENBERG
        | [*\\][*\\ ]* START: \s+ FULL \s+ LICENSE )
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# The paragraph after the header that names the volunteers. It ends at a blank line, or with its element.
_CREDIT = re.compile(
    r"""(?: \s | <[^<>]*> )*+ (?P<words>
      (?: (?:this\s+)? (?:e-?text|e-?book|file) \s+ (?:was\s+)? )?
      (?:produced|prepared|transcribed|scanned|digitized) \s+ (?:by|from|and) \b .{0,600}? )
    (?= (?>\r\n|\r|\n) [ \t]* [\r\n] | </(?:p|pre|div)> )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def read_book(text: str, format: str | None = None) -> Document:
    """The words of the book itself, with offsets that slice the whole of `text`. By default it tells the format."""
    body = text
    for start, end in _boilerplate(text):
        body = body[:start] + re.sub(r"[^\r\n]", " ", body[start:end]) + body[end:]
    document = read_text(body, format or format_of(body))
    return document.with_source(raw=document.as_text._replace(text=text))


def without_boilerplate(text: str, runs: Iterable[Run]) -> Iterator[Run]:
    """The book's own blocks, where those of `text` are already known, as a Word file's are."""
    stretches = list(_boilerplate(text))
    return (
        run for run in runs if run.pieces and not any(start <= run.pieces[0].start < end for start, end in stretches)
    )


def _boilerplate(text: str) -> Iterator[tuple[int, int]]:
    """The (start, end) of each header, credit and licence. A file may hold several books."""
    opened = None  # where the boilerplate that we are in began
    previous = None
    for marker in _MARKER.finditer(text):
        if marker.lastgroup in ("start", "small_print_end"):
            if opened is None and previous is None:
                opened = 0
            elif opened is None and previous and previous.lastgroup == "small_print_end" and marker["start"]:
                opened = previous.end()  # one header with both styles
            yield marker.start() if opened is None else opened, marker.end()
            if credit := _CREDIT.match(text, marker.end()):
                yield credit.span("words")
            opened = None
        elif opened is None:
            opened = 0 if previous is None and marker["small_print"] else marker.start()
        previous = marker
    if opened is not None:
        yield opened, len(text)

"""What rewriting needs to know of markup: how a span reads, where it may edit, and how to spell an edit."""

import html
import re
from itertools import pairwise

from coref_ext.document import Document, Span
from coref_ext.markup.subtitles import is_webvtt

# An underscore inside a word, and an ampersand that opens no character reference, are text as they stand.
_MARKDOWN_INLINE = re.compile(r"[\\`*\[\]{}<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;|#?\w*$)|\$(?=.*\$)")
_MARKDOWN_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|\d+$|(?=[#>+=-]))")
_LINE_OPENING = re.compile(r"(?:^|[\r\n])(?:[ \t>*+-]|\d+[.)])*\Z")
_FOR_SUBRIP = str.maketrans("<>{}", "‹›()")  # it has tags, but no escapes
_LOOK_BACK = 80  # characters, for the start of the line


def unnamed_speakers(document: Document) -> dict[int, int]:
    """For each word of a text whose "I" is neither a known speaker nor the narrator, a number for that voice.

    A block quotation is one voice. Beside named speakers, so is each turn that has none, and so is all the rest.
    """
    voices: dict[int, int] = {}
    if document.source.prose is None:
        return voices
    has_speakers = any(document.speakers or [])
    kinds = {block.kind for block in document.source.blocks or []}
    voice, before = 0, ""
    for start, stop, kind in document.source.blocks or []:
        is_apart = kind == "quote" or (kind == "turn" and (has_speakers or "quote" in kinds))
        voice = voice if kind == before == "quote" else start
        if (is_apart or has_speakers) and not (document.speakers and document.speakers[start]):
            voices.update(dict.fromkeys(range(start, stop), voice if is_apart else -1))
        before = kind
    return voices


def is_editable(document: Document, span: Span) -> bool:
    """Whether `document.characters(span)` can be replaced with no harm to code, an address or markup."""
    if document.source.prose is None:
        return True
    text, offsets = document.as_text
    gaps = (text[end:start] for (_, end), (start, _) in pairwise(offsets[span.first : span.last + 1]))
    return document.source.prose.fixed.isdisjoint(range(span.first, span.last + 1)) and not any(map(str.strip, gaps))


def escape(document: Document, span: Span, replacement: str) -> str:
    """How to write the plain text `replacement` in place of `span`, so that it reads as itself there."""
    if document.source.prose is None or document.source.raw is None:
        return replacement
    source = document.source.raw.text
    if document.source.format == "html" or span.first in document.source.prose.in_html:
        escaped = html.escape(replacement, quote=False)
        # A page that is all ASCII may be served in any encoding.
        return escaped.encode("ascii", "xmlcharrefreplace").decode() if source.isascii() else escaped
    if document.source.format == "webvtt":
        return html.escape(replacement, quote=False) if is_webvtt(source) else replacement.translate(_FOR_SUBRIP)
    if document.source.format == "markdown":
        return _for_markdown(source, *document.characters(span), replacement)
    return replacement


def _for_markdown(source: str, start: int, end: int, replacement: str) -> str:
    escaped = _MARKDOWN_INLINE.sub(r"\\\g<0>", replacement)
    if escaped.endswith("!") and source.startswith("[", end):  # it would make the link an image
        escaped = escaped[:-1] + "\\!"
    opening = _MARKDOWN_BLOCK.match(escaped)
    if opening and _LINE_OPENING.search(source[max(0, start - _LOOK_BACK) : start]):
        if opening.end() < len(escaped):
            return f"{opening[0]}\\{escaped[opening.end() :]}"
        if source.startswith((".", ")"), end):  # "1984." would open a list
            return f"{escaped[:-1]}&#{ord(escaped[-1])};"
    return escaped

"""What rewriting needs to know of markup: whose words are quoted, where it may edit, and how to spell an edit."""

from itertools import pairwise

from coref_ext.document import Document, Span
from coref_ext.markup.reading import format_module


def unnamed_speakers(document: Document) -> dict[int, int]:
    """For each word that is said by neither a named speaker nor the narrator, a number for whoever says it.

    The "I" of a block quotation is not the "I" of the text around it, so the quotation gets a number. In a text with
    named speakers, so does each turn without a name, and all the text outside turns shares -1.
    """
    numbers: dict[int, int] = {}
    if document.source.prose is None:
        return numbers
    has_speakers = any(document.speakers or [])
    kinds = {block.kind for block in document.source.blocks or []}
    number, before = 0, ""
    for start, stop, kind in document.source.blocks or []:
        is_apart = kind == "quote" or (kind == "turn" and (has_speakers or "quote" in kinds))
        number = number if kind == before == "quote" else start
        if (is_apart or has_speakers) and not (document.speakers and document.speakers[start]):
            numbers.update(dict.fromkeys(range(start, stop), number if is_apart else -1))
        before = kind
    return numbers


def is_editable(document: Document, span: Span) -> bool:
    """Whether `document.characters(span)` can be replaced with no harm to code, an address or markup."""
    if document.source.prose is None:
        return True
    text, offsets = document.as_text
    gaps = (text[end:start] for (_, end), (start, _) in pairwise(offsets[span.first : span.last + 1]))
    return document.source.prose.fixed.isdisjoint(range(span.first, span.last + 1)) and not any(map(str.strip, gaps))


def escape(document: Document, span: Span, replacement: str) -> str:
    """How to write the plain text `replacement` in place of `span`, so that it reads as itself there."""
    source = document.source
    if source.prose is None or source.raw is None:
        return replacement
    module = format_module("html" if span.first in source.prose.in_html else source.format or "text")
    if not hasattr(module, "escape"):
        return replacement
    escaped: str = module.escape(source.raw.text, *document.characters(span), replacement)
    return escaped

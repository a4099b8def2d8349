"""A text together with its context: earlier text that the model reads, and that is neither listed nor rewritten."""

from dataclasses import replace

from coref_ext.document import Block, Document, Prose, RawText, Source
from coref_ext.text.tokenize import with_sentences

_BETWEEN = "\n\n"


def after_context(context: Document, new: Document) -> Document:
    """One document of both. Its `source.new_text` is `new`, to which a result is cut back."""
    if not context.words:
        return new
    words, later = len(context.words), with_sentences(new)
    before, after = context.as_prose, new.as_prose
    prose = Prose(
        *_joined(before, after),
        fixed=before.fixed | {words + word for word in after.fixed},
        in_html=before.in_html | {words + word for word in after.in_html},
        languages=(*before.languages, *((words + word, code) for word, code in after.languages)),
    )
    blocks = [*_blocks(context), *(Block(words + start, words + stop, kind) for start, stop, kind in _blocks(new))]
    speakers = [*(context.speakers or [None] * words), *(new.speakers or [None] * len(new.words))]
    return replace(
        Document([*context.sentences, *later.sentences], new.id, genre=new.genre, language=new.language, cast=new.cast),
        speakers=speakers if context.speakers or new.speakers else None,
        source=Source(_joined(context.as_text, new.as_text), new.source.format, prose, blocks, new_text=new),
    )


def _joined(first: RawText | Prose, second: RawText | Prose) -> RawText:
    shift = len(first.text) + len(_BETWEEN)
    offsets = [*first.offsets, *((start + shift, end + shift) for start, end in second.offsets)]
    return RawText(first.text + _BETWEEN + second.text, offsets)


def _blocks(document: Document) -> list[Block]:
    return document.source.blocks or ([Block(0, len(document.words))] if document.words else [])

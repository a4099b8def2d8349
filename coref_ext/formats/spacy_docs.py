"""A spaCy `Doc` as a `Document`, and spans between the two."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from spacy.tokens import Doc

from coref_ext.document import Document, RawText, Source, Span
from coref_ext.text.tokenize import with_sentences


class SpacyWords:
    """spaCy's own tokens, less those that are only whitespace; its sentences too, if it has found them."""

    def __init__(self, doc: Doc) -> None:
        tokens = [token for token in doc if not token.is_space]
        self._token_numbers = [token.i for token in tokens]
        parsed = doc.has_annotation("SENT_START")
        starts = [sentence.start for sentence in doc.sents] if parsed else []
        sentences = groupby(tokens, key=lambda token: bisect_right(starts, token.i))
        words = [[token.text for token in sentence] for _, sentence in sentences]
        raw = RawText(doc.text, [(token.idx, token.idx + len(token)) for token in tokens])
        self.document = with_sentences(Document(words, source=Source(raw=raw, has_sentences=parsed)))

    def to_tokens(self, span: Span) -> slice:
        """The slice of spaCy's tokens that a span of words covers."""
        return slice(self._token_numbers[span.first], self._token_numbers[span.last] + 1)

    def to_span(self, tokens: Span) -> Span | None:
        """The words among these of spaCy's tokens, or None for a run of whitespace."""
        first, after = bisect_left(self._token_numbers, tokens.first), bisect_right(self._token_numbers, tokens.last)
        return Span(first, after - 1) if first < after else None

"""Raw text to a `Document`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from coref_ext.document import Document, RawText


@cache
def _tokenizer() -> Any:
    from spacy.lang.en import English

    return English().tokenizer


def _sentences(words: list[str]) -> list[list[str]]:
    cuts = [0, *(index + 1 for index, word in enumerate(words) if word in ".!?"), len(words)]
    return [words[left:right] for left, right in zip(cuts, cuts[1:], strict=False) if left < right]


def tokenize(text: str) -> Document:
    tokens = [token for token in _tokenizer()(re.sub("[\ud800-\udfff]", "\ufffd", text)) if not token.is_space]
    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    return Document(_sentences([text[start:end] for start, end in offsets]), raw=RawText(text, offsets))


def tokenize_utterances(pairs: Sequence[tuple[str | None, str]]) -> Document:
    sentences, offsets, speakers, shift = [], [], [], 0
    for speaker, text in pairs:
        part = tokenize(text)
        sentences += part.sentences
        offsets += [(start + shift, end + shift) for start, end in part.as_text.offsets]
        speakers += [speaker] * len(part.words)
        shift += len(text) + 1
    return Document(sentences, speakers=speakers, raw=RawText("\n".join(text for _, text in pairs), offsets))


def with_sentences(document: Document) -> Document:
    if document.has_sentences:
        return document
    return replace(document, sentences=_sentences(document.words), has_sentences=True)

"""Raw text to a `Document`: words in sentences, with offsets into the untouched text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from coref_ext.document import Document, RawText, Source
from coref_ext.text.sentences import gaps_before, sentence_starts
from coref_ext.text.words import find_words


def tokenize(text: str, language: str | None = None) -> Document:
    """Splits `text` into words and sentences. A text without words has no sentences."""
    raw = RawText(text, find_words(text, language))
    words = [text[start:end] for start, end in raw.offsets]
    return Document(_cut(words, sentence_starts(words, gaps_before(*raw))), language=language, source=Source(raw=raw))


def tokenize_utterances(pairs: Sequence[tuple[str | None, str]], language: str | None = None) -> Document:
    """Splits (speaker, text) pairs. Each starts a sentence, and offsets count through the texts joined by newlines."""
    sentences: list[list[str]] = []
    speakers: list[str | None] = []
    offsets: list[tuple[int, int]] = []
    shift = 0
    for speaker, text in pairs:
        utterance = tokenize(text, language)
        sentences += utterance.sentences
        speakers += [speaker] * len(utterance.words)
        offsets += [(start + shift, end + shift) for start, end in utterance.as_text.offsets]
        shift += len(text) + 1
    raw = RawText("\n".join(text for _, text in pairs), offsets)
    return Document(sentences, speakers=speakers, language=language, source=Source(raw=raw))


def with_sentences(document: Document) -> Document:
    """Finds sentences where the source marks none. A new speaker starts one, and no given mention is cut."""
    if document.source.has_sentences:
        return document
    words = document.words
    starts = set(sentence_starts(words, None if document.source.raw is None else gaps_before(*document.source.raw)))
    turns = enumerate(pairwise(document.speakers or []), start=1)
    starts.update(index for index, (before, speaker) in turns if speaker != before)

    changes = [0] * (len(words) + 1)
    for first, last in document.mentions or []:
        changes[first + 1] += 1
        changes[last + 1] -= 1
    mentions_cut = list(accumulate(changes))
    kept = sorted(start for start in starts if not mentions_cut[start])
    return replace(document, sentences=_cut(words, kept)).with_source(has_sentences=True)


def _cut(words: list[str], starts: list[int]) -> list[list[str]]:
    return [words[start:stop] for start, stop in pairwise([*starts, len(words)])]

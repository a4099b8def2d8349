"""Tells headings from sentences, where no markup does."""

import re
from collections.abc import Sequence
from itertools import pairwise

from coref_ext.document import Block, Document
from coref_ext.text.lang.en import layout as english
from coref_ext.text.lang.en.pronouns import SUBJECTS
from coref_ext.text.lang.en.word_classes import (
    AUXILIARIES,
    FUNCTION_WORDS,
    INTERJECTIONS,
    is_past,
)
from coref_ext.text.sentences import ends_with_stop

_MOST_WORDS = 14
_WORD = re.compile(r"[^\W_]+")
_NUMBER = r"(?:\d+(?:\.\d+)*|[IVXLC]+)"
_NUMBERED = re.compile(
    rf"(?:(?=[A-Z])(?i:{english.DIVISION})\s+(?:{_NUMBER}|{english.ORDINAL})|{_NUMBER}(?=\s*\.?$))\s*(?:$|[.:—–-])"
)


def is_unfinished(line: str) -> bool:
    """Whether more of the sentence must follow."""
    last = line.rsplit(maxsplit=1)[-1]
    return last.endswith((",", ";", "-", "\xad")) or last in english.CANNOT_END_SENTENCE


def is_title(line: str) -> bool:
    """Whether every word that matters has a capital."""
    words = [word for word in _WORD.findall(line) if word not in FUNCTION_WORDS and len(word) > 2]
    return not line[:1].islower() and not any(word.islower() for word in words)


def is_heading(line: str, following: str) -> bool:
    """Whether `line`, which stands apart from the text `following` it, is a heading."""
    if len(line) > 10 * _MOST_WORDS or not 0 < len(words := _WORD.findall(line)) <= _MOST_WORDS:
        return False
    if _NUMBERED.match(line):
        return True
    if line[0].islower() or line[0] in "\"'“‘([" or is_unfinished(line) or words[0].lower() in INTERJECTIONS:
        return False
    if line.isupper() and not following.isupper() and len(line) > 4:
        return line[-1].isalnum() or line[-1] in ".:"
    if ends_with_stop(line) or line.rstrip(" \"'”’").endswith((":", "—", "–", "--")):
        return False
    lowered = [word.lower() for word in words]
    if (is_title(line) and not line.isupper()) or lowered[0] in english.HEADING_OPENERS:
        return True
    is_clause = not SUBJECTS.isdisjoint(lowered) or not AUXILIARIES.isdisjoint(lowered)
    return not is_clause and not any(map(is_past, lowered[1:]))


def with_headings(document: Document) -> Document:
    """Marks the headings among given sentences. What lies between two is one block, a "section"."""
    sentences = [words for words in document.sentences if words]
    stops = sum(ends_with_stop("".join(words[-4:])) for words in sentences)
    if document.source.blocks is not None or 2 * stops < len(sentences):
        return document  # where most sentences lack a stop, that says nothing
    blocks: list[Block] = []
    start = 0
    for words, following in pairwise([*sentences, []]):
        stop = start + len(words)
        is_spoken = document.speakers is not None and document.speakers[start] is not None and start > 0
        if following and not is_spoken and _is_heading_sentence(words, following):
            blocks.append(Block(start, stop, "heading"))
        elif blocks and blocks[-1].kind == "section":
            blocks[-1] = blocks[-1]._replace(stop=stop)
        else:
            blocks.append(Block(start, stop, "section"))
        start = stop
    return document.with_source(blocks=blocks) if len(blocks) > 1 else document


def _is_heading_sentence(words: Sequence[str], following: Sequence[str]) -> bool:
    return len(words) <= 2 * _MOST_WORDS and is_heading(" ".join(words).strip(), " ".join(following))

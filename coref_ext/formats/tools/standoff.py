"""Mentions as character offsets into a text, which is how annotation tools keep them: to clusters of words and back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from coref_ext.common import limits
from coref_ext.document import Annotation, Document, Span
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_count, shown, without_repeats
from coref_ext.formats.data_loss import Losses

Key = TypeVar("Key", bound=Hashable)

UNTYPED = "Mention"  # the label of a mention with no type, in tools where each must have one
WIDENED = "mentions that start or end inside a word, widened to whole words"
NO_WORD = "mentions that hold no word, left out"
NO_MENTION = "documents with no mention, which perhaps nobody has annotated"
NOT_HELD = ("speakers", "mentions", "pronoun_choice")  # a document's fields that no annotation tool keeps
_COREFERENCE = re.compile(r"(?i)co-?ref|^(ana|anaphor\w*|cata|cataphor\w*|appos\w*|ident\w*|same\w*|equiv\w*|alias)$")
_NEGATED = re.compile(r"(?i)(?<![a-z])no[nt]?[-_ ]?co-?ref")
_NOT_COMPARED = re.compile(r"\s|\\[nr]")  # Label Studio quotes a line break as a backslash and a letter


class Mark(NamedTuple):
    """A mention that `start` and `end` slice out of a text."""

    start: int
    end: int
    type: str | None = None
    quote: str | None = None  # what the file says stands there
    name: str = "a mention"  # for messages


class Relation(NamedTuple):
    """A relation between marks, by their keys. With no label, it is taken for coreference."""

    keys: Sequence[Hashable]
    label: str | None = None


class Utf16:
    """Turns offsets in characters into offsets in UTF-16 units, as Java and JavaScript count, and back."""

    def __init__(self, text: str) -> None:
        self._wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]
        self._wide_units = [offset + count for count, offset in enumerate(self._wide)]

    def units(self, offset: int) -> int:
        """An offset in characters as one in UTF-16 units."""
        return offset + bisect_left(self._wide, offset)

    def characters(self, units: int) -> int:
        """An offset in UTF-16 units as one in characters."""
        return units - bisect_left(self._wide_units, units)


def is_coreference(label: str) -> bool:
    """Whether a relation or a layer of this name links mentions: `Coreference` does, and `non-coref` does not."""
    return bool(_COREFERENCE.search(label)) and not _NEGATED.search(label)


def entities_from(marks: Mapping[Key, Mark], links: Iterable[Relation], losses: Losses) -> list[list[Mark]]:
    """The entities that the coreference links make, whichever way they point. A mark with none is a singleton."""
    import networkx

    graph = networkx.empty_graph(marks)
    for keys, label in links:
        if label is not None and not is_coreference(label):
            losses.add(f"relations named {shown(label)}, which is no name for coreference, left out")
        elif all(key in marks for key in keys):
            networkx.add_path(graph, keys)
        else:
            losses.add("links to a mention that is not there, left out")
    return [[marks[key] for key in component] for component in networkx.connected_components(graph)]


def aligned(text: str, marks: Mapping[Key, Mark]) -> tuple[str, dict[Key, Mark]]:
    """The text and marks such that each mark slices out its quote.

    Tools count line breaks and emoji differently, and editors change line breaks. The quotes show what was counted.
    """
    faults = []
    for version, moved in _ways_of_counting(text, marks):
        faults.append([fault for mark in moved.values() if (fault := fault_of(mark, version))])
        if not faults[-1]:
            return version, moved
    raise InputError(min(faults, key=len)[0])


def _ways_of_counting(text: str, marks: Mapping[Key, Mark]) -> Iterator[tuple[str, dict[Key, Mark]]]:
    unix = text.replace("\r\n", "\n")
    for version in dict.fromkeys([text, unix, unix.replace("\n", "\r\n"), "\ufeff" + text]):
        yield version, dict(marks)
        at = Utf16(version).characters
        yield version, {key: mark._replace(start=at(mark.start), end=at(mark.end)) for key, mark in marks.items()}


def fault_of(mark: Mark, text: str) -> str | None:
    """Why the mark cannot be of this text, if it cannot."""
    start, end = mark.start, mark.end
    if not 0 <= start <= end <= len(text):
        return f"{mark.name} runs from {start} to {end}, which is no stretch of the text's {len(text):,} characters"
    if mark.quote and _NOT_COMPARED.sub("", mark.quote) not in _NOT_COMPARED.sub("", text[start:end]):
        return f"{mark.name} is {shown(mark.quote)}, but the text from {start} to {end} is {shown(text[start:end])}"
    return None


def words_under(offsets: Sequence[tuple[int, int]], start: int, end: int) -> Span | None:
    """The words that these characters touch."""
    first = bisect_right(offsets, start, key=lambda word: word[1])
    last = bisect_left(offsets, end, key=lambda word: word[0]) - 1
    return Span(first, last) if start < end and first <= last else None


def with_marks(document: Document, entities: Sequence[Sequence[Mark]], losses: Losses) -> Document:
    """The document with these entities as its clusters. A mention is all the words that its mark touches."""
    check_count(sum(map(len, entities)), limits.MAX_DOCUMENT_MENTIONS, "mentions")
    offsets = document.as_text.offsets
    clusters: list[list[Span]] = []
    annotations: dict[Span, Annotation] = {}
    # A span that is marked twice should stay where it has links, so singletons come last.
    for marks in sorted((sorted(marks, key=lambda mark: mark[:2]) for marks in entities), key=lambda one: len(one) < 2):
        clusters.append([])
        for mark in marks:
            if (span := words_under(offsets, mark.start, mark.end)) is None:
                losses.add(NO_WORD)
                continue
            start, end = document.characters(span)
            losses.add(WIDENED, start < mark.start or mark.end < end)
            clusters[-1].append(span)
            if mark.type and mark.type != UNTYPED:
                annotations.setdefault(span, Annotation(mark.type))
    clusters = sorted(map(sorted, without_repeats(clusters, losses)))
    return replace(document, clusters=clusters).with_labels(annotations=annotations or None)


def marks_of(document: Document, losses: Losses) -> list[list[Mark]]:
    """Each entity's mentions in order, as offsets into `document.as_text`."""
    return [
        [Mark(*document.characters(span), type_of(document, span)) for span in sorted(cluster)]
        for cluster in without_repeats(document.clusters or [], losses)
    ]


def type_of(document: Document, span: Span) -> str | None:
    """The mention's type, such as "person", if it has one."""
    return (document.labels.annotations or {}).get(span, Annotation()).type


def text_of(document: Document) -> str:
    """`document.as_text` for someone to read: words that came without a text get a line for each sentence."""
    raw = document.source.raw
    return raw.text if raw else "\n".join(" ".join(sentence) for sentence in document.sentences)

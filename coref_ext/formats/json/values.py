"""The values of a `JsonLine` as a document's parts, checked against its words."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from coref_ext.common import limits
from coref_ext.document import Block, CastMember, Cluster, Document, PronounChoice, Prose, RawText, Source, Span
from coref_ext.errors import InputError
from coref_ext.formats.checks import check_count, known_speakers, shown
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.model import Characters, Entities, JsonLine, TextWithOffsets
from coref_ext.formats.json.types import parsed, refuse
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Mark


def as_speaker(name: str | int | None) -> str | None:
    """None for the marks of an unknown speaker."""
    return None if name in (None, "", "-", "_") else str(name)


def as_speakers(given: list[Any], sentences: list[list[str]]) -> list[str | None] | None:
    """One for each word, from one for each sentence, or one for each word, nested or flat."""
    words = sum(map(len, sentences))
    by_sentence = len(given) == len(sentences)
    if not by_sentence and given and len(given) != words:
        raise InputError(
            f"'speakers' has {len(given)} entries, but needs one for each sentence ({len(sentences)}) "
            f"or one for each word ({words})"
        )
    speakers: list[str | None] = []
    for place, entry in enumerate(given):
        count = len(sentences[place]) if by_sentence else 1
        if not isinstance(entry, list):
            speakers += [as_speaker(entry)] * count
        elif not by_sentence:
            refuse(f"speakers[{place}]", "a string or a whole number", entry)
        elif len(entry) != count:
            raise InputError(f"'speakers[{place}]' has {len(entry)} entries, but its sentence has {count} words")
        else:
            speakers += map(as_speaker, entry)
    return known_speakers(speakers)


def as_span(pair: tuple[int, int], key: str, words: int) -> Span:
    """The span, if it lies within so many words."""
    first, last = pair
    if first > last:
        raise InputError(f"'{key}' is the span {shown(pair)}, which ends before it starts")
    if first < 0 or last >= words:
        raise InputError(
            f"'{key}' is the span {shown(pair)}, which lies outside the document's {words} words "
            "(spans count from 0 and include their last word)"
        )
    return Span(first, last)


def as_spans(pairs: list[tuple[int, int]], key: str, words: int) -> list[Span]:
    """The spans, if all lie within so many words."""
    check_count(len(pairs), limits.MAX_DOCUMENT_MENTIONS, "mentions")
    return [as_span(pair, f"{key}[{place}]", words) for place, pair in enumerate(pairs)]


def as_clusters(clusters: list[list[tuple[int, int]]], key: str, words: int) -> list[Cluster]:
    """The clusters, if all their spans lie within so many words."""
    return [as_spans(cluster, f"{key}[{place}]", words) for place, cluster in enumerate(clusters)]


def source_of(line: JsonLine, document: Document) -> Source:
    """What a line that gives words says of the text that they were cut from."""
    words, prose = document.words, None
    if given := line.prose:
        plain = _raw_text(given, "prose", words)
        for name, indices in ("fixed", given.fixed), ("in_html", given.in_html):
            if not all(0 <= index < len(words) for index in indices):
                refuse(f"prose.{name}", f"a list of word numbers below {len(words)}", indices)
        declared = tuple((one.start, one.language) for one in given.languages)
        prose = Prose(*plain, frozenset(given.fixed), frozenset(given.in_html), declared)
    may_be_marked_up = prose is not None or line.entities is not None  # predict's output gives no prose
    raw = _raw_text(line.raw, "raw", words, spelt_alike=not may_be_marked_up) if line.raw else None
    return Source(raw, line.format or None, prose, _blocks(line, document), document.source.has_sentences)


def _raw_text(given: TextWithOffsets, key: str, words: list[str], *, spelt_alike: bool = True) -> RawText:
    text, offsets = given.text, given.offsets
    if len(offsets) != len(words):
        raise InputError(f"'{key}.offsets' has {len(offsets)} entries, but the document has {len(words)} words")
    for place, (((_, before), (start, end)), word) in enumerate(zip(pairwise([(0, 0), *offsets]), words, strict=True)):
        if not before <= start <= end <= len(text) or (spelt_alike and text[start:end] != word):
            refuse(f"{key}.offsets[{place}]", f"the place of {shown(word)} in '{key}.text'", (start, end))
    return RawText(text, offsets)


def _blocks(line: JsonLine, document: Document) -> list[Block] | None:
    if line.blocks is None:
        return None
    bounds, covered = set(document.sentence_bounds), 0
    for place, block in enumerate(line.blocks):
        if not covered == block.start < block.stop or block.stop not in bounds:
            expected = f"a block that starts at word {covered} and stops where a sentence ends"
            refuse(f"blocks[{place}]", expected, dict(block))
        covered = block.stop
    if covered != len(document.words):
        raise InputError(f"'blocks' covers {covered} words, but the document has {len(document.words)}")
    return [Block(one.start, one.stop, one.kind) for one in line.blocks]


def read_cast(value: object) -> list[CastMember]:
    """The cast from JSON that is shaped like a line's `characters`."""
    return as_cast(parsed(Characters, value, "characters"))


def as_cast(characters: Characters) -> list[CastMember]:
    """A line's `characters`, if no name is given to two of them."""
    cast: list[CastMember] = []
    owners: dict[str, int] = {}
    for place, character in enumerate(characters):
        name, *aliases = forms = dict.fromkeys([character.name, *(character.aliases or [])])
        for form in forms:
            if (owner := owners.setdefault(form.casefold(), place)) != place:
                raise InputError(
                    f"{shown(form)} names both 'characters[{owner}]' and 'characters[{place}]': "
                    "give it to one of them, or to neither"
                )
        cast.append(CastMember(name, tuple(aliases)))
    return cast


def pronoun_choice_of(line: JsonLine, words: int) -> PronounChoice | None:
    """The line's GAP labels, if it has any."""
    if (choice := line.pronoun_choice) is None:
        return None
    names = as_spans(choice.names, "pronoun_choice.names", words)
    if len(names) != 2 or len(choice.refers) != 2:
        refuse("pronoun_choice", "a choice with two 'names' and two 'refers'", dict(choice))
    pronoun = as_span(choice.pronoun, "pronoun_choice.pronoun", words)
    return PronounChoice(pronoun, (names[0], names[1]), (choice.refers[0], choice.refers[1]))


def with_entities(document: Document, value: object, losses: Losses) -> Document:
    """The document labelled with a line's `entities`, whose mentions are character offsets, unless it has clusters.

    Other tools' `entities`, such as a list of names, are not about coreference, and are passed over.
    """
    if not isinstance(value, list) or (value and not any(isinstance(one, dict) and "mentions" in one for one in value)):
        return document
    if document.clusters is None:
        entities, text = _marks(value), document.as_text.text
        if fault := next(filter(None, (standoff.fault_of(mark, text) for one in entities for mark in one)), None):
            raise InputError(f"{fault} (offsets count characters from 0, and leave out 'end')")
        return standoff.with_marks(document, entities, losses)
    with suppress(InputError):
        given = {frozenset(mark[:2] for mark in marks) for marks in _marks(value)}
        differ = given != {frozenset(map(document.characters, cluster)) for cluster in document.clusters}
        losses.add("documents whose 'clusters' were read, and not their 'entities', which differ", differ)
    return document


def _marks(value: object) -> list[list[Mark]]:
    return [
        [
            Mark(one.start, one.end, entity.type, one.text, f"'entities[{number}].mentions[{place}]'")
            for place, one in enumerate(entity.mentions)
        ]
        for number, entity in enumerate(parsed(Entities, value, "entities"))
    ]

"""Gold labels as a line's `entities`, with character offsets, as `allennlp predict` writes them."""

from contextlib import suppress
from dataclasses import dataclass

from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.types import ListOf, String, Whole, parsed
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Mark


@dataclass
class _Mention:
    start: Whole
    end: Whole
    text: String | None = None


@dataclass
class _Entity:
    mentions: ListOf[_Mention]
    type: String | None = None


def with_entities(document: Document, value: object, losses: Losses) -> Document:
    """`clusters` come first. Other tools' `entities`, such as a list of names, are not about coreference."""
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
        for number, entity in enumerate(parsed(ListOf[_Entity], value, "entities"))
    ]

"""WebAnno TSV 3, which INCEpTION imports and exports: a token to a row, and a column for each feature of each layer.

Coreference is either a chain layer (`#T_CH`), or a relation layer (`#T_RL`) between the spans of another (`#T_SP`).
Offsets count UTF-16 units.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import dropwhile, pairwise
from pathlib import PurePath
from typing import NamedTuple

from coref_ext.common import limits
from coref_ext.document import Document, RawText, Source
from coref_ext.errors import InputError, located
from coref_ext.formats.checks import cell, check_rows, check_word, shown, without_repeats
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of, id_of_file
from coref_ext.formats.lines import Line
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Mark, Relation, Utf16
from coref_ext.text.tokenize import with_sentences

_FORMAT = re.compile(r"#FORMAT=WebAnno TSV 3", re.IGNORECASE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
# sentence-token, or sentence-token.part for a part of a token; then start-end
_ROW = re.compile(r"([0-9]+-[0-9]+)(\.[0-9]+)?\s+([0-9]{1,9})-([0-9]{1,9})\s")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")  # a cell has a value for each annotation on the token, between pipes
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[([0-9]+)\])?")  # person[3]
_CHAIN_LINK = re.compile(r".*->([0-9]+)-([0-9]+)")  # label->chain-place
_SOURCE = re.compile(r"([0-9]+-[0-9]+(?:\.[0-9]+)?)(?:\[([0-9]+)_([0-9]+)\])?")  # token[its span_this span]
_NAMING = re.compile(r"(?i)label|type|value|relation")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_ESCAPED = str.maketrans({"\\": "\\\\"} | {control: f"\\{letter}" for letter, control in _CONTROLS.items()})
_CHAIN_LAYER = "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType"


class _Layer(NamedTuple):
    kind: str  # "SP", "CH" or "RL"
    name: str
    columns: dict[str, int]  # by feature, counted from the column after the token's


class _Row(NamedTuple):
    line: int
    id: str
    start: int  # in characters of the whole text
    end: int
    cells: list[str]

    def values(self, column: int) -> list[str]:
        return [] if self.cells[column] == "_" else _STACKED.findall(self.cells[column])


def recognises(head: list[Line]) -> bool:
    """Whether the last of these lines is WebAnno's header or, where that is missing, a layer or a row."""
    return any(pattern.match(head[-1].text.strip()) for pattern in (_FORMAT, _LAYER, _ROW))


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """The one document of the file."""
    file = _File()
    for number, text, _ in dropwhile(lambda line: not recognises([line]), lines):
        with located(line=number):
            file.add(text.lstrip(), number)
    # A project's export has annotation/DOCUMENT/USER.tsv.
    path = PurePath(source)
    in_export = path.parent.parent.name in ("annotation", "curation") and path.parent.suffix
    id = id_of_file(path.parent.name if in_export else source)
    raw = RawText("".join(file.pieces), file.offsets)
    document = Document(file.sentences, id, genre=genre_of(id), source=Source(raw=raw))
    entities = _entities(file.layers, file.rows, losses)
    if entities is None:
        losses.add("documents with no layer of coreference, read as unlabelled")
        yield document
    else:
        losses.add(standoff.NO_MENTION, not entities)
        yield standoff.with_marks(document, entities, losses)


class _File:
    """Collects a file's layers, words and annotated rows, and rebuilds its text."""

    def __init__(self) -> None:
        self.layers: list[_Layer] = []
        self.rows: list[_Row] = []
        self.sentences: list[list[str]] = []
        self.offsets: list[tuple[int, int]] = []
        self.pieces: list[str] = []  # of the text, up to the last word
        self._has_header = False
        self._width = 0
        self._characters = 0
        self._text_lines: list[str] = []  # of the sentence to come
        self._text, self._utf16 = "", Utf16("")  # of the sentence in hand
        self._start = self._start_units = self._end_units = 0  # where it starts, and where its last word ends

    def add(self, text: str, line: int) -> None:
        self._characters += len(text)
        check_rows(len(self.offsets), self._characters, line)
        if _FORMAT.match(text):
            if self._has_header:
                raise InputError("a second header starts here: a file of WebAnno TSV holds one document")
            self._has_header = True
        elif text and not self._has_header:
            raise InputError("this looks like WebAnno TSV, but '#FORMAT=WebAnno TSV 3' does not come first")
        elif layer := _LAYER.match(text):
            if self.sentences:
                raise InputError("a layer is declared after the first sentence")
            name, *features = layer[2].strip().rstrip("|").split("|")
            features = features or [""]  # a layer with no features still has a column
            self.layers.append(_Layer(layer[1], name, {one: self._width + at for at, one in enumerate(features)}))
            self._width += len(features)
        elif text.startswith("#Text="):
            self._text_lines.append(_unescaped(text.removeprefix("#Text=")))
        elif text and not text.startswith("#"):
            self._add_row(text, line)

    def _add_row(self, text: str, line: int) -> None:
        cells = text.rstrip("\t ").split("\t") if "\t" in text else text.split()
        if not (row := _ROW.match(text)):
            raise InputError(f"{shown(text)} does not start with a token's number and offsets, such as 1-1 and 0-4")
        if len(cells) != 3 + self._width:
            raise InputError(f"the row has {len(cells)} columns, and the header's layers need {3 + self._width}")
        start_units, end_units, is_part = int(row[3]), int(row[4]), bool(row[2])
        if start_units < self._end_units and not is_part:
            raise InputError(f"the token starts at {start_units}, before the end of the one above")
        if self._text_lines:
            self._start_sentence(start_units)
        start, end = (self._utf16.characters(units - self._start_units) for units in (start_units, end_units))
        word = self._text[start:end]
        if not self.sentences or (not is_part and not (word and word in (cells[2], _unescaped(cells[2])))):
            raise InputError(f"the token is {shown(cells[2])}, but its '#Text=' has {shown(word)} at these offsets")
        if not is_part:
            check_word(word)
            done = self.offsets[-1][1] - self._start if self.sentences[-1] else 0
            self.pieces.append(self._text[done:end])
            self.sentences[-1].append(word)
            self.offsets.append((self._start + start, self._start + end))
            self._end_units = end_units
        if any(cell != "_" for cell in cells[3:]):
            self.rows.append(_Row(line, row[1] + (row[2] or ""), self._start + start, self._start + end, cells[3:]))

    def _start_sentence(self, units: int) -> None:
        """The file does not say what lies between sentences, only how long it is."""
        if self.sentences and not self.sentences[-1]:
            raise InputError("the sentence above has no whole token")
        if units > limits.MAX_LINE_CHARACTERS:
            raise InputError(f"the text is longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters")
        self.pieces.append(" " * (units - self._end_units))
        self._start = (self.offsets[-1][1] if self.offsets else 0) + len(self.pieces[-1])
        self._start_units = units
        self._text, self._text_lines = "\n".join(self._text_lines), []
        self._utf16 = Utf16(self._text)
        self.sentences.append([])


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrfb]|->)", lambda match: _CONTROLS.get(match[1], match[1]), text)


def _entities(layers: list[_Layer], rows: list[_Row], losses: Losses) -> list[list[Mark]] | None:
    """None where the file has layers, but none of coreference."""
    found = [layer for layer in layers if _holds_coreference(layer, rows)]
    if not any(_is_used(layer, rows) for layer in found):  # Unnamed relations give way to what is named coreference.
        found += [layer for layer in layers if _has_unnamed_relations(layer, rows)]
    found = [layer for layer in found if _is_used(layer, rows)] or found[:1]
    found = [layer for layer in found if standoff.is_coreference(_short_name(layer))] or found
    if len(found) > 1:
        names = " and ".join(shown(_short_name(layer)) for layer in found[:2])
        raise InputError(f"the layers {names} could both hold the coreference: export only one of them")
    for layer in layers if losses.copying else ():
        is_read = any(layer is one or f"BT_{layer.name}" in one.columns for one in found)
        if not is_read and _is_used(layer, rows):
            losses.add(f"documents whose layer {shown(_short_name(layer))} is left out")
    if not found:
        return None if layers else []
    return _chains(found[0], rows) if found[0].kind == "CH" else _related(found[0], layers, rows, losses)


def _short_name(layer: _Layer) -> str:
    return layer.name.rpartition(".")[2]


def _holds_coreference(layer: _Layer, rows: list[_Row]) -> bool:
    if layer.kind != "RL":
        return layer.kind == "CH"
    if _short_name(layer) == "Dependency":  # its "appos" is syntax
        return False
    labels = {label for row in rows for label in _relation_labels(layer, row) if label}
    return any(map(standoff.is_coreference, {_short_name(layer), *labels}))


def _has_unnamed_relations(layer: _Layer, rows: list[_Row]) -> bool:
    """Or none at all, as where each mention of a document is a singleton."""
    if layer.kind != "RL" or _short_name(layer) == "Dependency":
        return False
    labels = {label for row in rows for label in _relation_labels(layer, row)}
    return None in labels or not labels


def _is_used(layer: _Layer, rows: list[_Row]) -> bool:
    return any(row.values(max(layer.columns.values())) for row in rows)


def _relation_labels(layer: _Layer, row: _Row) -> list[str | None]:
    """The name of each relation on this row, from the feature that is called its label or type, or else the first."""
    *features, base = layer.columns
    naming = [feature for feature in features if _NAMING.search(feature)] or features
    values = row.values(layer.columns[naming[0]]) if naming else []
    return [_label(value)[0] for value in values] or [None] * len(row.values(layer.columns[base]))


def _label(value: str) -> tuple[str | None, str | None]:
    """The label and the annotation's number in `person[3]`. `*` is no label."""
    match = _NUMBERED.fullmatch(value)
    label, number = match.groups() if match else (value, None)
    return (None if label == "*" else _unescaped(label)), number


def _extend(marks: dict[Hashable, Mark], key: Hashable, row: _Row, type: str | None) -> None:
    """A mention is repeated on each of its tokens, or on the part of one that it covers."""
    mark = marks.get(key, Mark(row.start, row.end, type))
    marks[key] = mark._replace(end=row.end)


def _chains(layer: _Layer, rows: list[_Row]) -> list[list[Mark]]:
    if not {"referenceRelation", "referenceType"} <= layer.columns.keys():
        raise InputError(f"the chain layer {shown(_short_name(layer))} lacks 'referenceRelation' or 'referenceType'")
    chains: dict[str, dict[Hashable, Mark]] = defaultdict(dict)
    for row in rows:
        links, types = row.values(layer.columns["referenceRelation"]), row.values(layer.columns["referenceType"])
        if len(links) != len(types):
            raise InputError(f"the row has {len(links)} links of a chain, and {len(types)} types", line=row.line)
        for value, type in zip(links, types, strict=True):
            if not (link := _CHAIN_LINK.fullmatch(value)):
                raise InputError(f"{shown(value)} is no link of a chain, such as *->1-2", line=row.line)
            _extend(chains[link[1]], link[2], row, _label(type)[0])
    return [list(chain.values()) for chain in chains.values()]


def _related(layer: _Layer, layers: list[_Layer], rows: list[_Row], losses: Losses) -> list[list[Mark]]:
    """A relation stands on its target's first token, and names its source's. A span with no number is one token."""
    base_feature, source_column = list(layer.columns.items())[-1]
    base = next((one for one in layers if f"BT_{one.name}" == base_feature), None)
    if base is None:
        raise InputError(f"the header does not declare the span layer that {shown(_short_name(layer))} links")
    marks: dict[Hashable, Mark] = {}
    links = []
    for row in rows:
        for type, number in map(_label, row.values(base.columns.get("value", min(base.columns.values())))):
            _extend(marks, number or row.id, row, type)
        sources = row.values(source_column)
        labels = _relation_labels(layer, row)
        if len(labels) != len(sources):
            raise InputError(f"the row has {len(sources)} relations, and {len(labels)} labels", line=row.line)
        for value, label in zip(sources, labels, strict=True):
            if not (source := _SOURCE.fullmatch(value)):
                raise InputError(f"{shown(value)} is no relation's source, such as 1-2[3_4]", line=row.line)
            token, there, here = source.groups("0")
            links.append(Relation([token if there == "0" else there, row.id if here == "0" else here], label))
    return standoff.entities_from(marks, links, losses)


class Writer:
    """Writes TSV 3.3, with each entity as a chain of INCEpTION's own Coreference layer."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses

    def files(self, document: Document) -> dict[str, str]:
        """The content of the document's file, by its ending."""
        self._losses.add_fields(document, *standoff.NOT_HELD, "language")
        document = with_sentences(document)
        text, offsets = document.as_text
        links: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for chain, cluster in enumerate(without_repeats(document.clusters or [], self._losses), 1):
            for place, span in enumerate(sorted(cluster), 1):
                type = standoff.type_of(document, span)
                label = re.sub(r"[\[\]|_;*]|->", r"\\\g<0>", type.translate(_ESCAPED)) if type else "*"
                for word in range(span.first, span.last + 1):
                    links[word].append((f"*->{chain}-{place}", f"{label}[{chain}]"))
        units = Utf16(text).units
        lines = ["#FORMAT=WebAnno TSV 3.3", _CHAIN_LAYER, ""]
        for sentence, (first, stop) in enumerate(pairwise(sorted(set(document.sentence_bounds))), 1):
            written = text[offsets[first][0] : offsets[stop - 1][1]]
            lines += ["", *(f"#Text={line.translate(_ESCAPED)}" for line in written.split("\n"))]
            for word in range(first, stop):
                start, end = offsets[word]
                token = cell(text[start:end].translate(_ESCAPED), f"word {word}")
                columns = ["|".join(column) for column in zip(*links[word], strict=True)] or ["_", "_"]
                where = f"{sentence}-{word - first + 1}\t{units(start)}-{units(end)}"
                lines.append("\t".join([where, token, *columns]))
        return {".tsv": "\n".join(lines) + "\n"}

    def folder_files(self) -> dict[str, str]:
        """None: each file declares its own layers."""
        return {}

"""Writes WebAnno TSV 3.3, with INCEpTION's own Coreference layer."""

import re
from collections import defaultdict
from itertools import pairwise

from coref_ext.document import Document
from coref_ext.formats.checks import cell, without_repeats
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Utf16
from coref_ext.formats.tools.webanno import CONTROLS
from coref_ext.text.tokenize import with_sentences

_ESCAPED = str.maketrans({"\\": "\\\\"} | {control: f"\\{letter}" for letter, control in CONTROLS.items()})
_CHAIN_LAYER = "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType"


class Writer:
    """Writes each entity as a chain, with each mention's type as its `referenceType`."""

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
        return {}

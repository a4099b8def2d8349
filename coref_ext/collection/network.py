"""Who appears with whom, as a graph: two entities are joined by the paragraphs that mention both."""

import io
import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from coref_ext.collection.people import Person
from coref_ext.common.segments import segment
from coref_ext.document import Block, Document

PARAGRAPH_WORDS = 300  # a longer one counts as several, so that a text without breaks does not link everyone
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_KINDS = {str: "string", int: "long"}
_EDGES_AT_ONCE = 100_000


class Graph(NamedTuple):
    """A node is its id and a value for each of the `attributes`. An edge is two ids and a weight."""

    attributes: Mapping[str, type]
    nodes: Iterable[tuple[str, Sequence[object]]]
    edges: Iterable[tuple[str, str, int]]


class Meetings:
    """Counts the paragraphs that each two nodes share, over any number of documents. Nodes are numbered from 0."""

    def __init__(self) -> None:
        self._pairs = array("q")  # eight bytes each, as a large collection has millions

    def add(
        self, bounds: list[int], paragraphs: Iterable[tuple[int, int]], mentions: Iterable[tuple[int, int]]
    ) -> None:
        """One document: its sentence bounds, each paragraph's (start, stop), and each mention's (first word, node)."""
        starts: list[int] = []
        for start, stop in paragraphs:
            inside = [bound - start for bound in bounds[bisect_right(bounds, start) : bisect_right(bounds, stop)]]
            starts += [start + first for first, _ in segment([0, *inside], range(stop - start + 1), PARAGRAPH_WORDS)]
        present: dict[int, set[int]] = defaultdict(set)
        for word, node in mentions:
            present[bisect_right(starts, word)].add(node)
        for nodes in present.values():
            self._pairs.extend([one << 32 | other for one, other in combinations(sorted(nodes), 2)])

    def edges(self, ids: Sequence[str]) -> Iterator[tuple[str, str, int]]:
        """Each pair that has met, by the nodes' `ids`, with how often."""
        pairs, counts = np.unique(np.asarray(self._pairs), return_counts=True)
        for start in range(0, len(pairs), _EDGES_AT_ONCE):
            part = slice(start, start + _EDGES_AT_ONCE)
            for pair, count in zip(pairs[part].tolist(), counts[part].tolist(), strict=True):
                yield ids[pair >> 32], ids[pair & 0xFFFFFFFF], count


def network(document: Document, people: Sequence[Person]) -> Graph:
    """A book's graph, with a node for each person, numbered from 1."""
    bounds, meetings = document.sentence_bounds, Meetings()
    paragraphs = [(start, stop) for start, stop, _ in document.source.blocks or [Block(0, bounds[-1])]]
    meetings.add(bounds, paragraphs, ((span.first, node) for node, one in enumerate(people) for span in one.mentions))
    ids = [str(number) for number in range(1, len(people) + 1)]
    values = [(one.name, " | ".join(one.aliases), len(one.mentions), one.quotations) for one in people]
    attributes = {"label": str, "aliases": str, "mentions": int, "quotations": int}
    return Graph(attributes, list(zip(ids, values, strict=True)), list(meetings.edges(ids)))


def graphml(graph: Graph) -> bytes:
    """The graph as a GraphML file."""
    file = io.BytesIO()
    write_graphml(graph, file)
    return file.getvalue()


def write_graphml(graph: Graph, file: BinaryIO) -> None:
    """Streams it, where NetworkX would hold a kilobyte for each edge. Gephi finds labels and weights by key id."""
    file.writelines(line.encode() for line in _graphml_lines(graph))


def _graphml_lines(graph: Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in graph.attributes.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{_KINDS[kind]}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n<graph edgedefault="undirected">\n'
    quoted = {}
    for id, values in graph.nodes:
        quoted[id] = quoteattr(_NOT_IN_XML.sub("\ufffd", id))
        pairs = zip(graph.attributes, values, strict=True)
        data = "".join(f'<data key="{name}">{escape(str(value))}</data>' for name, value in pairs)
        yield _NOT_IN_XML.sub("\ufffd", f"<node id={quoted[id]}>{data}</node>\n")
    for one, other, weight in graph.edges:
        yield f'<edge source={quoted[one]} target={quoted[other]}><data key="weight">{weight}.0</data></edge>\n'
    yield "</graph>\n</graphml>\n"

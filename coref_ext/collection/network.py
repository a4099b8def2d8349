"""Who appears with whom, as a graph."""

import io
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import networkx as nx

from coref_ext.collection.people import Person
from coref_ext.common.segments import segment
from coref_ext.document import Block, Document

PARAGRAPH_WORDS = 300  # a longer one counts as several, so that a text without breaks does not link everyone
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def network(document: Document, people: Sequence[Person]) -> nx.Graph:
    """A node for each person, numbered from 1. An edge's weight is the number of paragraphs that mention both."""
    graph, starts = nx.Graph(), _paragraph_starts(document)
    present: dict[int, set[int]] = defaultdict(set)
    for node, person in enumerate(people, start=1):
        label, aliases = (_NOT_IN_XML.sub("\ufffd", text) for text in (person.name, " | ".join(person.aliases)))
        graph.add_node(node, label=label, aliases=aliases, mentions=len(person.mentions), quotations=person.quotations)
        for mention in person.mentions:
            present[bisect_right(starts, mention.first)].add(node)
    pairs = Counter(pair for nodes in present.values() for pair in combinations(sorted(nodes), 2))
    graph.add_weighted_edges_from((*pair, float(count)) for pair, count in sorted(pairs.items()))
    return graph


def graphml(graph: nx.Graph) -> bytes:
    """The graph as a GraphML file."""
    file = io.BytesIO()
    nx.write_graphml(graph, file, named_key_ids=True)  # Gephi finds labels and weights by their keys' ids
    return file.getvalue()


def _paragraph_starts(document: Document) -> list[int]:
    bounds, starts = document.sentence_bounds, []
    for start, stop, _ in document.source.blocks or [Block(0, bounds[-1])]:
        inside = [bound - start for bound in bounds[bisect_right(bounds, start) : bisect_right(bounds, stop)]]
        starts += [start + first for first, _ in segment([0, *inside], range(stop - start + 1), PARAGRAPH_WORDS)]
    return starts

"""The dependency trees of the CoNLL-U that a document was read from, and the heads that they give its mentions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from coref_ext.document import NO_HEAD, Annotation, Cluster, Document, NodeMention, Parse, Span
from coref_ext.formats.conllu.nodes import NodeCluster, node_clusters, with_node_clusters

_ID, _TAG, _HEAD, _RELATION, _DEPS = 0, 4, 6, 7, 8


def is_node(line: str) -> bool:
    """Whether a line of a `Treebank` is a word or an empty node, and not a comment or a multiword token."""
    return not line.startswith("#") and "-" not in line[: line.index("\t")]


def source_lines(document: Document) -> list[list[str]] | None:
    """The document's CoNLL-U by sentence, unless its nodes have been changed since it was read."""
    if (treebank := document.conll.treebank) is None:
        return None
    before = treebank.as_read
    same = before.sentences == document.sentences if before.source.has_sentences else before.words == document.words
    return treebank.lines if same and before.conll.empty_nodes == document.conll.empty_nodes else None


def gold_parse(document: Document) -> Parse:
    """The XPOS, HEAD and DEPREL columns of the document's words."""

    def parse(lines: list[str]) -> Parse:
        rows = [row for row in (line.split("\t") for line in lines) if row[_ID].isdigit()]
        heads = [NO_HEAD if row[_HEAD] == "0" else int(row[_HEAD]) - 1 for row in rows]
        return Parse([row[_TAG] for row in rows], heads, [row[_RELATION] for row in rows])

    return Parse.join(map(parse, source_lines(document) or []))


def dependencies(deps: str) -> list[tuple[str, str]]:
    """(the parent's id, the relation) for each entry of a DEPS column."""
    return [] if deps == "_" else [entry.partition(":")[::2] for entry in deps.split("|")]


class NodeParents:
    """The parents of a document's nodes. A sentence whose words all hang from the root has no syntax."""

    def __init__(self, document: Document) -> None:
        self._basic: list[int | None] = []  # None for a root and for an empty node
        self._enhanced: list[list[int]] = []
        self._is_parsed: list[bool] = []
        self._empty: set[int] = set()
        for lines in source_lines(document) or []:
            rows = [line.split("\t") for line in lines if is_node(line)]
            number = {row[_ID]: node for node, row in enumerate(rows, len(self._basic))}
            parents = [None if "." in row[_ID] else number.get(row[_HEAD]) for row in rows]
            self._basic += parents
            self._enhanced += [[number[id] for id, _ in dependencies(row[_DEPS]) if id in number] for row in rows]
            self._is_parsed += [any(parent is not None for parent in parents)] * len(rows)
            self._empty.update(node for id, node in number.items() if "." in id)

    def head(self, mention: NodeMention) -> int | None:
        """The mention's highest node, or the first of several. Without syntax, the head that it has."""
        if not self._is_parsed or not self._is_parsed[mention.parts[0].first]:
            return mention.head
        nodes = mention.nodes
        inside = set(nodes)
        tops = [node for node in nodes if self._basic[node] not in inside]
        # The enhanced graph attaches empty nodes, and shared dependents of conjuncts.
        tops = (
            [node for node in tops if inside.isdisjoint(self._enhanced[node])]
            or [node for node in tops if not inside.issuperset(self._enhanced[node])]
            or nodes
        )
        if len(tops) == 1:
            return tops[0]
        # A mention may leave out a word between two of its own.
        above = [set(self._upwards(node)) for node in tops]
        return next((node for node in tops if node not in self._empty and all(node in path for path in above)), tops[0])

    def _upwards(self, node: int | None) -> Iterator[int]:
        """The node and its ancestors. An empty node stands in the place of its first parent that is a word."""
        if node in self._empty:
            node = next((parent for parent in self._enhanced[node] if parent not in self._empty), None)
        seen = set()
        while node is not None and node not in seen:
            seen.add(node)
            yield node
            node = self._basic[node]

    def with_heads(self, clusters: Sequence[NodeCluster]) -> list[NodeCluster]:
        """The same clusters, with each mention given its `head`."""
        return [[mention._replace(head=self.head(mention)) for mention in cluster] for cluster in clusters]


def has_heads(clusters: Sequence[NodeCluster]) -> bool:
    """Whether any mention has a head."""
    return any(mention.head is not None for cluster in clusters for mention in cluster)


def with_syntax_heads(document: Document) -> Document:
    """The document with heads from its syntax, if it gives none of its own."""
    clusters = node_clusters(document)
    if not clusters or has_heads(clusters):
        return document
    return with_node_clusters(document, NodeParents(document).with_heads(clusters))


def with_predictions(document: Document, clusters: list[Cluster], annotations: Mapping[Span, Annotation]) -> Document:
    """The document with a model's clusters for its labels. The syntax's heads come before the model's.

    If `document` is the nodes of another, that is the one returned.
    """
    known = {span: annotations[span] for cluster in clusters for span in cluster if span in annotations}
    found = replace(document, clusters=clusters).with_labels(annotations=known or None).with_conll(node_clusters=None)
    if document.conll.nodes_of is None and document.conll.treebank is None:
        return found
    whole = document.conll.nodes_of or document
    return with_node_clusters(whole, NodeParents(whole).with_heads(node_clusters(found)))

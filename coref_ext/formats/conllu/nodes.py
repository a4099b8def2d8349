"""Between spans of words and CorefUD's mentions, which lie on nodes: words and empty nodes together."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from coref_ext.document import Annotation, Cluster, ConllDetails, Document, NodeMention, Source, Span
from coref_ext.formats.checks import without_repeats
from coref_ext.formats.data_loss import Losses

NodeCluster = list[NodeMention]


class Nodes:
    """A document's nodes, counted from 0."""

    def __init__(self, document: Document) -> None:
        bounds, empty = document.sentence_bounds, document.conll.empty_nodes or []
        self.empty = {bounds[node.sentence] + node.after + count: node for count, node in enumerate(empty)}
        self.of_word = [node for node in range(bounds[-1] + len(empty)) if node not in self.empty]
        sentences = [node.sentence for node in empty]
        self.sentence_bounds = [bound + bisect_left(sentences, number) for number, bound in enumerate(bounds)]

    def word(self, node: int | None) -> int | None:
        """The word that a node is, if it is one."""
        return None if node is None or node in self.empty else bisect_left(self.of_word, node)

    def span(self, words: Span) -> Span:
        """A span of words as a span of nodes."""
        return Span(self.of_word[words.first], self.of_word[words.last])

    def words(self, mention: NodeMention) -> Span | None:
        """The mention as a span of words, unless it has several parts or no word."""
        (first, last), *others = mention.parts
        span = Span(bisect_left(self.of_word, first), bisect_right(self.of_word, last) - 1)
        return None if others or span.last < span.first else span


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The same nodes in as few parts as can be."""
    parts: list[Span] = []
    for span in sorted(spans):
        if parts and span.first <= parts[-1].last + 1:
            parts[-1] = Span(parts[-1].first, max(span.last, parts[-1].last))
        else:
            parts.append(span)
    return tuple(parts)


def node_clusters(document: Document) -> list[NodeCluster]:
    """Every entity, with all that is known of its mentions.

    `Document.node_clusters` no longer counts once `clusters` has been changed.
    """
    if document.clusters is None:
        return []
    nodes = Nodes(document)
    if (whole := document.conll.node_clusters) and _word_clusters(whole, nodes, Losses()) == _sorted(document.clusters):
        return whole

    def mention(span: Span) -> NodeMention:
        type, head = (document.labels.annotations or {}).get(span, Annotation())
        return NodeMention((nodes.span(Span(*span)),), None if head is None else nodes.of_word[head], type)

    return [list(map(mention, cluster)) for cluster in document.clusters if cluster]


def with_node_clusters(document: Document, clusters: list[NodeCluster], losses: Losses | None = None) -> Document:
    """The document with these entities: in `clusters` and `annotations` as far as those can hold them."""
    nodes = Nodes(document)
    annotations: dict[Span, Annotation] = {}
    for mention in (mention for cluster in clusters for mention in cluster):
        span, known = nodes.words(mention), Annotation(mention.type, nodes.word(mention.head))
        if span and known != Annotation():
            annotations.setdefault(span, known)
    word_clusters = _word_clusters(clusters, nodes, losses or Losses())
    plain = (
        replace(document, clusters=word_clusters)
        .with_labels(annotations=annotations or None)
        .with_conll(node_clusters=None)
    )
    return plain if same_entities(node_clusters(plain), clusters) else plain.with_conll(node_clusters=clusters)


def same_entities(one: Sequence[NodeCluster], other: Sequence[NodeCluster]) -> bool:
    """Whether both have the same entities, in any order."""
    return set(map(frozenset, one)) == set(map(frozenset, other))


def count_beyond_words(document: Document) -> int:
    """How many of the document's mentions are no span of words."""
    if not document.conll.node_clusters:
        return 0
    nodes = Nodes(document)
    return sum(nodes.words(mention) is None for cluster in node_clusters(document) for mention in cluster)


def on_nodes(document: Document) -> Document:
    """The document for a model, whose candidates are runs of words: each empty node is a word in it.

    A mention in several parts is the part that has its head.
    """
    if not document.conll.empty_nodes and not document.conll.node_clusters:
        return document
    nodes = Nodes(document)
    words, speakers = list(document.words), list(document.speakers or [])
    for place, node in nodes.empty.items():
        words.insert(place, node.form)
        if speakers:
            speakers.insert(place, speakers[place - bool(node.after)])
    view = Document(
        [words[start:stop] for start, stop in pairwise(nodes.sentence_bounds)],
        document.id,
        speakers=speakers or None,
        genre=document.genre,
        mentions=document.mentions and [nodes.span(span) for span in document.mentions],
        language=document.language,
        source=Source(has_sentences=document.source.has_sentences),
        conll=ConllDetails(nodes_of=document),
    )
    if document.clusters is None:
        return view
    clusters = [list(map(_part_with_head, cluster)) for cluster in node_clusters(document)]
    return with_node_clusters(view, clusters).with_conll(node_clusters=None)


def _part_with_head(mention: NodeMention) -> NodeMention:
    part = next(part for part in mention.parts if mention.head is None or mention.head <= part.last)
    return mention._replace(parts=(part,))


def _word_clusters(clusters: Sequence[NodeCluster], nodes: Nodes, losses: Losses) -> list[Cluster]:
    return _sorted(without_repeats((filter(None, map(nodes.words, cluster)) for cluster in clusters), losses))


def _sorted(clusters: Iterable[Cluster]) -> list[Cluster]:
    return sorted(map(sorted, clusters))

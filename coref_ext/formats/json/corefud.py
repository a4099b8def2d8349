"""What a JSON line holds of CorefUD: mentions' heads and types, and under `corefud`, what spans of words cannot say."""

from typing import Any

from coref_ext.common import limits
from coref_ext.document import Annotation, Document, EmptyNode, NodeMention, Span
from coref_ext.formats.checks import check_count
from coref_ext.formats.conllu.nodes import joined, node_clusters
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.model import JsonLine, MentionOfNodes
from coref_ext.formats.json.types import refuse
from coref_ext.formats.json.values import as_span, as_spans


def corefud_to_json(document: Document) -> dict[str, Any]:
    """Heads and types name their spans, so that they stay right if someone edits `clusters`."""
    annotations = sorted((document.labels.annotations or {}).items())
    whole = node_clusters(document) if document.conll.node_clusters else None
    nested = {
        "sentence_ids": document.conll.sentence_ids,
        "empty_nodes": [node._asdict() for node in document.conll.empty_nodes or []],
        "node_clusters": whole is document.conll.node_clusters
        and [list(map(_mention_to_json, one)) for one in whole or []],
    }
    keys = {
        "mention_heads": [[*span, one.head] for span, one in annotations if one.head is not None],
        "mention_types": [[*span, one.type] for span, one in annotations if one.type is not None],
        "corefud": {key: value for key, value in nested.items() if value},
    }
    return {key: value for key, value in keys.items() if value}


def _mention_to_json(mention: NodeMention) -> dict[str, Any]:
    return mention._asdict() | {"parts": [list(part) for part in mention.parts]}


def with_corefud(document: Document, line: JsonLine, losses: Losses) -> Document:
    """The document with what `corefud_to_json` wrote on the line."""
    if annotations := _annotations(line, len(document.words)):
        document = document.with_labels(annotations=(document.labels.annotations or {}) | annotations)
    if (given := line.corefud) is None:
        return document
    if (ids := given.sentence_ids) is not None and len(ids) != len(document.sentences):
        refuse("corefud.sentence_ids", f"a list of {len(document.sentences)}, one for each sentence", ids)
    empty_nodes = [EmptyNode(one.sentence, one.after, one.form, one.deps) for one in given.empty_nodes]
    nodes = len(document.words) + len(empty_nodes)
    check_count(nodes, limits.MAX_DOCUMENT_WORDS, "words and empty nodes")
    _check_places(empty_nodes, document)
    clusters = [
        [_mention(one, f"corefud.node_clusters[{number}][{place}]", nodes) for place, one in enumerate(cluster)]
        for number, cluster in enumerate(given.node_clusters)
        if cluster
    ]
    document = document.with_conll(sentence_ids=ids, empty_nodes=empty_nodes or None, node_clusters=clusters or None)
    is_stale = bool(given.node_clusters) and node_clusters(document) is not clusters
    losses.add("documents whose 'corefud.node_clusters' disagree with 'clusters', and are left out", is_stale)
    return document


def _annotations(line: JsonLine, words: int) -> dict[Span, Annotation]:
    annotations: dict[Span, Annotation] = {}
    for place, (first, last, head) in enumerate(line.mention_heads):
        span = as_span((first, last), f"mention_heads[{place}]", words)
        _check_head(head, (span,), f"mention_heads[{place}]")
        annotations[span] = Annotation(head=head)
    for place, (first, last, type) in enumerate(line.mention_types):
        span = as_span((first, last), f"mention_types[{place}]", words)
        annotations[span] = annotations.get(span, Annotation())._replace(type=type)
    return annotations


def _check_head(head: int | None, parts: tuple[Span, ...], key: str) -> None:
    if head is not None and not any(first <= head <= last for first, last in parts):
        refuse(key, "a mention whose head is one of its own words", head)


def _check_places(nodes: list[EmptyNode], document: Document) -> None:
    sentences = document.sentences if document.source.has_sentences else []
    for place, node in enumerate(nodes):
        key = f"corefud.empty_nodes[{place}]"
        if not (0 <= node.sentence < len(sentences) and 0 <= node.after <= len(sentences[node.sentence])):
            refuse(key, "in one of the 'sentences', after so many of its words", node._asdict())
        if place and node[:2] < nodes[place - 1][:2]:
            refuse(key, "in the order of the text", node._asdict())


def _mention(given: MentionOfNodes, key: str, nodes: int) -> NodeMention:
    if not (parts := joined(as_spans(given.parts, f"{key}.parts", nodes))):
        refuse(key, "a mention of one part or more", dict(given))
    _check_head(given.head, parts, key)
    return NodeMention(parts, given.head, None if given.type is None else str(given.type))

"""What a JSON line holds of CorefUD: mentions' heads and types, and under `corefud`, what spans of words cannot say."""

from typing import Any

from coref_ext.common import limits
from coref_ext.document import Annotation, Document, EmptyNode, NodeMention, Span
from coref_ext.formats.checks import check_count
from coref_ext.formats.conllu.nodes import joined, node_clusters
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json import values
from coref_ext.formats.json.types import refuse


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


def with_corefud(document: Document, given: dict[str, Any], gold: bool, losses: Losses) -> Document:
    """The document with what `corefud_to_json` wrote in `given`. Without `gold`, nothing of its mentions."""
    if gold and (annotations := _annotations(given, len(document.words))):
        document = document.with_labels(annotations=(document.labels.annotations or {}) | annotations)
    if not isinstance(nested := given.get("corefud"), dict):
        return document
    if (ids := nested.get("sentence_ids")) is not None:
        if len(values.as_words(ids, "corefud.sentence_ids")) != len(document.sentences):
            refuse("corefud.sentence_ids", f"a list of {len(document.sentences)}, one for each sentence", ids)
        document = document.with_conll(sentence_ids=list(ids))
    document = document.with_conll(empty_nodes=_empty_nodes(nested.get("empty_nodes") or [], document) or None)
    if gold and nested.get("node_clusters"):
        count = len(document.words) + len(document.conll.empty_nodes or [])
        document = document.with_conll(node_clusters=_node_clusters(nested["node_clusters"], count))
        is_stale = node_clusters(document) is not document.conll.node_clusters
        losses.add("documents whose 'corefud.node_clusters' disagree with 'clusters', and are left out", is_stale)
    return document


def _annotations(given: dict[str, Any], words: int) -> dict[Span, Annotation]:
    annotations: dict[Span, Annotation] = {}
    for name in "head", "type":
        for place, entry in enumerate(values.as_list(given.get(f"mention_{name}s", []), f"mention_{name}s", "lists")):
            key = f"mention_{name}s[{place}]"
            if not isinstance(entry, list | tuple) or len(entry) != 3:
                refuse(key, f"[first, last, {name}]", entry)
            span = values.as_span(entry[:2], key, words)
            value: Any = _head(entry[2], (span,), key) if name == "head" else values.as_string(entry[2], key)
            annotations[span] = annotations.get(span, Annotation())._replace(**{name: value})
    return annotations


def _head(value: Any, parts: tuple[Span, ...], key: str) -> int:
    if type(value) not in (int, float) or not any(first <= value <= last for first, last in parts) or value % 1:
        refuse(key, "a mention whose head is one of its own words", value)
    return int(value)


def _empty_nodes(value: object, document: Document) -> list[EmptyNode]:
    entries = values.as_list(value, "corefud.empty_nodes", "objects with 'sentence' and 'after'")
    check_count(len(document.words) + len(entries), limits.MAX_DOCUMENT_WORDS, "words and empty nodes")
    nodes: list[EmptyNode] = []
    for place, entry in enumerate(entries):
        key = f"corefud.empty_nodes[{place}]"
        node = values.as_object(entry, key, "sentence", "after")
        sentence, after = node["sentence"], node["after"]
        is_there = type(sentence) is type(after) is int and 0 <= sentence < len(document.sentences)
        if not (is_there and document.source.has_sentences and 0 <= after <= len(document.sentences[sentence])):
            refuse(key, "in one of the 'sentences', after so many of its words", entry)
        if nodes and (sentence, after) < nodes[-1][:2]:
            refuse(key, "in the order of the text", entry)
        form, deps = (values.as_string(node.get(name, "_"), f"{key}.{name}") for name in ("form", "deps"))
        nodes.append(EmptyNode(sentence, after, form, deps))
    return nodes


def _node_clusters(value: object, nodes: int) -> list[list[NodeMention]]:
    def mention(entry: object, key: str) -> NodeMention:
        given = values.as_object(entry, key, "parts")
        if not (parts := joined(values.as_spans(given["parts"], f"{key}.parts", nodes))):
            refuse(key, "a mention of one part or more", entry)
        head = None if given.get("head") is None else _head(given["head"], parts, key)
        return NodeMention(parts, head, values.as_name(given.get("type"), f"{key}.type"))

    key = "corefud.node_clusters"
    clusters = (
        values.as_list(one, f"{key}[{n}]", "mentions") for n, one in enumerate(values.as_list(value, key, "lists"))
    )
    return [
        [mention(entry, f"{key}[{number}][{place}]") for place, entry in enumerate(cluster)]
        for number, cluster in enumerate(clusters)
        if cluster
    ]

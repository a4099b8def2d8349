"""Exact, partial and head match, and the alignment of zeros, as the CRAC shared tasks' CorefUD scorer has them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from coref_ext.document import Document, NodeMention
from coref_ext.evaluation.assignment import best_pairs
from coref_ext.evaluation.metrics import Score, Tally
from coref_ext.formats.conllu.nodes import Nodes, count_beyond_words, node_clusters, with_node_clusters
from coref_ext.formats.conllu.syntax import NodeParents, dependencies, has_heads, with_syntax_heads

Match = Literal["exact", "partial", "head"]
# A node that key and response can both name, though their empty nodes differ: (the word, 0, 0) or, for an empty node,
# (the word before it, 1, its number there). One that opens a sentence is (the word after it, -1, its number).
Place = tuple[int, int, int]


class Matching(NamedTuple):
    """When a response's mention counts as the key's: the CorefUD scorer's options."""

    match: Match = "head"
    zeros: Literal["dependent", "linear"] = "dependent"
    singletons: bool = True
    syntax_heads: bool = False  # for a document that gives no heads


class MatchedTally(Tally):
    """A tally whose BLANC follows the CorefUD scorer."""

    def _blanc_kinds(self, rows: list[list[float]]) -> list[Score]:
        """Those that either side has, with the links in common counted on the key's side."""
        return [Score.of(found, proposed, found, wanted) for _, proposed, found, wanted in rows if proposed or wanted]


@dataclass(frozen=True)
class _Mention:
    """Two are equal if they have the same nodes and, under head match, the same head."""

    nodes: frozenset[Place]
    compared_head: Place | None
    head: Place = field(compare=False)
    # For a zero, whose head is an empty node: (sentence, parent, relation) for each of that node's dependencies.
    deps: frozenset[tuple[int, str, str]] = field(compare=False)


def matched_tally(key: Document, response: Document, matching: Matching) -> MatchedTally:
    """Count one document, whose words both sides share."""
    if matching.syntax_heads:
        key, response = with_syntax_heads(key), with_syntax_heads(response)
    keys, responses = _entities(key, matching), _entities(_with_heads_of(key, response), matching)
    partner = _partners(
        {one for entity in keys for one in entity}, {one for entity in responses for one in entity}, matching
    )

    def overlaps(own: list[list[_Mention]], other: list[list[_Mention]], last_only: bool) -> Counter[tuple[int, int]]:
        owners = defaultdict(list)
        for number, entity in enumerate(other):
            for mention in entity:
                owners[mention].append(number)
        return Counter(
            (number, owner)
            for number, entity in enumerate(own)
            for mention in entity
            for owner in owners[partner.get(mention, mention)][-1 if last_only else 0 :]
        )

    # A mention of several entities counts in each. But for CEAF, the other side finds it in the last.
    return MatchedTally.of_overlaps(
        Counter(dict(enumerate(map(len, keys)))),
        Counter(dict(enumerate(map(len, responses)))),
        overlaps(keys, responses, last_only=True),
        overlaps(responses, keys, last_only=True),
        overlaps(keys, responses, last_only=False),
    )


def score_warning(keys: Sequence[Document], matching: Matching | None) -> str | None:
    """Why a score against these documents may not be the one that the user means."""
    if matching is None:
        count = sum(map(count_beyond_words, keys))
        return f"mentions on empty nodes or in parts, which only --match scores: {count:,}" if count else None
    if matching.match == "exact" or any(has_heads(node_clusters(key)) for key in keys):
        return None
    if any(has_heads(node_clusters(with_syntax_heads(key))) for key in keys):
        cause = "no heads are given, so each mention's first word stands in: --syntax-heads takes them from the syntax"
        return None if matching.syntax_heads else cause
    return "neither heads nor syntax are given, so each mention's first word stands in for its head"


def _with_heads_of(key: Document, response: Document) -> Document:
    """A response with no heads, in a format that needs none, takes those of the key's mentions or of its syntax."""
    has_other_nodes = response.conll.empty_nodes not in (None, key.conll.empty_nodes)
    if response.conll.treebank or has_other_nodes or has_heads(node_clusters(response)):
        return response
    on_key = (
        replace(key, clusters=response.clusters)
        .with_labels(annotations=None)
        .with_conll(node_clusters=response.conll.node_clusters)
    )
    known = {mention.parts: mention.head for cluster in node_clusters(key) for mention in cluster}
    clusters = NodeParents(key).with_heads(node_clusters(on_key))
    return with_node_clusters(
        on_key, [[one._replace(head=known.get(one.parts, one.head)) for one in cluster] for cluster in clusters]
    )


def _entities(document: Document, matching: Matching) -> list[list[_Mention]]:
    """In the order of their first mentions, the longer first. A mention without a head has its first node for one."""
    nodes, bounds = Nodes(document), document.sentence_bounds
    places: list[Place] = [(word, 0, 0) for word in range(bounds[-1])]
    for node, (sentence, after, _, _) in nodes.empty.items():
        word, side = (bounds[sentence] + after - 1, 1) if after else (bounds[sentence], -1)
        earlier = places[node - 1][2] if node and places[node - 1][:2] == (word, side) else 0
        places.insert(node, (word, side, earlier + 1))

    def mention(given: NodeMention) -> _Mention:
        head = given.parts[0].first if given.head is None else given.head
        empty = nodes.empty.get(head)
        return _Mention(
            frozenset(places[node] for node in given.nodes),
            places[head] if matching.match == "head" else None,
            places[head],
            frozenset((empty.sentence, *one) for one in dependencies(empty.deps)) if empty else frozenset(),
        )

    def order(mention: _Mention) -> tuple[Place, int, Place]:
        return min(mention.nodes), -len(mention.nodes), max(mention.nodes)

    entities = [list(dict.fromkeys(sorted(map(mention, cluster), key=order))) for cluster in node_clusters(document)]
    kept = [entity for entity in entities if len(entity) > 1 or matching.singletons]
    return sorted(kept, key=lambda entity: order(entity[0]))


def _partners(keys: set[_Mention], responses: set[_Mention], matching: Matching) -> dict[_Mention, _Mention]:
    """For each mention of either side that is matched with an unequal one, that one."""
    zeros: list[tuple[_Mention, _Mention]] = []
    if matching.zeros == "dependent":
        wanted, found = ([one for one in side if one.head[1]] for side in (keys, responses))
        zeros = list(_best_pairs(wanted, found, _parents, _parents, _zero_similarity))
        keys, responses = keys - {key for key, _ in zeros}, responses - {response for _, response in zeros}
    pairs: list[tuple[_Mention, _Mention]] = []
    if matching.match != "exact":
        # Under partial match, the response must hold the key's head and lie within the key.
        by_head = matching.match == "head"
        pairs += _best_pairs(
            keys - responses,
            responses - keys,
            lambda key: [key.head],
            lambda response: [response.head] if by_head else response.nodes,
            lambda key, response: (
                (by_head or response.nodes <= key.nodes) * len(key.nodes & response.nodes) / len(key.nodes)
            ),
        )
    unequal = [(key, response) for key, response in pairs + zeros if key != response]
    return dict(unequal) | {response: key for key, response in unequal}


def _parents(zero: _Mention) -> set[tuple[int, str]]:
    return {(sentence, parent) for sentence, parent, _ in zero.deps}


def _zero_similarity(key: _Mention, response: _Mention) -> float:
    """The F1 of their dependencies counts ten times that of their parents alone."""

    def f1(wanted: Set[Hashable], proposed: Set[Hashable]) -> float:
        common = len(wanted & proposed)
        return Score.of(common, len(proposed), common, len(wanted)).f1

    return 10 * f1(key.deps, response.deps) + f1(_parents(key), _parents(response))


def _best_pairs(
    keys: Iterable[_Mention],
    responses: Iterable[_Mention],
    key_features: Callable[[_Mention], Iterable[Hashable]],
    response_features: Callable[[_Mention], Iterable[Hashable]],
    similarity: Callable[[_Mention, _Mention], float],
) -> Iterator[tuple[_Mention, _Mention]]:
    """The one-to-one pairs of the greatest total similarity, which is 0 between mentions that share no feature."""
    rows, columns = (
        sorted(side, key=lambda one: (min(one.nodes), max(one.nodes), len(one.nodes), one.head))
        for side in (keys, responses)
    )
    by_feature = defaultdict(list)
    for column, response in enumerate(columns):
        for feature in response_features(response):
            by_feature[feature].append(column)
    edges = {
        (row, column): value
        for row, key in enumerate(rows)
        for feature in key_features(key)
        for column in by_feature[feature]
        if (value := similarity(key, columns[column]))
    }
    return ((rows[row], columns[column]) for row, column in best_pairs(edges, len(rows), len(columns)))

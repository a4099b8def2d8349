"""Which document of a response answers which document of the key."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice, zip_longest

from coref_ext.document import Cluster, Document, Span
from coref_ext.errors import DataWarning, InputError
from coref_ext.evaluation.matching import Matching, matched_tally
from coref_ext.evaluation.metrics import Tally
from coref_ext.formats.ids import ids_after_file


@dataclass(frozen=True)
class Pair:
    """A document of the key, with both sides' clusters over its words."""

    name: str
    document: Document
    key: list[Cluster]
    response: list[Cluster]
    # The response as a whole, where it has the key's words.
    answer: Document | None = field(default=None, compare=False, repr=False)
    matching: Matching | None = None  # None: `key` and `response` are compared span by span

    def without_singletons(self) -> Pair:
        """The same pair, with entities of one mention left out on both sides."""
        return replace(
            self,
            key=without_singletons(self.key),
            response=without_singletons(self.response),
            matching=self.matching and self.matching._replace(singletons=False),
        )

    def tally(self) -> Tally:
        """The counts behind this document's scores."""
        if self.matching is None or self.answer is None:
            return Tally.of(self.key, self.response)
        return matched_tally(self.document, self.answer, self.matching)


def without_singletons(clusters: Sequence[Cluster]) -> list[Cluster]:
    """The clusters of two or more mentions."""
    return [cluster for cluster in clusters if len(cluster) > 1]


def clusters_of(document: Document) -> list[Cluster]:
    """The clusters, or for a GAP row the one that its answers make."""
    if document.clusters is None and (choice := document.labels.pronoun_choice):
        return [sorted({choice.pronoun, *compress(choice.names, choice.refers)})]
    return document.clusters or []


def document_name(document: Document, index: int) -> str:
    """The id, or else the place in its file counted from 1."""
    return f"#{index + 1}" if document.id is None else document.id


def pair_documents(
    keys: Iterable[Document],
    responses: Iterable[Document],
    key_source: str = "the key",
    response_source: str = "the response",
) -> list[Pair]:
    """Match documents by id or, with none, by words and then in order. The sources say where each side was read."""
    keys, responses = list(keys), list(responses)
    _check_side(keys, key_source)
    _check_side(responses, response_source)
    partners = _partners(keys, responses, key_source, response_source)
    pairs, differences = [], []
    for index, key in enumerate(keys):
        name, response = document_name(key, index), responses[partners[index]]
        clusters = clusters_of(response)
        if key.words != response.words:
            # GAP gives characters, not tokens, so a response may cut the same text in its own way.
            if key.labels.pronoun_choice and _characters(key) == _characters(response):
                clusters = _onto_words_of(key, response)
            else:
                differences.append(_first_difference(name, key, response, response_source))
        pairs.append(Pair(name, key, clusters_of(key), clusters, None if key.labels.pronoun_choice else response))
    if differences:
        count = f"{len(differences)} of {len(keys)} documents"
        message = f"{response_source}: words differ from the key's in {count}, first in {differences[0]}"
        warnings.warn(message, DataWarning, stacklevel=2)
    return pairs


def _check_side(documents: list[Document], source: str) -> None:
    if not documents:
        raise InputError("holds no documents", source)
    for name, count in Counter(document.id for document in documents).items():
        if name is not None and count > 1:
            raise InputError(f"document {name} is there {count} times", source)
    unlabelled = [
        index for index, each in enumerate(documents) if each.clusters is None and not each.labels.pronoun_choice
    ]
    if unlabelled:
        raise InputError(f"no clusters are given for {_listed(documents, unlabelled)}", source)


def _partners(keys: list[Document], responses: list[Document], key_source: str, source: str) -> dict[int, int]:
    """For the index of each key document, the index of its response."""
    by_id = {response.id: index for index, response in enumerate(responses) if response.id is not None}
    partners = {index: by_id[key.id] for index, key in enumerate(keys) if key.id in by_id}
    nameless_keys, nameless_responses = _nameless(keys, key_source), _nameless(responses, source)
    by_words: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
    for index in _unmatched(responses, partners.values()):
        by_words[tuple(responses[index].words)].append(index)
    for index in _unmatched(keys, partners):
        if (same := by_words[tuple(keys[index].words)]) and (nameless_keys[index] or nameless_responses[same[0]]):
            partners[index] = same.popleft()
    other_keys, other_responses = _unmatched(keys, partners), _unmatched(responses, partners.values())
    for key, response in zip(other_keys, other_responses, strict=False):
        if nameless_keys[key] or nameless_responses[response]:
            partners[key] = response

    faults = []
    if missing := _unmatched(keys, partners):
        faults.append(f"lacks {_listed(keys, missing)} of {key_source}")
    if extra := _unmatched(responses, partners.values()):
        faults.append(f"has {_listed(responses, extra)}, not found in {key_source}")
    if faults:
        raise InputError("; ".join(faults), source)
    return partners


def _unmatched(documents: list[Document], matched: Iterable[int]) -> list[int]:
    return sorted(set(range(len(documents))) - set(matched))


def _nameless(documents: list[Document], source: str) -> list[bool]:
    """Whether each has no id, or only the one that a reader makes from the file's name."""
    made_up = set(islice(ids_after_file(source), len(documents)))
    return [document.id is None or document.id in made_up for document in documents]


def _listed(documents: list[Document], indices: list[int], most: int = 3) -> str:
    names = ", ".join(document_name(documents[index], index) for index in indices[:most])
    rest = f" and {len(indices) - most} more" if len(indices) > most else ""
    return f"document{'s' * (len(indices) > 1)} {names}{rest}"


def _first_difference(name: str, key: Document, response: Document, source: str) -> str:
    """Describe where the words part. It is an error if their number differs too."""
    words = enumerate(zip_longest(key.words, response.words))
    position, (wanted, given) = next((position, both) for position, both in words if both[0] != both[1])
    given, wanted = ("the end" if word is None else repr(word) for word in (given, wanted))
    place = f"token {position} is {given} where the key has {wanted}"
    if len(key.words) != len(response.words):
        counts = f"{len(response.words)} tokens, but {len(key.words)} in the key"
        raise InputError(f"document {name} has {counts}; {place}", source)
    return f"{name}: {place}"


def _characters(document: Document) -> str:
    return "".join("".join(document.words).split())


def _onto_words_of(key: Document, response: Document) -> list[Cluster]:
    """The response's clusters over the key's words, where both have the same characters but for whitespace."""
    key_words, response_words = (
        [index for index, word in enumerate(side.words) for character in word if not character.isspace()]
        for side in (key, response)
    )
    pairs = list(zip(response_words, key_words, strict=True))
    first, last = dict(reversed(pairs)), dict(pairs)
    return [
        [Span(first[span.first], last[span.last]) for span in cluster if span.first in first and span.last in last]
        for cluster in clusters_of(response)
    ]

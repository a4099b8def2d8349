"""The base class of the variations, and the change of words that carries every label along."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random
from typing import TypeVar

from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Annotation, Block, Document, Labels, Source, Span

Label = TypeVar("Label")


class Variation(Registrable):
    """Data augmentation: a change to a training window. One that the loader varies gets it with this `probability`."""

    def __init__(self, probability: float = 1.0) -> None:
        if not 0 <= probability <= 1:
            raise ConfigurationError(f"a variation's probability must be from 0 to 1, not {probability}")
        self.probability = probability

    def learn(self, documents: Sequence[Document]) -> None:
        """Called once with the fully labelled training documents."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """What to train on in place of `passage`."""
        raise NotImplementedError


def respelt(passage: Passage, changes: Mapping[int, list[str]], run_on: Collection[int] = ()) -> Passage:
    """The passage with any number of new words for some of the old. A sentence that starts at `run_on` joins the last.

    A span that is left with no word goes. Of spans that become one, the widest keeps its labels.
    """
    old = passage.document
    parts = [changes.get(place, [word]) for place, word in enumerate(old.words)]
    words, starts = [word for part in parts for word in part], [0, *accumulate(map(len, parts))]

    def moved(span: Span) -> Span:
        return Span(starts[span.first], starts[span.last + 1] - 1)

    def carried(labels: Mapping[Span, Label]) -> dict[Span, Label]:
        widest_last = sorted(labels, key=lambda span: span.last - span.first)
        return {new: labels[span] for span in widest_last if (new := moved(span)).first <= new.last}

    def with_head(one: Annotation) -> Annotation:
        return one._replace(head=starts[one.head + 1] - 1 if one.head is not None and parts[one.head] else None)

    clusters = None
    if old.clusters is not None:
        clusters = [list[Span]() for _ in old.clusters]
        for span, number in sorted(carried({span: n for n, one in enumerate(old.clusters) for span in one}).items()):
            clusters[number].append(span)
    bounds = sorted({starts[bound] for bound in old.sentence_bounds if bound not in run_on} | {0, len(words)})
    edges = {starts[start]: kind for start, _, kind in old.source.blocks or [] if starts[start] in bounds[:-1]}
    blocks = [Block(start, stop, edges[start]) for start, stop in pairwise([*edges, len(words)])]
    annotations, soft_labels = old.labels.annotations, old.labels.soft_labels
    document = Document(
        [words[start:stop] for start, stop in pairwise(bounds)],
        old.id,
        clusters and list(filter(None, clusters)),
        old.speakers and [speaker for speaker, part in zip(old.speakers, parts, strict=True) for _ in part],
        old.genre,
        source=Source(blocks=old.source.blocks and blocks, format=old.source.format),
        labels=Labels(
            annotations=annotations and {span: with_head(one) for span, one in carried(annotations).items()},
            soft_labels=soft_labels and carried(soft_labels),
        ),
    )
    pairs = passage.known_pairs and [
        pair._replace(pronoun=moved(pair.pronoun), other=other)
        for pair in passage.known_pairs
        if (other := moved(pair.other)).first <= other.last
    ]
    return replace(passage, document=document, cut_from=None, known_pairs=pairs)

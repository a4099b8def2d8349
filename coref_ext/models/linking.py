"""Documents on their way from mentions to links, and the batches in which they are scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from more_itertools import constrained_batches
from scipy.special import softmax

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import Links
from coref_ext.entities.grouping import Linked
from coref_ext.models.blocks import BlockLinker
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.mentions import Mentions, PackedMentions, pack_mentions
from coref_ext.objectives.losses import gold_entities
from coref_ext.objectives.objective import LabelledGraph, Scores

LINKED_TOGETHER = 8192  # spans


class Linking:
    """The next block of each of several documents: `mentions` to score, and a place for the links that follow."""

    def __init__(self, turns: Sequence[tuple[Passage, BlockLinker, Mentions]]) -> None:
        self._turns = turns
        self.mentions: PackedMentions = pack_mentions([mentions for _, _, mentions in turns])

    @property
    def is_labelled(self) -> bool:
        return any(passage.document.clusters is not None or passage.known_pairs for passage, _, _ in self._turns)

    @property
    def is_last(self) -> bool:
        """Whether no later block needs these links to know what to recall."""
        return all(linker.blocks_left == 1 for _, linker, _ in self._turns)

    def labelled(self, graph: AntecedentGraph) -> LabelledGraph:
        entities, counted = [], []
        for passage, linker, mentions in self._turns:
            clusters = passage.document.clusters
            entities.append(gold_entities(mentions.spans, clusters or []))
            counted.append((np.arange(len(mentions)) >= linker.recalled) & (clusters is not None))
        passages = [passage for passage, _, _ in self._turns]
        return LabelledGraph(graph, passages, np.concatenate(entities), np.concatenate(counted))

    def accept(self, links: Links) -> None:
        """Hand each document its share of the batch's links."""
        bounds = pairwise(self.mentions.offsets.tolist())
        for (_, linker, _), (start, stop) in zip(self._turns, bounds, strict=True):
            heads, antecedents, probabilities = (part[start:stop] for part in links)
            # Alone, a short document would have no more places for candidates than it has spans.
            used = slice(None if len(self._turns) == 1 else stop - start)
            linker.accept(
                Links(
                    np.where(heads == ROOT, ROOT, heads - start), antecedents[:, used] - start, probabilities[:, used]
                )
            )


@dataclass(frozen=True)
class ScoredBatch:
    """A batch after scoring. A long document's earlier blocks are already decoded; the rest are `undecoded`."""

    passages: Sequence[Passage]
    linkers: list[BlockLinker | None]  # None for a document without mentions
    undecoded: list[tuple[Linking, AntecedentGraph]]
    labelled: Scores

    def linked(self, singleton_threshold: float | None) -> Iterator[Linked]:
        """Each document's spans and links, on the host, once all are decoded."""
        found = [linker.mentions for linker in self.linkers if linker]
        scores = torch.cat([one.scores for one in found]).sigmoid().numpy(force=True) if found else np.zeros(0)
        threshold, start = np.inf if singleton_threshold is None else singleton_threshold, 0
        for passage, linker in zip(self.passages, self.linkers, strict=True):
            spans, links = (linker.mentions.spans, linker.links()) if linker else (np.zeros((0, 2), int), Links.none())
            is_mention, start = scores[start : start + len(spans)], start + len(spans)
            typed, heads = (linker.mentions.typed, linker.mentions.heads) if linker else (None, None)
            yield Linked(passage.document, spans, is_mention, is_mention > threshold, links, typed, heads)

    def suspects(self) -> list[str]:
        """The ids of the documents that have a score which is no number or, failing that, of all."""
        broken = [
            passage
            for graph, passages, _, _ in self.labelled.graphs
            for passage, scores in zip(passages, np.split(graph.arrays[1], graph.mentions.offsets[1:-1]), strict=True)
            if not (scores < np.inf).all()
        ]
        return list(dict.fromkeys(passage.document.id or "(no id)" for passage in broken or self.passages))


def linkings(passages: Sequence[Passage], linkers: Sequence[BlockLinker | None], together: bool) -> Iterator[Linking]:
    """Each document's first block, then each one's second, and so on. One that is not `is_last` must be accepted."""
    waiting = [(passage, one) for passage, one in zip(passages, linkers, strict=True) if one]
    while waiting:
        turns = [(passage, linker, linker.next_block()) for passage, linker in waiting]
        waiting = [(passage, linker) for passage, linker in waiting if linker.blocks_left > 1]
        most = None if together else 1
        yield from map(Linking, constrained_batches(turns, LINKED_TOGETHER, most, lambda turn: len(turn[2]), False))


def link_probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """P(y) of Lee eq. 2 for (M, K) scores, without the dummy's column."""
    return softmax(np.pad(scores, ((0, 0), (1, 0))) / np.float32(temperature), axis=1)[:, 1:]

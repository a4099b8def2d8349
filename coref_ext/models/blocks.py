"""Long documents: encoded a block at a time, and linked a block at a time with earlier entities carried forward."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import Links
from coref_ext.decoding.memory import EntityMemory, recall_keys
from coref_ext.document import Document, Span
from coref_ext.errors import InputError
from coref_ext.modules.mentions import Mentions
from coref_ext.segments import segment

# Given mentions can be far denser than the ones that we keep.
MOST_SPANS = 4096  # linked at once
MOST_COVERED = 30 * MOST_SPANS


@dataclass
class Blocks(FromParams):
    block_words: int = 4096
    recent_spans: int = 256
    recent_entities: int = 128
    max_document_words: int = 250_000

    def __post_init__(self) -> None:
        if self.block_words < 1 or self.recent_spans < 0 or self.recent_entities < 0:
            raise ConfigurationError("block_words must be at least 1, and recent_spans and recent_entities at least 0")

    def check(self, document: Document) -> None:
        if (length := document.sentence_bounds[-1]) > self.max_document_words:
            raise InputError(
                f"the document has {length:,} words, and the limit is {self.max_document_words:,}. To raise it, pass "
                f"""--overrides '{{"model.blocks.max_document_words": {length}}}'""",
                source=document.id,
            )
        covered: Counter[int] = Counter()
        for first, last in document.mentions or []:
            covered[first // MOST_SPANS] += last - first + 1
            if last - first >= MOST_SPANS or covered[first // MOST_SPANS] > MOST_COVERED:
                raise InputError(
                    f"the given mentions near word {first:,} are past the limit: each may have {MOST_SPANS:,} words, "
                    f"and those that start within {MOST_SPANS:,} words may have {MOST_COVERED:,} in all",
                    source=document.id,
                )

    def split(self, passage: Passage) -> list[tuple[int, Passage]]:
        """(first word, passage) for each block. A document without words has none."""
        document = passage.document
        length = document.sentence_bounds[-1]
        runs = segment(document.sentence_bounds, range(length + 1), self.block_words)
        if len(runs) == 1:
            return [(0, passage)]
        if document.mentions is None:
            return [(start, passage.excerpt(start, stop)) for start, stop in runs]
        # A given mention belongs to the block where it starts, which grows to hold it.
        blocks = []
        for start, stop in runs:
            own = [Span(first - start, last - start) for first, last in document.mentions if start <= first < stop]
            block = passage.excerpt(start, max([stop, *(start + span.last + 1 for span in own)]))
            blocks.append((start, replace(block, document=replace(block.document, mentions=own))))
        return blocks

    def link(self, mentions: Mentions, sizes: list[int], link: Callable[[Mentions, int], Links]) -> Links:
        """Links for all `mentions`, `sizes` of them a block. `link` gets recalled spans first, and their number."""
        sizes = [min(MOST_SPANS, size - done) for size in sizes for done in range(0, size, MOST_SPANS)]
        if len(sizes) == 1:
            return link(mentions, 0)
        memory = EntityMemory(self.recent_spans, self.recent_entities)
        keys = [recall_keys(words) for words in mentions.words]
        parts, start = [], 0
        for size in sizes:
            own_keys = keys[start : start + size]
            recalled = memory.recall(own_keys)
            chosen = np.concatenate([recalled, np.arange(start, start + size)])
            heads, antecedents, probabilities = (
                part[len(recalled) :] for part in link(mentions.select(chosen), len(recalled))
            )
            parts.append(Links(np.where(heads == ROOT, ROOT, chosen[heads]), chosen[antecedents], probabilities))
            memory.remember(own_keys, parts[-1].heads)
            start += size

        # A small block has fewer candidates than the others.
        columns = max(part.antecedents.shape[1] for part in parts)

        def widened(table: np.ndarray) -> np.ndarray:
            return np.pad(table, ((0, 0), (0, columns - table.shape[1])))

        return Links(
            np.concatenate([part.heads for part in parts]),
            np.concatenate([widened(part.antecedents) for part in parts]),
            np.concatenate([widened(part.probabilities) for part in parts]),
        )

"""A document as windows of word pieces, and windows as batches."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from math import log
from typing import Any, NamedTuple

import numpy as np
from allennlp.common.checks import ConfigurationError

from coref_ext.common.segments import pack, segment
from coref_ext.dataset_readers.spelling import break_marks, encoder_words
from coref_ext.document import Document

MAX_WORD_PIECES = 16
LENGTH_STEP = 16
LEAST_SHARE = 0.8  # of a batch's longest window: padding costs as much as text
# On a GPU, a batch's length is a multiple of this, and its pieces are one of these shares of the budget.
GPU_LENGTH_STEP = 64
GPU_SHARES = (1 / 16, 1 / 4, 1 / 2, 3 / 4, 1)
GPU_LEAST_SHARE = 0.6  # one more call costs a GPU more than some padding does
MOST_KNOWN_WORDS = 50_000  # whose pieces are remembered
# Words that running text writes with no space before them, which is how byte-level encoders have seen them.
ATTACHED = re.compile(r"[.,;:!?%)\]}”]+|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)


class Window(NamedTuple):
    """A run of words that the encoder reads at once."""

    start: int  # its first word
    sizes: list[int]  # the pieces in each word
    pieces: list[int]  # with the encoder's special tokens


class WindowCutter:
    """Cuts documents into windows of at most `max_pieces`, at sentence ends. Every word gets at least one piece."""

    def __init__(self, tokenizer: Any, max_pieces: int, space_first_word: bool = True) -> None:
        self._space_first_word = space_first_word
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        sample = self._tokenizer.encode("a")
        inner = [place for place, special in enumerate(sample.special_tokens_mask) if not special]
        self.prefix, self._suffix = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        self._padding = tokenizer.pad_token_id or 0
        self._unknown = self._padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        # SentencePiece takes any string to begin a word, so it spells "." as running text spells " ."
        self._marks_starts = sample.tokens[inner[0]].startswith("▁")
        self._known: dict[str, list[int]] = {}
        self._max_pieces = max_pieces
        self._room = max_pieces - len(self.prefix) - len(self._suffix)
        if self._room < MAX_WORD_PIECES:
            raise ConfigurationError(f"window_pieces must be at least {max_pieces - self._room + MAX_WORD_PIECES}")

    def __call__(self, document: Document) -> list[Window]:
        """The document's windows, in order."""
        spelt, marks = encoder_words(document, self._rarity), break_marks(document)
        pieces_of = self._pieces([*spelt, *marks.values()])
        words = list(map(pieces_of.__getitem__, spelt))
        for last, mark in marks.items():  # pooled with the word before it
            words[last] = (words[last] + pieces_of[mark])[-MAX_WORD_PIECES:]
        windows, ends = [], list(accumulate(map(len, words), initial=0))
        for start, stop in segment(document.sentence_bounds, ends, self._room):
            first = self._opening(spelt[start], pieces_of) + (pieces_of[marks[start]] if start in marks else [])
            fits = len(first) <= min(MAX_WORD_PIECES, self._room - (ends[stop] - ends[start + 1]))
            own = [first if fits else words[start], *words[start + 1 : stop]]
            windows.append(Window(start, list(map(len, own)), [*self.prefix, *chain.from_iterable(own), *self._suffix]))
        return windows

    def _opening(self, word: str, spaced: dict[str, list[int]]) -> list[int]:
        """The pieces of a window's first word, which may have no space before it.

        RoBERTa never saw a text open with a space. Given one, its vector for "When" is much like that for "Tom".
        """
        if self._space_first_word or self._marks_starts:
            return spaced[word]
        return self._encoded([word])[0] or [self._unknown]

    def batches(
        self, windows: Sequence[Window], budget: int, alike: bool, least_share: float = LEAST_SHARE
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """(the windows' indices, their pieces and mask (2, B, L)), within `budget` pieces.

        With `alike`, a window is padded as it would be alone. Padding changes the last bit of attention's sums, and
        int8's rounding would blow that up into a result that depends on batch-mates.
        """
        lengths = self._lengths(windows, LENGTH_STEP if alike else 1)
        for indices in pack(lengths, budget, least_share=1 if alike else least_share):
            yield indices, self._table([windows[index] for index in indices], lengths[indices[0]])

    def batches_in_few_shapes(self, windows: Sequence[Window], budget: int) -> Iterator[tuple[list[int], np.ndarray]]:
        """`batches` for a GPU, where cuDNN's attention makes a plan for each new shape, at the cost of many batches.

        Spare rows come last, and repeat the first window, since attention over padding alone is not a number.
        """
        lengths = self._lengths(windows, GPU_LENGTH_STEP)
        for indices in pack(lengths, budget, GPU_LEAST_SHARE):
            length = lengths[indices[0]]
            sizes = (int(share * budget) // length for share in GPU_SHARES)
            rows = next((size for size in sizes if size >= len(indices)), len(indices))
            table = self._table([windows[index] for index in indices], length)
            yield indices, np.concatenate([table, table[:, :1].repeat(rows - len(indices), axis=1)], axis=1)

    def _lengths(self, windows: Sequence[Window], step: int) -> list[int]:
        return [min(self._max_pieces, -(-len(window.pieces) // step) * step) for window in windows]

    def _table(self, windows: Sequence[Window], length: int) -> np.ndarray:
        table = np.zeros((2, len(windows), length), np.int64)
        table[0] = self._padding
        for row, (_, _, pieces) in enumerate(windows):
            table[0, row, : len(pieces)], table[1, row, : len(pieces)] = pieces, 1
        return table

    def _rarity(self, word: str) -> float:
        """By Zipf's law, as vocabularies list their pieces roughly from the commonest down."""
        return sum(log(piece + 1) for piece in self._pieces([word])[word])

    def _pieces(self, words: list[str]) -> dict[str, list[int]]:
        """A table that has the pieces of at least these words."""
        # A full table is replaced and not cleared, since another thread may be reading it.
        known = self._known = self._known if len(self._known) < MOST_KNOWN_WORDS else {}
        if new := list(set(words).difference(known)):
            known.update(self._split(new))
        return known

    def _split(self, distinct: list[str]) -> dict[str, list[int]]:
        spelt = [word if ATTACHED.fullmatch(word) else " " + word for word in distinct]
        pieces = dict(zip(distinct, self._encoded(spelt), strict=True))
        if self._marks_starts:
            for word in filter(ATTACHED.fullmatch, distinct):
                pieces[word] = [piece.id for piece in self._tokenizer.model.tokenize(word)]
        return {word: ids[:MAX_WORD_PIECES] or [self._unknown] for word, ids in pieces.items()}

    def _encoded(self, texts: list[str]) -> list[list[int]]:
        if not self._tokenizer.encode_special_tokens:  # a copy forgets this, and another thread may be encoding
            self._tokenizer.encode_special_tokens = True  # a literal "[SEP]" stays text
        return [one.ids for one in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

"""φ(i, j) of Lee eq. 4: small categorical features of a pair. The papers have distance, speaker and genre."""

from collections.abc import Callable, Hashable, Iterable
from itertools import compress

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary
from torch import Tensor

from coref_ext.dataset_readers.passage import GENRES
from coref_ext.modules.mentions import Mentions, PackedMentions
from coref_ext.modules.tensors import take
from coref_ext.text.lang import NO_LISTS, word_lists

# 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, 64 and more
BUCKETS = np.searchsorted([1, 2, 3, 4, 5, 8, 16, 32, 64], np.arange(65), side="right")


class PairFeature(Registrable):
    """Describes each span once, and then compares descriptions, so that no Python runs for a pair."""

    size: int  # the number of values

    def describe(self, mentions: Mentions) -> np.ndarray:
        """Whole numbers for each span: (M, ...)."""
        raise NotImplementedError

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """The feature's value, from 0 to `size` - 1, for descriptions that broadcast together."""
        raise NotImplementedError

    def __call__(self, mentions: PackedMentions, spans: Tensor, antecedents: Tensor) -> Tensor:
        """(N,) spans and their (N, K) or (1, K) antecedents -> (N, K) values."""
        if (key := self._identity()) not in mentions.traits:
            mentions.traits[key] = mentions.tensor(np.concatenate([self.describe(one) for one in mentions.documents]))
        traits = mentions.traits[key]
        return self.compare(take(traits, spans[:, None]), take(traits, antecedents))

    def _identity(self) -> Hashable:
        """The pruner and the scorer may each have this feature. With the same plain settings, they describe once."""
        settings = vars(self)
        return (
            (type(self), *settings.items()) if all(type(one) in (bool, int, str) for one in settings.values()) else self
        )


def _numbered(keys: Iterable[Hashable | None]) -> np.ndarray:
    """The same number for equal keys, and 0 for None."""
    numbers: dict[Hashable | None, int] = {None: 0}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def _of_single_words(mentions: Mentions, value_of: Callable[[str], int], default: int) -> np.ndarray:
    """The value of each span that is one word, and `default` for the others: (M,)."""
    first, last = mentions.spans.T
    words = list(map(mentions.document.words.__getitem__, first[first == last].tolist()))
    known, values = {word: value_of(word) for word in set(words)}, np.full(len(mentions), default, np.int64)
    values[first == last] = list(map(known.__getitem__, words))
    return values


@PairFeature.register("distance")
class Distance(PairFeature):
    """How many kept spans lie from the antecedent to the span, in ten buckets."""

    size = 10

    def __init__(self) -> None:
        self._buckets: dict[torch.device, Tensor] = {}

    def describe(self, mentions: Mentions) -> np.ndarray:
        """Each span's place among the kept spans."""
        return mentions.ranks

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """The bucket of the difference."""
        if span.device not in self._buckets:
            self._buckets[span.device] = torch.as_tensor(BUCKETS, device=span.device)
        return take(self._buckets[span.device], (span - antecedent).clamp_(0, len(BUCKETS) - 1))


@PairFeature.register("sentence_distance")
class SentenceDistance(Distance):
    """The same buckets, over sentences."""

    def describe(self, mentions: Mentions) -> np.ndarray:
        """The number of each span's sentence."""
        return np.searchsorted(mentions.document.sentence_bounds, mentions.spans[:, 0], side="right")


class Match(PairFeature):
    """A feature that says whether two spans have the same description, where 0 stands for unknown."""

    size = 3

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """0 where either is unknown, else 1 for different and 2 for the same."""
        return ((span != 0) & (antecedent != 0)) * (1 + (span == antecedent))


@PairFeature.register("speaker")
class Speaker(Match):
    """Whether the spans' first words have one speaker: unknown, different or the same."""

    def describe(self, mentions: Mentions) -> np.ndarray:
        """A number for each span's speaker."""
        if not (speakers := mentions.document.speakers):
            return np.zeros(len(mentions), np.int64)
        return _numbered(map(speakers.__getitem__, mentions.spans[:, 0].tolist()))


@PairFeature.register("speech_roles")
class SpeechRoles(Speaker):
    """Where both spans are forms of "I", "we" or "you": which each is, jointly with the speaker feature. Else 0."""

    size = 1 + 3 * 3 * Speaker.size
    TWO_SPEAKERS_SAY_I = 2

    def describe(self, mentions: Mentions) -> np.ndarray:
        """(M, 2): which of the three pronouns each span is, or -1, and its speaker."""
        lists = word_lists(mentions.document.language)
        return np.stack([_of_single_words(mentions, lists.role, -1), super().describe(mentions)], axis=1)

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """One value for each combination."""
        roles, speakers = 3 * span[..., 0] + antecedent[..., 0], super().compare(span[..., 1], antecedent[..., 1])
        return ((span[..., 0] >= 0) & (antecedent[..., 0] >= 0)) * (1 + Speaker.size * roles + speakers)


@PairFeature.register("same_text")
class SameText(Match):
    """Whether two spans, neither a pronoun, read the same but for case and a possessive ending.

    With `any_language`, no word list is used: the value is the same whether or not a document names its language.
    """

    def __init__(self, any_language: bool = False) -> None:
        self.any_language = any_language

    def describe(self, mentions: Mentions) -> np.ndarray:
        """A number for each span's text, and 0 for a pronoun."""
        lists = NO_LISTS if self.any_language else word_lists(mentions.document.language)
        words, (first, last) = mentions.document.words, mentions.spans.T
        is_marked = np.array([words[place] in lists.possessive_markers for place in last.tolist()], dtype=bool)
        texts = self._compared(words, first.tolist(), (last - (is_marked & (first < last))).tolist())
        numbers, is_phrase = np.zeros(len(mentions), np.int64), _of_single_words(mentions, lists.is_pronoun, 0) == 0
        numbers[is_phrase] = _numbered(map(str.lower, compress(texts, is_phrase.tolist())))
        return numbers

    def _compared(self, words: list[str], firsts: list[int], lasts: list[int]) -> list[str]:
        return [" ".join(words[first : last + 1]) for first, last in zip(firsts, lasts, strict=True)]


@PairFeature.register("same_last_word")
class SameLastWord(SameText):
    """The same, for the last word alone."""

    def _compared(self, words: list[str], firsts: list[int], lasts: list[int]) -> list[str]:
        return [words[last] for last in lasts]


@PairFeature.register("overlap")
class Overlap(PairFeature):
    """Whether the spans share a word."""

    size = 2

    def describe(self, mentions: Mentions) -> np.ndarray:
        """(M, 2) first and last words."""
        return mentions.spans

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """1 if the span starts before the antecedent ends."""
        return (span[..., 0] <= antecedent[..., 1]).long()


@PairFeature.register("genre")
class Genre(PairFeature):
    """The document's genre. A missing genre, or one not seen in training, is unknown."""

    def __init__(self, vocab: Vocabulary) -> None:
        self._numbers = dict(vocab.get_token_to_index_vocabulary(GENRES))
        self._unknown = self._numbers[vocab._oov_token]
        self.size = len(self._numbers)

    def describe(self, mentions: Mentions) -> np.ndarray:
        """The genre's number, for every span."""
        return np.full(len(mentions), self._numbers.get(mentions.document.genre or "", self._unknown))

    def compare(self, span: Tensor, antecedent: Tensor) -> Tensor:
        """That number, which both spans have, in the shape of the pairs."""
        return torch.maximum(span, antecedent)

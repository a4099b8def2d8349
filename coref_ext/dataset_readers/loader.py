"""The registered data loader: fresh training windows each epoch, and the same number of batches on every worker."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import Any

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary

from coref_ext.dataset_readers.model_labelled import read_model_labelled
from coref_ext.dataset_readers.partial_labels import PartialCorpus, exhaustive_pairs, known_pairs, pairs_within
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.variations.variation import Variation
from coref_ext.document import Document
from coref_ext.training.workers import rank_and_count


def _draw_window(document: Document, centre: float, size: int) -> tuple[int, int]:
    """(start, stop) of at most `size` words about `centre`, in whole sentences if the one there fits."""
    bounds = document.sentence_bounds
    start = max(0, min(round(centre - size / 2), bounds[-1] - size))
    first = bounds[bisect_left(bounds, start)]
    last = bounds[bisect_right(bounds, first + size) - 1]
    return (first, last) if first <= centre < last else (start, start + size)


def _epochs_share(windows: list[tuple[Passage, int]], count: int, epoch: int) -> list[tuple[Passage, int]]:
    """This epoch's `count` of the windows. It starts where the last epoch stopped, and wraps round at the end."""
    return [windows[place % len(windows)] for place in range(epoch * count, (epoch + 1) * count)]


def _read_everything(reader: DatasetReader, path: Any) -> list[Instance]:
    """On every worker: sharing out documents would give them unequal numbers of windows."""
    distributed = reader.get_distributed_info()
    reader._set_distributed_info(None)
    try:
        return list(reader.read(path))
    finally:
        reader._set_distributed_info(distributed)


def _with_clusters(passages: list[Passage], path: Any) -> list[Passage]:
    for number, passage in enumerate(passages, start=1):
        if passage.document.clusters is None:
            name = passage.document.id or f"number {number}"
            raise ConfigurationError(f"{path}: document {name} has no gold `clusters` to train or evaluate on")
    return passages


def _with_pairs(passages: list[Passage], path: Any, corpus: PartialCorpus) -> list[Passage]:
    pairs_of = exhaustive_pairs if corpus.exhaustive else known_pairs
    labelled = [replace(one, known_pairs=pairs) for one in passages if (pairs := list(pairs_of(one.document)))]
    if not labelled:
        raise ConfigurationError(f"{path} is named in partial_labels, but labels no pronoun")
    return labelled


@dataclass(frozen=True)
class Corpus(FromParams):
    """How one of the named, fully labelled corpora is trained on.

    An epoch takes this `share` of its windows, and the next goes on from there. `varied` replaces the loader's.
    Given `per_batch`, that many windows join each of the other corpora's batches instead, as suits short texts.
    A `model_labelled` corpus is a file that has a teacher's soft labels.
    """

    share: float = 1.0
    varied: float | None = None
    model_labelled: bool = False
    per_batch: int = 0

    def __post_init__(self) -> None:
        if not self.share > 0:
            raise ConfigurationError(f"a corpus's share must be above 0, not {self.share}")
        if self.per_batch < 0 or (self.per_batch and self.share != 1):
            raise ConfigurationError("a corpus takes a share or a per_batch of at least 1, and not both")


@DataLoader.register("coref_ext")
class CorefLoader(DataLoader):
    """Batches of whole documents or, with `window_words`, of windows: one for each such stretch of a document.

    An epoch depends only on `seed` and its number, so a recovered run sees what an unbroken one would, and workers
    agree on how to share it. A share `varied` of the windows passes through `variations`, in their order.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int = 1,
        shuffle: bool = False,
        window_words: int | None = None,
        hide_speakers: float = 0.0,
        hide_genre: float = 0.0,
        partial_labels: dict[str, PartialCorpus] | None = None,
        seed: int = 0,
        corpora: dict[str, Corpus] | None = None,
        variations: list[Variation] | None = None,
        varied: float = 1.0,
    ) -> None:
        if batch_size < 1 or (window_words is not None and window_words < 1):
            raise ConfigurationError("batch_size and window_words must be at least 1")
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.window_words = window_words
        self.hide_speakers = hide_speakers
        self.hide_genre = hide_genre
        self.seed = seed
        self._epoch = 0
        self._instances: list[Instance] = []
        self.variations = variations or []
        self.varied = varied
        self._corpora: list[tuple[Corpus, list[tuple[Passage, int]]]] = []  # each window as (document, number in it)
        self._joining: list[tuple[Corpus, list[tuple[Passage, int]]]] = []
        self._partial: list[tuple[PartialCorpus, list[Passage]]] = []
        paths, partial_labels = data_path if isinstance(data_path, dict) else {"": data_path}, partial_labels or {}
        if not partial_labels.keys() < paths.keys():
            raise ConfigurationError(
                f"partial_labels names {sorted(partial_labels)}: the data path must be an object that has a path for "
                "each, and one more for fully labelled documents"
            )
        corpora, labelled = corpora or {}, []
        if unknown := sorted(corpora.keys() - (paths.keys() - partial_labels.keys())):
            raise ConfigurationError(f"corpora names {unknown}, which the data path lacks or partial_labels names too")
        for name, path in sorted(paths.items()):
            corpus = corpora.get(name, Corpus())
            if corpus.model_labelled:
                instances = list(map(reader.text_to_instance, read_model_labelled(path)))
            else:
                instances = _read_everything(reader, path)
            self._instances += instances
            passages = [Passage.of(instance) for instance in instances]
            if name in partial_labels:
                self._partial.append((partial_labels[name], _with_pairs(passages, path, partial_labels[name])))
            else:
                labelled += [passage.document for passage in _with_clusters(passages, path)]
                windows = [(passage, number) for passage in passages for number in range(self._window_count(passage))]
                if corpus.share != 1 or corpus.per_batch:
                    random.Random(f"{seed}/{name}").shuffle(windows)
                (self._joining if corpus.per_batch and windows else self._corpora).append((corpus, windows))
        if self._joining and not len(self):
            raise ConfigurationError("corpora with a per_batch join the batches of another corpus, and there is none")
        for variation in self.variations:
            variation.learn(labelled)

    def __len__(self) -> int:
        drawn = sum(ceil(corpus.share * len(windows)) for corpus, windows in self._corpora)
        return ceil(drawn / (self.batch_size * rank_and_count()[1]))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        chance = random.Random(f"{self.seed}/{self._epoch}")
        windows = [
            (self._window(*window, chance), corpus.varied)
            for corpus, every in self._corpora
            for window in _epochs_share(every, ceil(corpus.share * len(every)), self._epoch)
        ]
        rank, workers = rank_and_count()
        joining = [
            (corpus, iter(_epochs_share(every, corpus.per_batch * len(self) * workers, self._epoch)[rank::workers]))
            for corpus, every in self._joining
        ]
        self._epoch += 1
        if self.shuffle:
            chance.shuffle(windows)
        mine, own_chance = windows[rank::workers], random.Random(f"{chance.random()}/{rank}")
        for start in range(0, len(self) * self.batch_size, self.batch_size):
            # AllenNLP stops every worker when one runs out, so one that is short gets an empty document.
            batch = mine[start : start + self.batch_size] or [(Passage(Document([], clusters=[])), 0)]
            for corpus, every in joining:
                batch += [(self._window(*one, own_chance), corpus.varied) for one in islice(every, corpus.per_batch)]
            batch += self._partial_windows(own_chance)
            yield {"passages": [one for window, varied in batch for one in self._varied(window, varied, own_chance)]}

    def _window_count(self, passage: Passage) -> int:
        return max(1, ceil(len(passage.document.words) / self.window_words)) if self.window_words else 1

    def _window(self, passage: Passage, number: int, chance: random.Random) -> Passage:
        window, whole, count = passage, passage.document, self._window_count(passage)
        if self.window_words and count > 1:
            centre = (number + chance.random()) * len(whole.words) / count
            start, stop = _draw_window(whole, centre, self.window_words)
            window = replace(passage.excerpt(start, stop), cut_from=(whole, start))
        if chance.random() < self.hide_speakers:
            window = replace(window, document=replace(window.document, speakers=None))
        if chance.random() < self.hide_genre:
            window = replace(window, document=replace(window.document, genre=None))
        return window

    def _varied(self, window: Passage, varied: float | None, chance: random.Random) -> list[Passage]:
        passages = [window]
        if self.variations and chance.random() < (self.varied if varied is None else varied):
            for variation in self.variations:
                passages = [
                    new
                    for old in passages
                    for new in (variation(old, chance) if chance.random() < variation.probability else [old])
                ]
        return passages

    def _partial_windows(self, chance: random.Random) -> Iterator[tuple[Passage, float | None]]:
        """Each window, and how likely it is to be varied. A new name or gender would falsify an exhaustive label."""
        for corpus, passages in self._partial:
            sizes = [len(one.known_pairs or []) for one in passages] if corpus.exhaustive else None
            for passage in chance.choices(passages, sizes, k=corpus.per_batch):
                whole, pairs = passage.document, passage.known_pairs or []
                start, stop = _draw_window(whole, chance.choice(pairs).pronoun.first, corpus.window_words)
                window = replace(
                    passage,
                    document=replace(whole.excerpt(start, stop), clusters=None),
                    cut_from=(whole, start),
                    known_pairs=pairs_within(pairs, start, stop, corpus.weight),
                )
                yield window, 0 if corpus.exhaustive else None

    def iter_instances(self) -> Iterator[Instance]:
        """The whole documents, from which AllenNLP builds the vocabulary."""
        return iter(self._instances)

    def index_with(self, vocab: Vocabulary) -> None:
        """The model indexes words itself."""

    def set_target_device(self, device: torch.device) -> None:
        """The model makes its tensors on its own device."""

"""The one field of an instance. Spans, windows and labels become tensors inside the model, a segment at a time."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, cast

from allennlp.data import Field, Instance, Token, TokenIndexer
from allennlp.data.fields import TextField

from coref_ext.dataset_readers.partial_labels import KnownPair
from coref_ext.dataset_readers.spelling import encoder_words
from coref_ext.document import Document
from coref_ext.formats.json.lines import document_to_json

GENRES = "genres"  # the vocabulary's namespace


@dataclass(frozen=True)
class Passage:
    """A document, or a run of words cut from one."""

    document: Document
    token_indexers: dict[str, TokenIndexer] = field(default_factory=dict, compare=False)
    # For a training window: the whole document, whose frozen features serve every window, and the first word in it.
    cut_from: tuple[Document, int] | None = None
    # What a partly labelled corpus says. Its training windows have these in place of clusters.
    known_pairs: list[KnownPair] | None = None
    # Where a worker process has cut them already: the encoder's windows for each segment, by its (start, stop).
    windows: dict[tuple[int, int], list[Any]] = field(default_factory=dict, compare=False, repr=False)

    @staticmethod
    def of(instance: Instance) -> Passage:
        """The passage that an instance holds."""
        return cast(_PassageField, instance["passages"]).passage

    @property
    def is_labelled(self) -> bool:
        """Whether it gives a loss."""
        return self.document.clusters is not None or bool(self.known_pairs)

    def excerpt(self, start: int, stop: int) -> Passage:
        """Words `start` up to `stop`, as a passage of their own."""
        windows = {(0, stop - start): self.windows[start, stop]} if (start, stop) in self.windows else {}
        return replace(self, document=self.document.excerpt(start, stop), cut_from=None, windows=windows)

    def text_fields(self) -> list[TextField]:
        """The words as AllenNLP's embedders take them: a field for each sentence that has any."""
        words = encoder_words(self.document, rarity=len)  # with no vocabulary to ask, capitals are lowered
        sentences = (words[start:stop] for start, stop in pairwise(self.document.sentence_bounds) if start < stop)
        return [TextField(list(map(Token, sentence)), self.token_indexers) for sentence in sentences]

    def to_json(self) -> dict[str, Any]:
        """How AllenNLP writes it, in `evaluate --predictions-output-file`."""
        return document_to_json(self.document)

    def to_instance(self) -> Instance:
        """An AllenNLP instance whose one field is this."""
        return Instance({"passages": _PassageField(self)})


class _PassageField(Field):
    __slots__ = ["passage"]

    def __init__(self, passage: Passage) -> None:
        self.passage = passage

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        if self.passage.document.genre:
            counter[GENRES][self.passage.document.genre] += 1
        if self.passage.token_indexers:
            for sentence in self.passage.text_fields():
                sentence.count_vocab_items(counter)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Passage:
        return self.passage

    def batch_tensors(self, tensor_list: list[Passage]) -> list[Passage]:
        return tensor_list

    def empty_field(self) -> _PassageField:
        return _PassageField(Passage(Document([], clusters=[])))

    def human_readable_repr(self) -> dict[str, Any]:
        return self.passage.to_json()

    def __len__(self) -> int:
        return len(self.passage.document.words)

    def __str__(self) -> str:
        return f"PassageField of {len(self)} words"

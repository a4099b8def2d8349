"""What every contender is given: the documents, the encoder, and our model's config."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, cycle
from pathlib import Path
from typing import Any

from coref_ext.document import Document
from coref_ext.resources import read_data
from coref_ext.resources.shipped import shipped_model

EXPERIMENT = Path(__file__).parents[2] / "experiments/english-fast.jsonnet"


@dataclass(frozen=True)
class Setting:
    """The data, model and device of one benchmark."""

    data: str
    archive: str | None  # None offline, where every model has random weights
    encoder_folder: str | None  # offline, the encoder's config and tokenizer
    cuda_device: int
    slow_words: int  # how much text the comparisons with allennlp-models use

    @property
    def device(self) -> str:
        """The device, as torch names it."""
        return "cpu" if self.cuda_device < 0 else f"cuda:{self.cuda_device}"

    @cached_property
    def documents(self) -> list[Document]:
        """All the documents of `data`."""
        return list(read_data(self.data))

    @cached_property
    def config(self) -> dict[str, Any]:
        """The experiment that our archive was trained from."""
        if self.archive is not None:
            from coref_ext.training.archives.loading import opened

            with opened(shipped_model(self.archive) or Path(self.archive)) as folder:
                return json.loads((folder / "config.json").read_text(encoding="utf-8"))
        import _jsonnet

        config = json.loads(_jsonnet.evaluate_file(str(EXPERIMENT)))
        config["model"]["word_encoder"]["transformer"] |= {"model_name": self.encoder_folder}
        return config

    @property
    def transformer(self) -> dict[str, Any]:
        """The encoder's part of `config`."""
        return self.config["model"]["word_encoder"]["transformer"]

    @property
    def encoder(self) -> str:
        """Our base encoder's name or folder, for the peers."""
        from coref_ext.modules.encoding.pretrained import encoder_source

        return encoder_source(self.transformer["model_name"])

    def few_documents(self) -> list[Document]:
        """Every seventh document first, for a spread of genres, up to `slow_words`."""
        chosen, words = [], 0
        for document in chain.from_iterable(self.documents[start::7] for start in range(7)):
            if words < self.slow_words:
                chosen.append(document)
                words += len(document.words)
        return chosen

    def training_windows(self) -> list[Document]:
        """The start of each of `few_documents`, as long as a window in training."""
        size = self.config["data_loader"]["window_words"]
        return [document.excerpt(0, min(size, len(document.words))) for document in self.few_documents()]

    def book(self, words: int) -> Document:
        """The documents end to end, and again, as one of this many words."""
        sentences, length = [], 0
        for sentence in cycle(sentence for document in self.documents for sentence in document.sentences):
            if length >= words:
                break
            sentences.append(sentence)
            length += len(sentence)
        return replace(Document(sentences).excerpt(0, words), id="book")


def write_offline_encoder(folder: Path, documents: list[Document]) -> None:
    """DistilRoBERTa's shape with random weights, and a tokenizer learnt from the documents."""
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    config = RobertaConfig(vocab_size=50265, num_hidden_layers=6, max_position_embeddings=514, type_vocab_size=1)
    base = RobertaTokenizer(vocab={"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": 4}, model_max_length=512)
    texts = (" " + " ".join(document.words) for document in documents)
    base.train_new_from_iterator(texts, config.vocab_size, show_progress=False).save_pretrained(folder)
    RobertaModel(config).save_pretrained(folder)

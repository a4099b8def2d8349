"""Lets a shipped model run where its base encoder cannot be downloaded.

With a random encoder, the trained layers above it would find no entities: two devices would agree on nothing, and the
decoder and the entity builder would have no work to time. So a machine with the real encoder records its word vectors
for a few documents. The other machine runs a random encoder of the same shape, for its time and memory, and hands the
recorded vectors to the rest of the model.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

import coref_ext
from coref_ext.api import Resolver
from coref_ext.common.devices import Device
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.errors import CorefError
from coref_ext.formats.writing import write_file
from coref_ext.modules.encoding.precision import Precision
from coref_ext.resolution import Resolution
from coref_ext.resources import read_data
from coref_ext.resources.shipped import MODELS
from coref_ext.training.archives import ENCODER, MANIFEST
from coref_ext.training.archives.base_encoder import NAME_KEY, TOKENIZER, checksum, read_tokenizer
from coref_ext.training.archives.digests import archive_digest

MODEL = MODELS / "english-fast"
DATA = "coref://ontogum/dev"
DOCUMENTS, VECTORS = "documents.jsonl", "vectors.safetensors"


def sample(data: str) -> list[Document]:
    """Every seventh document, for a spread of genres."""
    return list(read_data(data))[::7]


def transformer_of(resolver: Resolver) -> Any:
    """The part of a loaded model whose word vectors are recorded."""
    return resolver.predictor._model.word_encoder.transformer


def write_encoder_shape(folder: Path, layers: int) -> Path:
    """RoBERTa-base's config with this many layers, and its tokenizer, which the shipped model has. No weights."""
    folder.mkdir(exist_ok=True)
    config = json.loads((MODEL / ENCODER / "config.json").read_text(encoding="utf-8"))
    changes = {"num_hidden_layers": layers, "attention_probs_dropout_prob": 0.1, "hidden_dropout_prob": 0.1}
    (folder / "config.json").write_text(json.dumps(config | changes), encoding="utf-8")
    (folder / TOKENIZER).write_bytes(read_tokenizer(MODEL / ENCODER))
    shutil.copy(MODEL / ENCODER / "tokenizer_config.json", folder)
    return folder


def _key(passage: Passage) -> str:
    """A text that is cut short keeps its key."""
    return " ".join(passage.document.words[:5])


def record(documents: list[Document], folder: Path) -> list[Resolution]:
    """Write the documents, and the real encoder's vectors for their texts. Gives the real model's results."""
    folder.mkdir(parents=True, exist_ok=True)
    write_file(documents, folder / DOCUMENTS)
    resolver, vectors = coref_ext.load(MODEL, device="cpu", precision="float32"), dict[str, Tensor]()

    def keep(_: object, arguments: tuple[Sequence[Passage]], output: list[Tensor]) -> None:
        vectors.update({_key(passage): own.half() for passage, own in zip(arguments[0], output, strict=True)})

    transformer_of(resolver).register_forward_hook(keep)
    results = list(resolver.resolve_all([one.as_text.text for one in read_data(folder / DOCUMENTS)], format="text"))
    if len(vectors) != len(documents):
        raise CorefError("to be recorded, documents must each begin with other words, and fit in one block")
    save_file(vectors, folder / VECTORS, {"model": archive_digest(str(MODEL))})
    return results


class Shipped:
    """The shipped model as it is, and labelled documents to run it on."""

    description = f"coref://{MODEL.name}, with its own base encoder"

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents

    def load(self, device: Device, precision: Precision = "auto") -> Resolver:
        """As a user loads it."""
        return coref_ext.load(MODEL, device=device, precision=precision)


class Replayed(Shipped):
    """The shipped model on a random base encoder, with the vectors of `recording`. Its files are made in `scratch`."""

    description = (
        f"coref://{MODEL.name}, without its base encoder. A random one of the same shape ran under the shipped LoRA, "
        "and the layers above it were given the real one's word vectors, as recorded on a CPU in float32. So the "
        "clusters leave out the encoder's rounding, which only `least_cosine` shows, on random weights"
    )

    def __init__(self, recording: Path, scratch: Path) -> None:
        from transformers import AutoConfig, AutoModel

        with safe_open(recording / VECTORS, "pt") as file:
            if file.metadata()["model"] != archive_digest(str(MODEL)):
                raise CorefError(f"{recording} is of other weights than this checkout's: run `make gpu-wheels` again")
        super().__init__(list(read_data(recording / DOCUMENTS)))
        self._vectors, self._base = load_file(recording / VECTORS), scratch / "base"
        torch.manual_seed(0)
        base = AutoModel.from_config(AutoConfig.from_pretrained(MODEL / ENCODER), add_pooling_layer=False)
        base.save_pretrained(self._base)
        self._archive = Path(shutil.copytree(MODEL, scratch / "model"))
        manifest = json.loads((MODEL / MANIFEST).read_text(encoding="utf-8"))
        manifest["base"] = {"name": "random", "sha256": checksum(base.state_dict().values())}
        (self._archive / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")

    def load(self, device: Device, precision: Precision = "auto") -> Resolver:
        """It resolves the recorded texts, whole or cut short."""
        overrides = {NAME_KEY: str(self._base)}
        resolver = coref_ext.load(self._archive, device=device, precision=precision, overrides=overrides)
        transformer = transformer_of(resolver)
        recorded = {key: vectors.to(transformer.device) for key, vectors in self._vectors.items()}

        def replay(_: object, arguments: tuple[Sequence[Passage]], _output: object) -> list[Tensor]:
            return [recorded[_key(one)][: len(one.document.words)].float() for one in arguments[0]]

        transformer.register_forward_hook(replay)
        return resolver


def main() -> None:
    """Record."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.recording", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", default=DATA, help="labelled documents")
    args = parser.parse_args()
    record(sample(args.data), args.folder)


if __name__ == "__main__":
    main()

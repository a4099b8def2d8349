"""Puts a trained head on another encoder, so that a new model starts from all that the old one has learned.

A linear map from the new encoder's word vectors to the old one's is fitted by least squares, and multiplied into each
weight that reads them. No label is used.
"""

import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import typer
from allennlp.common import Params
from allennlp.models import Model
from allennlp.models.archival import load_archive
from more_itertools import chunked, constrained_batches, first
from safetensors.torch import save_file
from torch import Tensor

import coref_ext.plugin  # noqa: F401
from coref_ext.dataset_readers.passage import Passage
from coref_ext.training.archives import CONFIG, VOCABULARY, WEIGHTS

SEED = 13
RIDGE = 1e-3  # as a share of the new vectors' mean variance
OWN = "word_encoder.transformer."


def sample(reader: Any, path: str, words: int) -> Sequence[Passage]:
    """Documents of about that many words in all."""
    passages = list(map(Passage.of, reader.read(path)))
    random.Random(SEED).shuffle(passages)
    return first(constrained_batches(passages, words, get_len=lambda one: len(one.document.words), strict=False))


@torch.no_grad()
def word_vectors(model: Any, passages: Sequence[Passage]) -> Tensor:
    """(T, D), through the feature cache if there is one, since training will want the same windows."""
    with model.eval().training_run():
        return torch.cat([one for batch in chunked(passages, 64) for one in model.word_encoder.transformer(batch)])


def linear_map(new: Tensor, old: Tensor) -> Tensor:
    """The (D_new, D_old) matrix M that brings `new @ M` nearest to `old`, by ridge regression."""
    gram = new.double().T @ new.double()
    ridge = RIDGE * len(new) * new.var(dim=0).mean() * torch.eye(len(gram))
    return torch.linalg.solve(gram + ridge, new.double().T @ old.double()).float()


def mapped_weights(model: Any, mapping: Tensor) -> Iterator[tuple[str, Tensor]]:
    """The head's weights, as they must be to take vectors that `mapping` would turn into this model's."""
    ends, size = 2 * model.word_encoder.context_dim, mapping.size(1)
    for name, weight in model.state_dict().items():
        if name == "word_encoder.context_layer.layers.0.input_weight":  # (directions, D, gates)
            yield name, mapping @ weight
        elif name in ("mention_detector.feedforward.blocks.head.weight", "syntax_head.projection.weight"):
            yield name, weight @ mapping.T
        elif name == "mention_detector.projection.weight":  # of [first word, last word, head, width]
            before, head, after = weight.tensor_split([ends, ends + size], dim=1)
            yield name, torch.cat([before, head @ mapping.T, after], dim=1)
        elif not name.startswith(OWN):
            yield name, weight


def main(model: str, experiment: Path, output: Path, words: int = 15_000) -> None:
    """Write EXPERIMENT's model, with MODEL's head, to the folder OUTPUT.

    The map is fitted on about WORDS words of each fully labelled corpus that the experiment trains on.
    """
    source, params = load_archive(model), Params.from_file(experiment)
    params["model"].pop("pretrained_file", None)
    config = params.as_dict(quiet=True)
    partial = config["data_loader"].get("partial_labels", {})
    paths = [path for name, path in config["train_data_path"].items() if name not in partial]
    passages = [one for path in paths for one in sample(source.dataset_reader, path, words)]
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        folder = Path(scratch, "start")
        folder.mkdir()
        params.to_file(str(folder / CONFIG))
        source.model.vocab.save_to_files(str(folder / VOCABULARY))
        target = Model.from_params(params["model"], vocab=source.model.vocab, serialization_dir=str(folder))
        mapping = linear_map(word_vectors(target, passages), word_vectors(source.model, passages))
        own = {name: weight for name, weight in target.state_dict().items() if name.startswith(OWN)}
        target.load_state_dict(own | dict(mapped_weights(source.model, mapping)))
        save_file(target.state_dict(), folder / WEIGHTS)
        folder.rename(output)


if __name__ == "__main__":
    typer.run(main)

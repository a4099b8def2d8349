"""Gives a trained model a syntax head, and leaves its other weights as they are."""

import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import typer
from allennlp.models.archival import load_archive
from more_itertools import chunked, constrained_batches
from safetensors.torch import load_file, save
from torch import Tensor

import coref_ext.plugin  # noqa: F401
from coref_ext.common.storage import copy_files
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.evaluation.attachment import attachment_scores
from coref_ext.modules.encoding.frozen import FrozenTransformer
from coref_ext.modules.layers import Dropout
from coref_ext.modules.syntax_head import SyntaxHead
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives import CONFIG, WEIGHTS
from coref_ext.training.archives.configs import read_json
from coref_ext.training.archives.exporting import LOCK
from coref_ext.training.archives.loading import opened

SEED = 13
BATCH_WORDS = 600
LEARNING_RATE = 3e-3
INPUT_DROPOUT = 0.2
ALONE, LONGEST_ALONE = 1500, 16  # sentences, and the words of one

Sentence = tuple[Document, Tensor]  # with its (T, D) word vectors


def encoded(archive: Any, corpus: str) -> Iterator[Sentence]:
    """Each sentence, encoded once and within its document."""
    has_cache = isinstance(archive.model.word_encoder.transformer, FrozenTransformer)  # which only training uses
    for passage in map(Passage.of, archive.dataset_reader.read(corpus)):
        with torch.no_grad(), archive.model.training_run() if has_cache else nullcontext():
            vectors = archive.model.word_encoder([passage])[0].head
        for start, stop in pairwise(sorted(set(passage.document.sentence_bounds))):
            yield passage.document.excerpt(start, stop), vectors[start:stop]


def alone(archive: Any, sentences: list[Sentence]) -> Iterator[Sentence]:
    """Some short sentences again, each as a whole text: the corpus has none so short."""
    short = [document for document, _ in sentences if len(document.words) <= LONGEST_ALONE]
    for batch in chunked(random.Random(SEED).sample(short, min(len(short), ALONE)), 64):
        with torch.no_grad():
            vectors = archive.model.word_encoder([Passage(document) for document in batch])
        yield from zip(batch, (one.head for one in vectors), strict=True)


def trained_head(train: list[Sentence], dev: list[Sentence], epochs: int) -> SyntaxHead:
    """The last epoch's head. Dev is only reported."""
    torch.manual_seed(SEED)
    head, chance, dropout = SyntaxHead(train[0][1].size(1)), random.Random(SEED), Dropout(INPUT_DROPOUT)
    # Sentences of like length share a batch, as the BiLSTM takes a step for each word of the longest.
    plans = []
    for _ in range(epochs):
        by_length = sorted(train, key=lambda one: len(one[1]) * chance.uniform(0.6, 1.4))
        batches = list(constrained_batches(by_length, BATCH_WORDS, None, lambda one: len(one[1]), False))
        plans.append(chance.sample(batches, len(batches)))
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, sum(map(len, plans)), pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch, plan in enumerate(plans, start=1):
        head.train()
        for batch in plan:
            optimizer.zero_grad()
            head.loss([one for one, _ in batch], [dropout(vectors) for _, vectors in batch]).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimizer.step()
            schedule.step()
        found = head.eval()([one for one, _ in dev], [vectors for _, vectors in dev])
        scores = attachment_scores([one.labels.parse for one, _ in dev if one.labels.parse], found)
        print(f"epoch {epoch}:", *(f"{name} {share:.1%}" for name, share in scores._asdict().items()), flush=True)
    return head


def main(
    model: str,
    output: Path,
    train: str = "coref://ontogum-typed/train-commercial",
    dev: str = "coref://ontogum-typed/dev",
    epochs: int = 12,
) -> None:
    """Write MODEL, with a new syntax head, to the folder OUTPUT."""
    archive = load_archive(model)
    archive.model.eval()
    sentences = list(encoded(archive, train))
    head = trained_head([*sentences, *alone(archive, sentences)], list(encoded(archive, dev)), epochs)
    with (
        opened(shipped_model(model) or Path(model)) as source,
        tempfile.TemporaryDirectory(dir=output.parent) as scratch,
    ):
        folder = copy_files(source, Path(scratch, "parsing"), leave_out=(WEIGHTS, LOCK))
        (folder / WEIGHTS).write_bytes(save(load_file(source / WEIGHTS) | head.state_dict(prefix="syntax_head.")))
        config = read_json(folder / CONFIG)
        config["model"]["syntax_head"] = {"type": "biaffine"}
        (folder / CONFIG).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
        folder.rename(output)


if __name__ == "__main__":
    typer.run(main)

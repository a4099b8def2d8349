"""Stores one teacher's outputs for a text, a shard at a time. A stopped run goes on where it was."""

import argparse
import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import torch
from more_itertools import chunked

import coref_ext
from coref_ext.common.storage import atomic_path
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.models.resolver import CorefResolver
from coref_ext.resources import read_data
from coref_ext.training.archives.digests import archive_digest

SHARD_DOCUMENTS = 16


def teacher_output(teacher: CorefResolver, document: Document) -> DecodedSpans:
    """As in validation, so a frozen encoder's features are cached for every head that is trained on them later."""
    with torch.no_grad(), teacher.training_run():
        return next(teacher.run([Passage(document)]).linked(teacher.singleton_threshold))


def teacher_outputs(text: str, teacher: str, folder: Path) -> Iterator[DecodedSpans]:
    """One for each document. A shard is named by the teacher's weights and its own words, so none can be stale."""
    model, digest = cache(lambda: coref_ext.load(teacher).predictor._model), archive_digest(teacher)
    unlabelled = (
        replace(one, clusters=None).with_labels(annotations=None, pronoun_choice=None) for one in read_data(text)
    )
    folder.mkdir(parents=True, exist_ok=True)
    for documents in chunked(unlabelled, SHARD_DOCUMENTS):
        key = repr((digest, [(one.id, one.sentences, one.speakers) for one in documents]))
        if not (shard := folder / f"{sha256(key.encode()).hexdigest()}.pickle").exists():
            with atomic_path(shard) as partial:
                partial.write_bytes(pickle.dumps([teacher_output(model(), one) for one in documents]))
        yield from pickle.loads(shard.read_bytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a corpus, whose own labels are not read")
    parser.add_argument("teacher", help="an archive or a coref:// name")
    parser.add_argument("folder", type=Path)
    print(f"{sum(1 for _ in teacher_outputs(**vars(parser.parse_args())))} documents")

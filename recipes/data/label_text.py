"""Writes the model-labelled text that `english-fast` learns from."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from more_itertools import chunked

import coref_ext
from coref_ext.document import Document
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data

# GAP's passages are short. Joined, they train as quickly as other text, and their people compete as antecedents.
PASSAGES_JOINED = 10


def unlabelled(long: str, short: str) -> Iterator[Document]:
    """The sentences of two corpora, and none of their labels."""
    yield from (Document(document.sentences, document.id) for document in read_data(long))
    for passages in chunked(read_data(short), PASSAGES_JOINED):
        yield Document(list(chain.from_iterable(passage.sentences for passage in passages)), passages[0].id)


def label(model: str, output: str, long: str = "coref://litbank/0/train", short: str = "coref://gap/train") -> None:
    """Write the text of a corpus of long documents and one of short passages, with `model`'s clusters."""
    results = coref_ext.load(model).resolve_all(unlabelled(long, short))
    write_file((replace(result.document, clusters=result.clusters) for result in results), output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("output", help="a .jsonl file")
    label(**vars(parser.parse_args()))

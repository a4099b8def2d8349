"""Model-made labels without their text, which is other people's: `strip` takes it out, and `restore` puts it back."""

import argparse
import json
import lzma
from hashlib import sha256
from pathlib import Path

from coref_ext.common.storage import atomic_path
from coref_ext.dataset_readers.model_labelled import read_model_labelled
from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import format_line
from coref_ext.resources import read_data
from recipes.data.teacher_labels import to_json


def digest(document: Document) -> str:
    """Labels count words, so they fit only a text that is split into the same ones."""
    return sha256(json.dumps(document.words).encode()).hexdigest()[:16]


def strip(labelled: str, output: Path) -> None:
    """Write the labels alone, each document's under the digest of its words."""
    labels = {digest(one): [one.clusters, to_json(one)["teacher"]] for one in read_model_labelled(labelled)}
    with atomic_path(output) as partial:
        partial.write_bytes(lzma.compress(json.dumps(labels, separators=(",", ":")).encode()))


def restore(labels: Path, text: str, output: Path) -> None:
    """Write `text` with the labels that `strip` stored for its words."""
    stored = json.loads(lzma.decompress(labels.read_bytes()))
    with atomic_path(output) as partial, partial.open("w", encoding="utf-8") as file:
        for document in read_data(text):
            if digest(document) not in stored:
                raise InputError(f"{labels} has no labels for the words of {document.id}: label them again", text)
            clusters, teacher = stored[digest(document)]
            file.write(format_line(to_json(document) | {"clusters": clusters, "teacher": teacher}) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    stripping, restoring = commands.add_parser("strip"), commands.add_parser("restore")
    stripping.add_argument("labelled", help="what teacher_labels.py wrote")
    stripping.add_argument("output", type=Path, help="a .json.xz file")
    stripping.set_defaults(run=strip)
    restoring.add_argument("labels", type=Path, help="what `strip` wrote")
    restoring.add_argument("text")
    restoring.add_argument("output", type=Path, help="a .jsonl file")
    restoring.set_defaults(run=restore)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)

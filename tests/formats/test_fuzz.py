"""Damaged input is read soundly or refused clearly. Set FUZZ_ROUNDS for a longer run."""

import gzip
import json
import os
import random

import pytest

from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json, document_to_json
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data

pytestmark = pytest.mark.filterwarnings("ignore::coref_ext.errors.DataWarning")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "200"))
PIECES = [
    *(piece.encode() for piece in '\t\n\r\0 ()|[]{}",:#-_.=01²٣\u2028\ufeff'),
    *(b"\xff", b"\\ud800", b"\n\n", b"9" * 5000, b"[1/2]", b"1.1", b"Entity=", b"Speaker=%ff", b"null"),
    *(b"\n#begin document\n", b"\n#end document\n", b"\n# newdoc\n", b"\n# global.Entity = a-eid\n"),
]
VALUES = [
    None,
    True,
    0,
    -1,
    1,
    10**30,
    0.5,
    float("nan"),
    "",
    "-",
    "a b",
    "\ud800",
    [],
    {},
    [[]],
    [0, 0],
    ["a"],
    [[0, 1]],
]


def damaged(content, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(content) + 1)
        other = draw.randrange(len(content) + 1)
        piece = draw.choice([b"", content[other : other + 30], *draw.choices(PIECES, k=4)])
        content = content[:start] + piece + content[start + draw.choice([0, 0, 1, 1, 2, 8, 60]) :]
    return content


def altered(value, draw):
    if not value or not isinstance(value, list | dict) or draw.random() < 0.2:
        return draw.choice(VALUES)
    copy = value.copy()
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = altered(value[key], draw)
    return copy


def check_sound(document, folder):
    spans = [span for cluster in document.clusters or [] for span in cluster]
    assert len(set(spans)) == len(spans)
    assert all(0 <= first <= last < len(document.words) for first, last in spans)
    assert all(document.sentences) and all(document.clusters or [])
    assert document.speakers is None or len(document.speakers) == len(document.words)
    for ending in ("jsonl", "conll", "conllu"):
        try:
            write_file([document], folder / f"out.{ending}")
        except InputError:
            assert ending != "jsonl"
        else:
            (again,) = read_data(folder / f"out.{ending}")
            assert again.sentences == document.sentences
            assert len(again.clusters or []) == len(document.clusters or [])
            # CoNLL-U comes back as it was, and a document with no id there is named after its file.
            assert document.id in (again.id, None) or (ending, document.id, again.id) == ("conllu", "sample", "out")


@pytest.mark.parametrize("kind", ["conll", "conllu", "jsonl", "gap", "loose"])
def test_damaged_files(read, samples, tmp_path, kind):
    draw = random.Random(kind)
    clean = samples.get(kind, "1 Mara (1)\n2 left -\n\n1 Her (2(1)\n2 car 2)\n").encode()
    outcomes = set()
    for _ in range(ROUNDS):
        content = draw.choice([clean] * 8 + [gzip.compress(clean, mtime=0), clean.decode().encode("utf-16")])
        try:
            documents = read(damaged(content, draw))
        except InputError as error:
            assert error.source and error.cause.isprintable() and len(error.cause) < 400
            outcomes.add("refused")
        else:
            outcomes.add("read")
            for document in documents:
                check_sound(document, tmp_path)
    assert outcomes == {"read", "refused"}


def test_altered_json_values(read, samples, tmp_path):
    draw = random.Random(0)
    lines = [
        json.loads(samples["jsonl"]),
        document_to_json(read(samples["gap"])[0]),
        {"utterances": [{"speaker": "A", "text": "I left."}], "mentions": [[0, 0]], "genre": "tc", "id": 1},
        {"document": ["a", "b"], "speakers": ["A", "B"], "has_sentences": False, "predicted_clusters": [[[0, 1]]]},
    ]
    outcomes = set()
    for _ in range(ROUNDS):
        try:
            document = document_from_json(altered(draw.choice(lines), draw))
        except InputError as error:
            assert error.cause.isprintable()
            outcomes.add("refused")
        else:
            outcomes.add("read")
            check_sound(document, tmp_path)
    assert outcomes == {"read", "refused"}

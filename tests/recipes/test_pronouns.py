import random
from collections import Counter

import pytest

from benchmarks.accuracy.genres.documents import LISTING, Text, listing_of
from benchmarks.accuracy.genres.labels import BENCHMARK, read_items, read_labels, write_rows
from coref_ext.dataset_readers.partial_labels import exhaustive_pairs
from recipes.pronouns import corpus
from recipes.pronouns.choose import FOLDER, Doubt, choose, doubt
from recipes.pronouns.readings import in_turn

TEXT = "Ann met old Bo and she left her"
ANN, OLD_BO, BO, SHE, HER = (0, 3, 1), (8, 14, 1), (12, 14, 1), (19, 22, 1), (28, 31, 1)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([[ANN, SHE]], [[ANN, SHE]], None),
        ([[OLD_BO, SHE]], [[BO, SHE]], None),
        ([], [[SHE, HER]], None),
        ([[ANN, SHE]], [[BO, SHE]], (0, "different")),
        ([[ANN, SHE]], [[SHE, HER]], (0, "one-linked")),
        ([[ANN, SHE]], [[ANN, (19, 22, 0.6)]], (0.6, "unsure")),
    ],
)
def test_doubt(first, second, expected):
    assert doubt([first, second], SHE[:2], TEXT) == expected


@pytest.mark.parametrize(("doubtful", "least", "most"), [(100, 10, 10), (5, 35, 40)])
def test_a_quarter_is_random_or_more_if_few_are_in_doubt(doubtful, least, most):
    pool = {("a", (n, n + 1)): (n, Doubt(0, "different") if n < doubtful else None) for n in range(200)}
    chosen = choose(pool, 40, random.Random(0))
    assert len(chosen) == 40 and least <= Counter(chosen.values())["random"] <= most
    assert all(reason == "random" or pool[place][1] for place, reason in chosen.items())


def test_training_passages_come_densest_first():
    texts = {"thin": ("It is a long way", "train"), "dense": ("He saw it", "train"), "held": ("He saw her", "dev")}
    documents = [Text(id, "news", "text", text, split) for id, (text, split) in texts.items()]
    assert [passage.document.id for passage in in_turn(documents)] == ["dense", "thin"]


def test_no_item_is_in_a_document_that_the_benchmark_holds_out():
    held_out = {line.split("\t")[0] for line in LISTING.read_text().splitlines() if "\ttrain\t" not in line}
    listed = {line.split("\t")[0] for line in listing_of(FOLDER).read_text().splitlines()}
    items = read_items(FOLDER)
    assert held_out and {item.document for item in items} == listed and not listed & held_out
    assert len({item[1:4] for item in items}) == len(items)


@pytest.mark.parametrize("folder", [BENCHMARK, FOLDER])
def test_items_are_written_back_unchanged(folder, tmp_path):
    write_rows(read_items(folder), tmp_path / "items.jsonl")
    assert (tmp_path / "items.jsonl").read_text() == (folder / "items.jsonl").read_text()


@pytest.mark.slow
def test_the_corpus_has_nearly_every_labelled_pronoun_with_its_names_or_alone(corpora):
    labels = [one for one in read_labels(corpus.FOLDER).values() if one.none != "unclear"]
    found = [pair for document in corpus.labelled_documents() for pair in exhaustive_pairs(document)]
    alone = sum(not pair.corefer for pair in found)
    assert 0.95 <= alone / sum(bool(one.none) for one in labels) <= 1.02
    assert len(found) - alone > sum(not one.none for one in labels)

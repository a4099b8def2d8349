"""The readers against the public corpora's known counts, and against each other."""

import re
import warnings
from collections import Counter
from dataclasses import replace
from functools import cache
from operator import attrgetter

import conllu
import pytest

from coref_ext.formats.conllu.nodes import node_clusters
from coref_ext.resources import read_data
from coref_ext.resources.corpora import find_split

pytestmark = pytest.mark.filterwarnings("ignore::coref_ext.errors.DataWarning")


@pytest.fixture(scope="module")
def load(corpora):
    """The documents at a path, and how many repeated spans were removed. Each path is read once."""

    @cache
    def load(path):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            documents = list(read_data(path))
        return documents, sum(int(str(each.message).split()[-1]) for each in caught if "again" in str(each.message))

    return load


@pytest.fixture(autouse=True)
def offline(server):
    """A file that is missing from the local copy is asked of the loopback server, which has none."""


def splits(load, corpus):
    return [document for split in ("train", "dev", "test") for document in load(f"coref://{corpus}/{split}")[0]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # Removing the 6 repeated spans turns 5 pairs into singletons: the files list 7.
        ("ontogum/train", (177, 177_410, 23_320, 5_311, 12)),
        ("ontogum/dev", (30, 28_119, 3_818, 857, 2)),
        ("ontogum/test", (30, 28_397, 3_581, 858, 1)),
        ("gum/train", (177, 177_410, 49_649, 25_757, 18_750)),
        ("litbank/0/train", (80, 169_456, 23_218, 6_344, 4_635)),
        ("litbank/0/dev", (10, 20_438, 3_053, 776, 563)),
        ("litbank/0/test", (10, 20_638, 2_832, 807, 565)),
    ],
)
def test_documents_words_mentions_clusters_and_singletons(load, name, expected):
    documents, repeated = load(f"coref://{name}")
    sizes = [len(cluster) for document in documents for cluster in document.clusters]
    words = sum(len(document.words) for document in documents)
    assert (len(documents), words, sum(sizes) + repeated, len(sizes), sizes.count(1)) == expected


def test_the_commercial_split_leaves_out_five_genres(load):
    allowed = {file.stem for file in find_split("ontogum/train-commercial").files}
    left_out = {document.genre for document in load("coref://ontogum/train")[0] if document.id not in allowed}
    assert (len(allowed), left_out) == (128, {"essay", "fiction", "letter", "podcast", "whow"})
    assert not any(id.split("_")[1] in left_out for id in allowed)


def test_each_litbank_fold_covers_the_corpus(corpora):
    everything = sorted((corpora / "litbank/coref/conll").iterdir())
    for fold in range(10):
        files = [file for split in ("train", "dev", "test") for file in find_split(f"litbank/{fold}/{split}").files]
        assert sorted(file.resolve() for file in files) == everything


def test_ontogum_is_the_same_in_both_formats(load, corpora):
    full = {document.id: document for document in splits(load, "ontogum")}
    bare = list(read_data(corpora / "gum/coref/ontogum/conll"))
    assert len(bare) == len(full) == 237
    for document in bare:
        other = full[document.id]
        assert (document.clusters, document.genre, document.source.has_sentences) == (
            other.clusters,
            other.genre,
            False,
        )
        assert [word or "|" for word in document.words] == other.words  # One file has lost a "|".


def test_gum_is_the_same_in_both_formats(load, corpora):
    named = {document.id: document for document in splits(load, "gum")}
    with_syntax = {document.id: document for document in read_data(corpora / "gum/dep")}
    assert len(named) == len(with_syntax) == 237
    # The files themselves differ once: this one has a bridge from "media" where "the questionnaires" needs a link.
    divided = with_syntax["GUM_news_questionnaire"]
    first, second = (next(one for one in divided.clusters if span in one) for span in [(524, 525), (632, 633)])
    assert first != second
    joined = sorted([first + second, *(one for one in divided.clusters if one not in (first, second))])
    with_syntax[divided.id] = replace(divided, clusters=joined)
    shared = attrgetter("sentences", "clusters", "speakers", "genre")
    assert [id for id in named if shared(named[id]) != shared(with_syntax[id])] == []


def test_words_sentences_and_speakers_agree_with_another_parser(corpora):
    path = corpora / "gum/coref/ontogum/conllu/GUM_conversation_grounded.conllu"
    sentences = [sentence.filter(id=lambda id: type(id) is int) for sentence in conllu.parse(path.read_text("utf-8"))]
    (document,) = read_data(path)
    assert document.sentences == [[word["form"] for word in sentence] for sentence in sentences]
    assert document.speakers == [sentence.metadata["speaker"] for sentence in sentences for _ in sentence]


def test_ancora_accounts_for_every_mention(corpora):
    (path,) = corpora.glob("corefud/*/*.conllu")
    kept = sum(len(cluster) for document in read_data(path) for cluster in node_clusters(document))
    assert kept == len(re.findall(r"\(e\d+", path.read_text("utf-8")))


def test_winobias(corpora):
    documents = list(read_data("coref://winobias/dev"))
    assert len({document.id for document in documents}) == 4 * 396
    assert Counter(document.genre for document in documents) == {"nw": 4 * 396}


@pytest.mark.parametrize(("split", "count"), [("train", 2000), ("dev", 454)])
def test_gap(corpora, split, count):
    documents = list(read_data(f"coref://gap/{split}"))
    rows = [row.split("\t") for row in find_split(f"gap/{split}").files[0].read_text("utf-8").splitlines()[1:]]
    assert len(documents) == count
    for document, row in zip(documents, rows, strict=True):
        choice = document.labels.pronoun_choice
        for span, column in zip((choice.pronoun, *choice.names), (2, 4, 7), strict=True):
            start, end = document.characters(span)
            assert start <= int(row[column + 1]) <= end - len(row[column])


def test_every_scorer_case_is_read(scorer_cases):
    files = [file for file in scorer_cases.rglob("*") if file.suffix in (".key", ".response")]
    assert len(files) == 125
    assert all(document.words for file in files for document in read_data(file))


@pytest.mark.parametrize("name", ["gum/dev", "litbank/3/test", "gap/train", "gap/dev", "winobias/dev"])
def test_a_download_passes_its_checksum_and_equals_the_local_copy(corpora, server, monkeypatch, name):
    def content_of(path):
        _, _, repository, _, inside = path.split("/", 4)
        return (corpora / repository / inside).read_bytes()

    local = find_split(name).files
    server.content_of = content_of
    monkeypatch.delenv("COREF_DATA")
    fetched = find_split(name).files
    assert server.requests
    assert [file.read_bytes() for file in fetched] == [file.read_bytes() for file in local]

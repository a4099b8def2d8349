from dataclasses import replace

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.dataset_readers.dataset_reader import DistributedInfo

from coref_ext.dataset_readers.loader import CorefLoader
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.document import Span
from coref_ext.formats.writing import write_file
from tests.support import DOCUMENTS, TRAIN, build_model, random_document, write_lines


def epoch(loader):
    return [passage for batch in loader for passage in batch["passages"]]


@pytest.mark.parametrize("ending", ["jsonl", "conll", "conllu"])
def test_the_reader_keeps_ids_sentences_speakers_genre_and_clusters(ending, tmp_path):
    written = [replace(one, genre=None if ending == "conll" else one.genre) for one in DOCUMENTS]
    write_file(written, tmp_path / f"data.{ending}")
    read = [Passage.of(instance).document for instance in CorefReader().read(tmp_path / "*")]
    assert read == written


def test_the_vocabulary_holds_genres_and_no_words():
    vocab = Vocabulary.from_instances(CorefReader().read(TRAIN))
    assert vocab.get_namespaces() == {"genres"}
    assert {"news", "fiction", "conversation"} < set(vocab.get_token_to_index_vocabulary("genres"))


def test_singletons_can_be_left_out(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", {"tokens": list("abc"), "clusters": [[[0, 0], [2, 2]], [[1, 1]]]})
    counts = [
        len(epoch(CorefLoader(CorefReader(keep_singletons=keep), path))[0].document.clusters) for keep in (True, False)
    ]
    assert counts == [2, 1]


@pytest.mark.parametrize("one_sentence", [False, True])
def test_a_long_document_is_trained_on_in_fresh_windows(one_sentence, tmp_path):
    book = replace(random_document(6000), clusters=[[Span(word, word) for word in range(0, 6000, 7)]])
    book = replace(book, sentences=[book.words]) if one_sentence else book
    write_file([book], tmp_path / "book.jsonl")
    loader = CorefLoader(CorefReader(), tmp_path / "book.jsonl", window_words=400, shuffle=True)
    epochs, seen = [epoch(loader) for _ in range(10)], set()
    assert len({frozenset(window.cut_from[1] for window in windows) for windows in epochs}) == 10
    for windows in epochs:
        assert len(windows) == len(loader) == 15
        for window in windows:
            start, words = window.cut_from[1], window.document.words
            assert 370 < len(words) <= 400
            assert words == book.words[start : start + len(words)]
            assert all((start + span.first) % 7 == 0 for span in window.document.clusters[0])
            assert one_sentence or start in book.sentence_bounds
            seen.update(range(start, start + len(words)))
    assert len(seen) == 6000


def test_epochs_follow_from_the_seed():
    first, same, other = (CorefLoader(CorefReader(), TRAIN, shuffle=True, window_words=15, seed=s) for s in (1, 1, 2))
    assert epoch(first) == epoch(same) != epoch(other)


def test_speakers_and_genre_are_hidden_at_their_rates():
    loader = CorefLoader(CorefReader(), TRAIN, hide_speakers=0.2, hide_genre=0.7)
    keys = [epoch(loader)[2].document for _ in range(400)]
    assert sum(one.speakers is None for one in keys) == pytest.approx(80, abs=25)
    assert sum(one.genre is None for one in keys) == pytest.approx(280, abs=25)


def test_workers_get_equally_many_batches_and_every_document_once(monkeypatch):
    shares = []
    for rank in range(3):
        monkeypatch.setattr("coref_ext.dataset_readers.loader.rank_and_count", lambda rank=rank: (rank, 3))
        reader = CorefReader()
        reader._set_distributed_info(DistributedInfo(3, rank))
        shares.append(epoch(CorefLoader(reader, TRAIN, shuffle=True)))
    assert [len(share) for share in shares] == [2, 2, 2]
    ids = [passage.document.id for share in shares for passage in share if passage.document.words]
    assert sorted(ids) == sorted(document.id for document in DOCUMENTS)


def test_unlabelled_data_is_refused_by_name(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", {"id": "plain", "tokens": ["Hi"]})
    with pytest.raises(ConfigurationError, match="plain has no gold `clusters`"):
        CorefLoader(CorefReader(), path)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*(multi-process|fork)")
def test_allennlps_own_loader_works_too_with_workers():
    model = build_model().train()
    loader = MultiProcessDataLoader(CorefReader(), TRAIN, batch_size=4, num_workers=1, quiet=True)
    loader.index_with(model.vocab)
    (batch,) = loader
    assert model(**batch)["loss"] == model([Passage(document) for document in DOCUMENTS])["loss"]

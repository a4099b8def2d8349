import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.modules.encoding.half_batches import even_halves, in_halves
from coref_ext.predictors.predictor import CorefPredictor
from tests.models.variants import build_variant
from tests.support import build_model, random_document, run


@pytest.fixture(autouse=True)
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


def with_threads(items):
    return [(item, torch.get_num_threads()) for item in items]


@pytest.mark.slow
@given(st.lists(st.integers(0, 3000), max_size=12))
def test_halves_are_even_and_share_nothing(sizes):
    if halves := even_halves(sizes):
        first, second = (sum(sizes[index] for index in half) for half in halves)
        assert abs(first - second) <= 0.04 * (first + second)
        assert len({*halves[0], *halves[1]}) == len(halves[0]) + len(halves[1]) >= len(sizes) - 2


def test_each_half_has_half_of_the_threads_and_what_fits_neither_has_all():
    assert in_halves(with_threads, "abcd", [300, 9000, 600, 310]) == [("a", 2), ("b", 4), ("c", 2), ("d", 2)]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 4


def test_the_halves_run_at_once():
    both = threading.Barrier(2, timeout=30)
    assert sorted(in_halves(lambda _: [both.wait()], "ab", [600, 600])) == [0, 1]


@pytest.mark.parametrize("sizes", [[], [5000], [20, 20], [2000, 900], [20_000, 20_000]])
def test_a_small_uneven_or_huge_batch_is_not_split(sizes):
    assert in_halves(with_threads, sizes, sizes) == [(size, 4) for size in sizes]


def test_nor_has_a_caller_with_threads_of_its_own_or_one_core():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(in_halves, with_threads, "ab", [600, 600]).result() == [("a", 4), ("b", 4)]
    torch.set_num_threads(1)
    assert in_halves(lambda items: [len(items)] * len(items), "ab", [600, 600]) == [2, 2]


def test_a_halfs_error_reaches_the_caller_and_leaves_the_threads_as_they_were():
    with pytest.raises(ZeroDivisionError):
        in_halves(lambda items: [1 / item for item in items], [1, 0], [600, 600])
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 4


def test_ctrl_c_does_not_wait_for_the_halves():
    caught, finished = threading.Event(), []

    def work(items):
        if items == ["b"]:
            time.sleep(0.1)  # until the caller is waiting
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(caught.wait(30))
        return items

    with pytest.raises(KeyboardInterrupt):
        in_halves(work, "ab", [600, 600])
    assert not finished
    caught.set()


@pytest.mark.slow
def test_a_model_that_has_predicted_can_be_pickled():
    model, document = build_variant("top-k edges, LoRA"), random_document(60)
    expected = run(model, document)["clusters"]
    assert run(pickle.loads(pickle.dumps(model)), document)["clusters"] == expected != [[]]


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["gnncr", "top-k edges, LoRA"])
def test_the_predictor_gives_what_each_document_gets_alone(variant):
    model, seen = build_variant(variant), set()
    documents = [random_document(length, seed) for seed, length in enumerate([400, 0, 550, 150])]
    with model.register_forward_hook(lambda *_: seen.add(threading.get_ident())):
        results = CorefPredictor(model, CorefReader()).resolve_documents(documents)
    assert len(seen) == 2
    assert any(result.clusters for result in results)
    assert [result.clusters for result in results] == [run(model, one)["clusters"][0] for one in documents]


def test_allennlps_embedders_keep_a_model_to_one_thread():
    embedders = {"tokens": {"type": "embedding", "embedding_dim": 8}}
    assert not build_model(word_encoder={"token_embedders": embedders}).predicts_in_threads

"""Requests that overlap. The model is held at its gate until all of them wait."""

import socket
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from coref_ext.document import Document
from coref_ext.predictors.batching import BATCH_WORDS
from coref_ext.server.batcher import Batcher, QueuedDocument


@pytest.fixture
def pool():
    with ThreadPoolExecutor(10) as pool:
        yield pool


def hold(service, pool, *texts) -> list[Future]:
    """The first text is inside the model, and the others are in the queue."""
    service.model.gate.clear()
    pending = []
    for number, text in enumerate(texts):
        pending.append(pool.submit(service.post, {"id": number, "text": text}))
        service.wait_until(lambda: service.model.batches and len(service.server._batcher._waiting) == len(pending) - 1)
    return pending


def test_requests_that_wait_together_share_a_batch_and_get_their_own_answers(start, pool):
    service, names = start(), ["Ann", "Bea", "Cleo", "Dora"]
    pending = hold(service, pool, *(f"{name} said she won" for name in names))
    service.model.gate.set()
    assert [each.result().json()["resolved"] for each in pending] == [f"{name} said {name} won" for name in names]
    assert service.model.batches == [["0"], ["1", "2", "3"]]


def test_a_request_that_fails_in_the_model_fails_alone(start, pool):
    service = start()
    pending = hold(service, pool, "First", "Ann won", "BOOM", "Bea won")
    service.model.gate.set()
    assert [each.result().status_code for each in pending] == [200, 200, 500, 200]
    assert service.model.batches[1] == ["1", "2", "3"]


@pytest.mark.parametrize(("limit", "accepted"), [({"max_requests": 2}, 2), ({"max_body_bytes": 100}, 4)])
def test_a_full_queue_says_when_to_come_back(start, pool, limit, accepted):
    service, text = start(**limit), "word " * 15
    pending = hold(service, pool, *[text] * accepted)
    refused = service.post({"text": text})
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    service.model.gate.set()
    assert {each.result().status_code for each in pending} == {200}
    assert service.post({"text": text}).status_code == 200


@pytest.mark.parametrize(("limit", "uploads"), [({"max_requests": 2}, 2), ({"max_body_bytes": 100}, 4)])
def test_uploads_under_way_fill_the_queue_until_their_clients_leave(start, limit, uploads):
    service = start(**limit)
    with ExitStack() as stack:
        for _ in range(uploads):
            connection = stack.enter_context(socket.create_connection(service.address, timeout=60))
            connection.sendall(b"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n" + b" " * 99)
        service.wait_for_requests(uploads)
        assert service.post({"text": "Ann won"}).status_code == 503
    service.wait_for_requests(0)
    assert service.post({"text": "Ann won"}).status_code == 200


def test_a_refused_upload_gives_its_room_back(start):
    client = start(max_body_bytes=100).client
    assert {client.post("/resolve", content=[b" " * 90] * 2).status_code for _ in range(5)} == {413}
    assert client.post("/resolve", json={"text": "Ann won"}).status_code == 200


def test_a_client_that_leaves_gives_up_its_place(start, pool):
    service = start()
    hold(service, pool, "First")
    with socket.create_connection(service.address, timeout=60) as connection:
        connection.sendall(
            b'POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 22\r\n\r\n{"id": 1, "text": "a"}'
        )
        service.wait_for_requests(2)
    service.wait_for_requests(1)
    service.model.gate.set()
    assert service.post({"id": 2, "text": "a"}).status_code == 200
    assert service.model.batches == [["0"], ["2"]]


def test_stopping_refuses_the_new_and_finishes_the_accepted(start, pool):
    service = start()
    pending = hold(service, pool, "Ann said she won", "Bea said she won")
    service.server.stop()

    def is_refused():
        with socket.socket() as connection:
            return connection.connect_ex(service.address) != 0

    service.wait_until(is_refused)
    service.model.gate.set()
    assert [each.result().json()["resolved"] for each in pending] == ["Ann said Ann won", "Bea said Bea won"]
    service.wait_until(lambda: not service.thread.is_alive())


def test_a_paragraph_does_not_wait_for_the_book_behind_it():
    sizes = []

    def resolve(documents):
        sizes.append([len(document.words) for document in documents])
        return documents

    batcher = Batcher(resolve)
    batcher.submit([QueuedDocument(Document([["a"] * size]), repr) for size in (5, 6, 2 * BATCH_WORDS, 7)])
    batcher.close()
    batcher.run()
    assert sizes == [[5, 6], [2 * BATCH_WORDS], [7]]

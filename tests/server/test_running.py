"""Clients that stall are closed, and those that wait for the model are not."""

import json
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
REFUSED = b"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n"


def is_closed(connection, trickle):
    """Reads until the server closes, and sends `trickle` whenever it is silent."""
    try:
        for _ in range(1000):
            if not select.select([connection], [], [], 0.02)[0]:
                connection.sendall(trickle)
            elif not connection.recv(65536):
                return True
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize(
    ("sent", "trickle"),
    [(b"", b""), (HEALTH[:-4], b""), (HEALTH[:-4], b"a"), (HEALTH, b""), (HEALTH, b"G"), (REFUSED, b" ")],
    ids=["silent", "stalled", "trickling", "idle after an answer", "trickling after one", "sending a refused body"],
)
def test_a_client_that_stalls_is_closed(start, sent, trickle):
    with socket.create_connection(start(header_seconds=0.2).address, timeout=60) as connection:
        connection.sendall(sent)
        assert is_closed(connection, trickle)


def test_a_client_that_waits_for_the_model_is_kept(start):
    service = start(header_seconds=0.5)
    service.model.gate.clear()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(service.post, {"text": "Ann won"})
        service.wait_until(lambda: service.model.batches)
        with socket.create_connection(service.address, timeout=60) as later:
            assert is_closed(later, b"")
        service.model.gate.set()
        assert pending.result().status_code == 200


@pytest.mark.parametrize("transfer_seconds", [0.5, 60])
def test_an_unread_answer_is_kept_for_its_time_and_no_longer(start, transfer_seconds):
    service = start(header_seconds=0.5, transfer_seconds=transfer_seconds)
    service.server._listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)  # which connections inherit
    body = json.dumps([{"text": "Ann won. " * 1000}] * 5).encode()
    with socket.create_connection(service.address, timeout=60) as connection:
        connection.sendall(b"POST /resolve HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        assert connection.recv(12) == b"HTTP/1.1 200"
        with socket.create_connection(service.address, timeout=60) as later:
            assert is_closed(later, b"")
        if transfer_seconds < 60:
            service.server.stop()
            service.wait_until(lambda: not service.thread.is_alive())
        answer = b""
        with suppress(ConnectionError), connection.makefile("rb") as rest:
            answer = rest.read()
        assert answer.endswith(b"}]") == (transfer_seconds == 60)

"""Listen, serve and stop.

HTTP runs in a thread and the model in the caller's, since only the main thread may split a batch over a CPU's cores.
"""

import asyncio
import ipaddress
import signal
import socket
import threading
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from coref_ext.errors import CorefError
from coref_ext.server.app import build_app
from coref_ext.server.batcher import Batcher
from coref_ext.server.service import Backend, Service
from coref_ext.server.settings import Settings


def listen(host: str, port: int) -> socket.socket:
    """A socket that listens at this address. Port 0 takes any free port."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CorefError(f"cannot listen on {host}, port {port}: {str(error.strerror).split(' (')[0]}") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Such as http://127.0.0.1:8000."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    """Whether only this machine can reach the socket."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


class Server:
    """Serves `predictor` on `listener`. `model_name` is what /health and the page call it."""

    def __init__(self, predictor: Backend, listener: socket.socket, settings: Settings, model_name: str) -> None:
        self._listener = listener
        self._batcher = Batcher(predictor.resolve_documents)
        app = build_app(Service(self._batcher, predictor, settings), settings, model_name)
        # uvicorn's access log would show a query, and people put text there by mistake.
        config = uvicorn.Config(
            app, http=_timed_protocol(settings), access_log=False, log_config=None, lifespan="off", ws="none"
        )
        self._http = uvicorn.Server(config)

    def run(self) -> None:
        """Return after `stop`, once every accepted request has its answer."""
        threading.Thread(target=self._serve_http, name="http", daemon=True).start()
        self._batcher.run()
        if not self._http.should_exit:
            raise CorefError("the HTTP server stopped by itself")

    def stop(self) -> None:
        """Take no more requests."""
        self._http.should_exit = True

    def stop_on_signals(self) -> None:
        """SIGTERM and Ctrl-C call `stop`. A Ctrl-C after that interrupts at once."""

        def handle(*_: object) -> None:
            self.stop()
            signal.signal(signal.SIGINT, signal.default_int_handler)

        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, handle)

    def _serve_http(self) -> None:
        try:
            self._http.run([self._listener])
        finally:
            self._batcher.close()


def _timed_protocol(settings: Settings) -> type[asyncio.Protocol]:
    """uvicorn's HTTP, with a time limit on a request's headers and on an answer that the client does not read.

    uvicorn's own timer starts only after a response, and any byte stops it for good.
    """

    class TimedProtocol(H11Protocol):
        _timer: asyncio.TimerHandle

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._wait()

        def on_response_complete(self) -> None:
            self._timer.cancel()
            self._wait()
            super().on_response_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            self._timer.cancel()
            super().connection_lost(exc)

        def _wait(self) -> None:
            unsent = self.transport.get_write_buffer_size()
            seconds = settings.transfer_seconds if unsent else settings.header_seconds
            self._timer = self.loop.call_later(seconds, self._check, unsent)

        def _check(self, unsent: int) -> None:
            is_answering = self.cycle is not None and not self.cycle.response_complete  # `Service` times the body
            if self.transport.get_write_buffer_size() < unsent or (is_answering and not unsent):
                self._wait()
            else:
                self.transport.abort()  # `close` would wait for the client to read

    return TimedProtocol

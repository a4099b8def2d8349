"""Listen, serve and stop.

HTTP runs in a thread and the model in the caller's, since only the main thread may split a batch over a CPU's cores.
"""

import ipaddress
import signal
import socket
import threading

import uvicorn

from coref_ext.errors import CorefError
from coref_ext.server.app import build_app
from coref_ext.server.batcher import Batcher
from coref_ext.server.connections import timed_protocol
from coref_ext.server.service import Resolving, Service
from coref_ext.server.settings import Settings


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free port."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CorefError(f"cannot listen on {host}, port {port}: {str(error.strerror).split(' (')[0]}") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


class Server:
    """Serves `predictor` on `listener`. `model_name` is what /health and the page call it."""

    def __init__(self, predictor: Resolving, listener: socket.socket, settings: Settings, model_name: str) -> None:
        self._listener = listener
        self._batcher = Batcher(predictor.resolve_documents)
        app = build_app(Service(self._batcher, predictor, settings), settings, model_name)
        # uvicorn's access log would show a query, and people put text there by mistake.
        config = uvicorn.Config(
            app, http=timed_protocol(settings), access_log=False, log_config=None, lifespan="off", ws="none"
        )
        self._http = uvicorn.Server(config)

    def run(self) -> None:
        """Return after `stop`, once every accepted request has its answer."""
        threading.Thread(target=self._serve_http, name="http", daemon=True).start()
        self._batcher.run()
        if not self._http.should_exit:
            raise CorefError("the HTTP server stopped by itself")

    def stop(self) -> None:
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

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from coref_ext.resources import repositories


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        """As the Hugging Face hub answers."""
        content = self.server.content_of(self.path)
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "0" * 40, "ETag": "1" * 40, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        content = server.content_of(self.path)
        if content is None or fault == "busy":
            self.send_error(404 if content is None else 503)
            return
        if fault == "slow":
            server.finished.wait(0.5)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"drop": content[:-1], "stall": content[:1], "corrupt": content[::-1]}.get(fault, content))
        if fault == "stall":
            server.finished.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server that stands in for GitHub. Each request meets the next of its `faults`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.faults, server.finished = [], [], threading.Event()
        server.content_of = lambda path: None
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("COREF_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(repositories, "RAW_FILES_URL", server.url)
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()

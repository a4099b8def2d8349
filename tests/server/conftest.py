"""The real server on a free port of 127.0.0.1, around a model simple enough to know its answers."""

import threading
import time
from contextlib import ExitStack

import httpx
import pytest

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping, Join
from coref_ext.errors import InputError
from coref_ext.resolution import Resolution
from coref_ext.server.running import Server, listen, url_of
from coref_ext.server.settings import Settings


class FirstWordModel:
    """Links each "she" to the first word. It fails on "BOOM", and waits at its gate while that is shut."""

    def __init__(self):
        self.batches = []
        self.gate = threading.Event()
        self.gate.set()

    max_words = 5000

    def checked(self, document):
        if len(document.words) > 5000:
            raise InputError("the document has too many words")
        return document

    def checked_options(self, options):
        if options.singletons:
            raise InputError("singletons needs a model that has learned them")
        return options

    def resolve_documents(self, documents):
        self.batches.append([document.id for document in documents])
        assert self.gate.wait(60)
        results = []
        for document in documents:
            if "BOOM" in document.words:
                raise KeyError(document.as_text.text)
            links = [Span(at, at) for at, word in enumerate(document.words) if at and word.lower() == "she"]
            clusters = [[Span(0, 0), *links]] if links else []
            confidences = [[0.99] * len(cluster) for cluster in clusters]
            grouping = Grouping(clusters, confidences, [Join(link, Span(0, 0), 0.99) for link in links])
            results.append(Resolution(document, clusters, confidences, grouping=grouping))
        return results


class Running:
    def __init__(self, stack, settings):
        self.model = FirstWordModel()
        listener = stack.enter_context(listen("127.0.0.1", 0))
        self.url, self.address = url_of(listener), listener.getsockname()
        self.server = Server(self.model, listener, settings, "first-word")
        self.thread = threading.Thread(target=self.server.run, daemon=True)
        self.thread.start()
        stack.callback(self.thread.join)
        stack.callback(self.server.stop)
        self.client = stack.enter_context(httpx.Client(base_url=self.url, trust_env=False, timeout=60, verify=False))
        stack.callback(self.model.gate.set)

    def post(self, value, **keywords):
        return self.client.post("/resolve", json=value, **keywords)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def wait_for_requests(self, number):
        self.wait_until(lambda: self.client.get("/health").json()["requests"] == number)


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda **settings: Running(stack, Settings(**settings))


@pytest.fixture(scope="module")
def service():
    with ExitStack() as stack:
        yield Running(stack, Settings(max_body_bytes=50_000, max_documents=10))

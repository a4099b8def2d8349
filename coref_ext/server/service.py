"""One request from start to end: read within the limits, parsed, queued and answered."""

import asyncio
import json
import logging
import time
import traceback
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from difflib import get_close_matches
from functools import partial
from math import ceil
from typing import Any, NamedTuple, Protocol, TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from coref_ext.containers.base import ColumnError
from coref_ext.document import Document
from coref_ext.errors import InputError, MissingExtraError, located, unknown_name
from coref_ext.formats.checks import shown
from coref_ext.formats.json.lines import document_from_json, parse_line
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import OPTION_NAMES, RewriteOptions
from coref_ext.rewriting.rewriter import check_language
from coref_ext.server.batcher import Batcher, QueuedDocument
from coref_ext.server.settings import Settings

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Order(NamedTuple):
    """What is asked for one document. `id` is as it was written, so a number stays a number."""

    document: Document
    options: RewriteOptions
    id: str | int | None


class Backend(Protocol):
    """What the service needs of `CorefPredictor`."""

    @property
    def max_words(self) -> int:
        """The longest document that the model takes."""

    def checked(self, document: Document) -> Document:
        """The document, or an `InputError` if the model cannot take it."""

    def checked_options(self, options: RewriteOptions) -> RewriteOptions:
        """The options, or an `InputError` if the model cannot follow them."""

    def resolve_documents(self, documents: Sequence[Document]) -> list[Resolution]:
        """Resolve one batch."""


class Service:
    """Used from the event loop only. The `predictor` refuses what its model cannot do before it is queued."""

    def __init__(self, batcher: Batcher, predictor: Backend, settings: Settings) -> None:
        self._batcher = batcher
        self.predictor = predictor
        self.settings = settings
        # Splitting a book into words takes seconds, which the event loop cannot spare. The tokenizer wants one thread.
        self._parser = ThreadPoolExecutor(1, thread_name_prefix="parser")
        self.requests = 0  # being uploaded, or waiting for their answer
        self._bytes = 0
        self._last_seconds = 0.0

    @asynccontextmanager
    async def body(self, request: Request, parts: int = 1) -> AsyncIterator[bytes]:
        """The request's body, which may be `parts` times the limit. Any failure in the block is an `HTTPException`."""
        started = time.monotonic()
        try:
            async with self._admitted(request, parts) as body:
                yield bytes(body)
            logger.info("200 in %.0f ms", 1000 * (time.monotonic() - started))
        except HTTPException:
            raise
        except ClientDisconnect:
            raise HTTPException(499, "the client left") from None
        except ColumnError as error:
            raise HTTPException(422, {"error": str(error), "columns": list(error.columns)}) from None
        except (InputError, MissingExtraError) as error:
            raise HTTPException(422, str(error)) from None
        except Exception as error:
            # The error's message may quote the user's text, so only its type and place are logged.
            logger.error("%s, at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            raise HTTPException(500, f"the server failed on this request, with {type(error).__name__}") from None

    async def off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        """Do slow work, such as reading a file, while the event loop goes on."""
        return await asyncio.get_running_loop().run_in_executor(self._parser, work, *arguments)

    async def resolve(self, request: Request, orders: list[Order], write: Callable[[Order, Resolution], T]) -> list[T]:
        """What `write` makes of each order's result."""
        items = [QueuedDocument(order.document, partial(write, order)) for order in orders]
        self._batcher.submit(items)
        return await _answers(items, request)

    def can_follow(self, name: str) -> bool:
        """Whether the model can follow the option of this name."""
        try:
            self.predictor.checked_options(RewriteOptions().updated({name: getattr(RewriteOptions(), name) or True}))
        except InputError:
            return False
        return True

    def checked(self, order: Order) -> Order:
        """The order, or an `InputError` if the model cannot take it."""
        check_language(order.document)
        self.predictor.checked(order.document)
        self.predictor.checked_options(order.options)
        return order

    @asynccontextmanager
    async def _admitted(self, request: Request, parts: int) -> AsyncIterator[bytearray]:
        """The request's body. It counts against the limits from its first byte until it is answered."""
        self.check_size(int(request.headers.get("content-length", 0)) / parts)
        if request.headers.get("content-encoding", "identity") != "identity":
            raise HTTPException(415, "the body is compressed: send it as it is")
        body = bytearray()
        self.requests += 1
        try:
            self._check_room()
            await self._upload(request, body, parts)
            started = time.monotonic()
            yield body
            self._last_seconds = time.monotonic() - started
        finally:
            self.requests -= 1
            self._bytes -= len(body)

    async def _upload(self, request: Request, body: bytearray, parts: int) -> None:
        try:
            async with asyncio.timeout(self.settings.transfer_seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._bytes += len(chunk)  # what has come, since a promised length costs a client nothing
                    self.check_size(len(body) / parts)
                    self._check_room()
        except TimeoutError:
            cause = f"the body did not arrive within {self.settings.transfer_seconds:g} seconds"
            raise HTTPException(408, cause, {"Connection": "close"}) from None

    def check_size(self, size: float) -> None:
        """Refuses a body of this many bytes, if that is past the limit."""
        if size > (limit := self.settings.max_body_bytes):
            raise HTTPException(413, f"the body is larger than the limit of {limit:,} bytes (--max-body-bytes)")

    def _check_room(self) -> None:
        if self.requests > self.settings.max_requests or self._bytes > self.settings.max_queued_bytes:
            # The time that the last request took is about the time that the queue needs to turn over.
            wait = min(60, max(1, ceil(self._last_seconds)))
            raise HTTPException(503, "the queue is full: try again shortly", {"Retry-After": str(wait)})

    def orders(self, body: bytes, options: RewriteOptions) -> tuple[list[Order], bool]:
        """The body's orders, and whether they came as a list."""
        try:
            value = parse_body(body)
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        values = value if isinstance(value, list) else [value]
        if len(values) > (limit := self.settings.max_documents):
            raise HTTPException(413, f"the list has {len(values):,} documents, and the limit is {limit:,}")
        orders = []
        for index, each in enumerate(values):
            with located(f"item {index} of the list" if values is value else None):
                orders.append(self.checked(read_order(each, options, self.predictor.max_words)))
        return orders, values is value


async def _answers(items: list[QueuedDocument], request: Request) -> list[Any]:
    """If the client leaves or one document fails, those that still wait leave the queue."""
    answers = asyncio.gather(*(asyncio.wrap_future(item.answer) for item in items))
    answers.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio logs its message
    left = asyncio.ensure_future(request.receive())  # with the body read, the only message to come is a disconnect
    try:
        both: list[asyncio.Future[Any]] = [answers, left]
        await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
        if not answers.done():
            raise ClientDisconnect
        return answers.result()
    finally:
        left.cancel()
        answers.cancel()
        for item in items:
            item.answer.cancel()


def parse_body(body: bytes) -> object:
    """The JSON value, whatever Content-Type says: `curl -d` calls it a form."""
    try:
        return parse_line(body.decode(json.detect_encoding(body)))
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start + 1} of the body is not valid {error.encoding.upper()}") from None
    except InputError as error:
        raise InputError(f'{error.cause}. Send an object such as {{"text": "..."}}, or a list of them') from None


def read_order(value: Any, options: RewriteOptions, max_words: int) -> Order:
    """The object's own options win over `options`."""
    if not isinstance(value, dict):
        raise InputError(f'expected an object such as {{"text": "..."}}, not {shown(value)}')
    # Other keys are passed over, as on a JSON line, but an option that is meant must not be.
    if isinstance(value.get("options"), dict):
        raise InputError("give each option beside the text, not inside 'options'")
    for key in value:
        if key not in OPTION_NAMES and len(key) < 30 and get_close_matches(key.lower(), OPTION_NAMES, cutoff=0.88):
            raise InputError(unknown_name("option", key, OPTION_NAMES))
    options = options.updated({name: value.get(name) for name in OPTION_NAMES})
    id = value.get("doc_key") if value.get("id") is None else value["id"]
    return Order(document_from_json(value, gold=False, max_words=max_words), options, id)

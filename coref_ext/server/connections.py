"""Closes connections that stall. uvicorn's own timer starts only after a response, and any byte stops it for good."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from coref_ext.server.settings import Settings


def timed_protocol(settings: Settings) -> type[asyncio.Protocol]:
    """uvicorn's HTTP, with a time limit on a request's headers and on an answer that the client does not read."""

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

"""The service's limits, and who may use it."""

from dataclasses import dataclass, field

from coref_ext.server.sites import Sites

TOKEN_VARIABLE = "COREF_TOKEN"


@dataclass(frozen=True)
class Settings:
    token: str | None = field(default=None, repr=False)  # if set, resolving needs it as a bearer token
    max_body_bytes: int = 2_000_000
    max_requests: int = 128  # being uploaded, or waiting for their answer
    max_documents: int = 1000  # in one request
    header_seconds: float = 10  # for a request's headers to arrive, from the connection or the last answer
    transfer_seconds: float = 60  # for a body to arrive, and for the client to read more of an answer
    sites: Sites = field(default_factory=Sites)

    @property
    def max_queued_bytes(self) -> int:
        """The bodies of all requests, as far as they have come. As words, text takes some 40 times its size."""
        return 4 * self.max_body_bytes

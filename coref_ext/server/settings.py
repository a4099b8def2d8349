"""The service's limits and its token."""

from dataclasses import dataclass, field

TOKEN_VARIABLE = "COREF_TOKEN"


@dataclass(frozen=True)
class Settings:
    token: str | None = field(default=None, repr=False)  # if set, resolving needs it as a bearer token
    max_body_bytes: int = 2_000_000
    max_requests: int = 128  # accepted and not yet answered
    max_documents: int = 1000  # in one request
    upload_seconds: float = 60  # for a body to arrive; a stalled one would hold up a shutdown

    @property
    def max_queued_bytes(self) -> int:
        """The bodies of all accepted requests together. As words and offsets, text takes some 40 times its size."""
        return 4 * self.max_body_bytes

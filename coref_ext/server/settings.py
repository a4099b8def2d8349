"""The service's limits, and who may use it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

_SITE = re.compile(r"(?:https?://)?([\w.-]+?|\[[\da-f:.]+\])\.?(?::\d+)?/?", re.ASCII)
_ADDRESS = re.compile(r"[\d.]+|\[.*\]")
TOKEN_VARIABLE = "COREF_TOKEN"


def name_in(site: str) -> str | None:
    """The host's name: "example.org" for "https://Example.org:8443". None if `site` is no host or origin."""
    return found[1] if (found := _SITE.fullmatch(site.lower())) else None


@dataclass(frozen=True)
class Sites:
    """Which sites may call the service, so that a web page that its user visits cannot.

    A page can post to any address, but the browser then names the page in `Origin`. A page can also point its own name
    at our address (DNS rebinding), but that name is then in `Host`. A client that sends neither header is no browser,
    and is let in. Names are as `name_in` gives them.
    """

    own: Collection[str | None] = ()  # this machine's names, besides localhost
    allowed: Collection[str | None] = ()  # the user's, as `Host` or as `Origin`: a proxy may pass on only the second
    any_host: bool = False

    def refusal(self, host: str | None, origin: str | None) -> str | None:
        """Why a request with these headers is refused, if it is."""
        if host and not self.any_host and not self._is_ours(name_in(host)):
            return f"the Host {host!r} is not this server's: if it should be, start the server with --allow-host NAME"
        if origin and origin.partition("://")[2] != host and name_in(origin) not in self.allowed:
            return f"the Origin {origin!r} is another site: if it is yours, start the server with --allow-host NAME"
        return None

    def _is_ours(self, name: str | None) -> bool:
        if name is None:
            return False
        return name in ("localhost", *self.own, *self.allowed) or _ADDRESS.fullmatch(name) is not None


@dataclass(frozen=True)
class Settings:
    """How the service is set up. `coref-ext serve` has flags for some of these."""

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

"""`coref-ext serve`."""

import logging
import os
import secrets
import socket
import warnings
from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.model_options import Device, Model, Overrides, load_model
from coref_ext.errors import CorefError, DataWarning, needs_extra
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.server.settings import TOKEN_VARIABLE, Settings, Sites, name_in


def serve(
    model: Model = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_body_bytes: Annotated[int, typer.Option(min=1, help="A larger body gets 413.")] = Settings.max_body_bytes,
    max_requests: Annotated[
        int, typer.Option(min=1, help="With this many unanswered, the next gets 503.")
    ] = Settings.max_requests,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name that clients reach the server by, such as a proxy's. Repeatable."),
    ] = None,
    no_token: Annotated[
        bool, typer.Option("--no-token", help="Make no token: anyone who can reach the address can use it.")
    ] = False,
    device: Device = None,
    overrides: Overrides = "{}",
) -> None:
    """Serve POST /resolve, GET /health, the API's docs at /docs, and a page at /.

    If the environment has COREF_TOKEN, resolving needs it as a bearer token. Without it, a token is made and
    printed where other machines can reach the address.
    """
    with needs_extra("server"):
        from coref_ext.server.running import Server, is_loopback, listen, url_of

    token, allowed = _token(), [_allowed_name(site) for site in allow_host or []]
    if token and no_token:
        raise CorefError(f"--no-token cannot go with {TOKEN_VARIABLE}: unset it, or leave the flag out")
    if not host.strip():  # as from an unset shell variable; to a socket it would mean every address
        raise CorefError("--host is empty: give 127.0.0.1 for this machine, or 0.0.0.0 for all")
    with listen(host.strip(), port) as listener:  # first, so that a port in use is reported at once
        is_public = not is_loopback(listener)
        if is_public and not token and not no_token:
            token = secrets.token_hex(24)
            typer.echo(f"Clients must send the header 'Authorization: Bearer {token}'", err=True)
            typer.echo(f"Set {TOKEN_VARIABLE} to keep one token across restarts, or give --no-token for none", err=True)
        # Other machines know this one by names that it cannot list. A token keeps web pages out under any name.
        own = [name_in(host.strip()), name_in(socket.gethostname())]
        sites = Sites(own, allowed, any_host=is_public and token is not None)
        settings = Settings(token, max_body_bytes, max_requests, sites=sites)
        resolver = load_model(model, device, overrides)
        resolver.resolve("Mara said she won.").rewrite()  # The first call is slow, and no client should wait for it.
        name = model if model.startswith("coref://") else Path(model).name
        server = Server(resolver.predictor, listener, settings, name)
        server.stop_on_signals()
        _log_requests()
        typer.echo(f"Serving {name} at {url_of(listener)}", err=True)
        server.run()


def _token() -> str | None:
    if (token := os.environ.get(TOKEN_VARIABLE)) is None:
        return None
    token = token.strip()  # A file of secrets usually ends in a line break.
    if not token or not token.isascii() or not token.isprintable():
        raise CorefError(f"{TOKEN_VARIABLE} is set, but is empty or not printable ASCII: give it a token, or unset it")
    return token


def _allowed_name(site: str) -> str:
    if (name := name_in(site.strip())) is None:
        raise CorefError(f"--allow-host takes one name in ASCII, such as coref.example.org, not {site!r}")
    return name


def _log_requests() -> None:
    warnings.simplefilter("ignore", DataWarning)  # They quote the user's text.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("coref_ext.server")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False

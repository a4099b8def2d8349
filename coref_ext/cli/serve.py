"""`coref-ext serve`."""

import logging
import os
import warnings
from pathlib import Path
from typing import Annotated

import typer

from coref_ext.cli.model_options import CudaDevice, Model, Overrides, load_model
from coref_ext.errors import CorefError, DataWarning
from coref_ext.extras import needs_extra
from coref_ext.resources.shipped import DEFAULT_MODEL
from coref_ext.server.settings import TOKEN_VARIABLE, Settings


def serve(
    model: Model = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_body_bytes: Annotated[int, typer.Option(min=1, help="A larger body gets 413.")] = Settings.max_body_bytes,
    max_requests: Annotated[
        int, typer.Option(min=1, help="With this many unanswered, the next gets 503.")
    ] = Settings.max_requests,
    cuda_device: CudaDevice = None,
    overrides: Overrides = "{}",
) -> None:
    """Serve POST /resolve, GET /health, the API's docs at /docs, and a page at /.

    If the environment has COREF_TOKEN, resolving needs it as a bearer token.
    """
    with needs_extra("server"):
        from coref_ext.server.running import Server, is_loopback, listen, url_of

    settings = Settings(_token(), max_body_bytes, max_requests)
    if not host.strip():  # as from an unset shell variable; to a socket it would mean every address
        raise CorefError("--host is empty: give 127.0.0.1 for this machine, or 0.0.0.0 for all")
    with listen(host.strip(), port) as listener:  # first, so that a port in use is reported at once
        if settings.token is None and not is_loopback(listener):
            typer.echo(f"warning: anyone who can reach this address can use it: set {TOKEN_VARIABLE}", err=True)
        resolver = load_model(model, cuda_device, overrides)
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


def _log_requests() -> None:
    warnings.simplefilter("ignore", DataWarning)  # They quote the user's text.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("coref_ext.server")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False

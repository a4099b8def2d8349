"""The routes."""

import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException as AnyHTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from coref_ext.errors import unknown_name
from coref_ext.formats.json.lines import format_line
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import OPTION_NAMES, RewriteOptions
from coref_ext.server.form import render_form, render_result
from coref_ext.server.schema import FAILURES, HealthOut, LineOut, QueryOptions, request_body
from coref_ext.server.service import Order, Service, Writer
from coref_ext.server.settings import Settings, Sites

logger = logging.getLogger(__name__)


def build_app(service: Service, settings: Settings, model_name: str) -> FastAPI:
    """The FastAPI application: /resolve, /health, /docs and the page."""
    app = FastAPIOffline(
        title="coref_ext",
        summary="Finds who is who in a text, and puts names in place of pronouns.",
        version=version("coref-ext"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would send the server's address to swagger.io
        exception_handlers={AnyHTTPException: _refusal, RequestValidationError: _bad_query},
    )
    app.add_middleware(_site_check, settings.sites)
    guards = [] if settings.token is None else [Depends(_token_check(settings.token))]
    form = render_form(model_name, needs_token=settings.token is not None)

    async def answer(request: Request, query: QueryOptions, write: Writer) -> str | list[str]:
        started = time.monotonic()
        answers = await service.answer(request, RewriteOptions(**query.model_dump()), write)
        logger.info("200 in %.0f ms", 1000 * (time.monotonic() - started))
        return answers

    @app.post(
        "/resolve",
        dependencies=guards,
        response_model=LineOut | list[LineOut],
        responses=FAILURES,
        openapi_extra=request_body(),
    )
    async def resolve(request: Request, query: Annotated[QueryOptions, Query()]) -> Response:
        """Resolve one document, or a list of them. A document's own options win over those of the query."""
        lines = await answer(request, query, _json_line)
        return Response(lines if isinstance(lines, str) else f"[{', '.join(lines)}]", media_type="application/json")

    @app.get("/health")
    async def health() -> HealthOut:
        """Answers once the model is loaded, and also while it is busy."""
        return HealthOut(model=model_name, requests=service.requests)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(form)

    @app.post("/view", dependencies=guards, include_in_schema=False)
    async def view(request: Request, query: Annotated[QueryOptions, Query()]) -> Response:
        """The same work as /resolve, answered as the HTML that the page shows."""
        html = "".join(await answer(request, query, render_result))
        return HTMLResponse(html.encode("utf-8", "xmlcharrefreplace"))

    return app


def _json_line(order: Order, result: Resolution) -> str:
    added = {"id": order.id, "warning": result.warning}
    return format_line(result.to_json(order.options) | {key: one for key, one in added.items() if one is not None})


def _site_check(app: ASGIApp, sites: Sites) -> ASGIApp:
    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        cause = sites.refusal(request.headers.get("host"), request.headers.get("origin"))
        respond = await _refusal(request, HTTPException(403, cause)) if cause else app
        await respond(scope, receive, send)

    return checked


def _token_check(token: str) -> Callable[..., Awaitable[None]]:
    bearer = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            cause = "the token is wrong" if given else "this server needs the header 'Authorization: Bearer TOKEN'"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    return check


async def _refusal(request: Request, error: AnyHTTPException) -> Response:
    logger.info("%d", error.status_code)  # Neither the cause nor the address: both may hold the user's text.
    return Response(format_line({"error": error.detail}), error.status_code, error.headers, "application/json")


async def _bad_query(request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    name = str(fault["loc"][-1])
    known = name in OPTION_NAMES
    cause = f"{name}: {fault['msg']}, not {fault['input']!r}" if known else unknown_name("option", name, OPTION_NAMES)
    return await _refusal(request, HTTPException(422, cause))

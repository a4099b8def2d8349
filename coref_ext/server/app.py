"""The routes."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException as AnyHTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from coref_ext.errors import InputError, unknown_name
from coref_ext.formats.json.lines import format_line
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import OPTION_NAMES
from coref_ext.server import files
from coref_ext.server.form import render_form, render_result
from coref_ext.server.schema import (
    FAILURES,
    FILE_ANSWER,
    FILE_BODY,
    FileQuery,
    HealthOut,
    LineOut,
    QueryOptions,
    request_body,
)
from coref_ext.server.service import Order, Service
from coref_ext.server.settings import Settings, Sites
from coref_ext.server.wording import for_the_page

logger = logging.getLogger(__name__)
_PAGE_ROUTES = "/view"
_Refuse = Callable[[Request, AnyHTTPException], Awaitable[Response]]


def build_app(service: Service, settings: Settings, model_name: str) -> FastAPI:
    """The FastAPI application: /resolve, /resolve/file, /health, /docs and the page."""
    app = FastAPIOffline(
        title="coref_ext",
        summary="Finds who is who in a text, and puts names in place of pronouns.",
        version=version("coref-ext"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would send the server's address to swagger.io
    )
    refuse = partial(_refusal, settings)
    app.exception_handler(AnyHTTPException)(refuse)
    app.exception_handler(RequestValidationError)(partial(_bad_query, refuse))
    app.add_middleware(_site_check, settings.sites, refuse)
    guards = [] if settings.token is None else [Depends(_token_check(settings.token))]

    @app.post(
        "/resolve",
        dependencies=guards,
        response_model=LineOut | list[LineOut],
        responses=FAILURES,
        openapi_extra=request_body(),
    )
    async def resolve(request: Request, query: Annotated[QueryOptions, Query()]) -> Response:
        """Resolve one document, or a list of them. A document's own options win over those of the query."""
        async with service.body(request) as body:
            orders, is_list = await service.off_loop(service.orders, body, query.options())
            lines = await service.resolve(request, orders, _json_line)
        return Response(f"[{', '.join(lines)}]" if is_list else lines[0], media_type="application/json")

    @app.post(
        "/resolve/file",
        dependencies=guards,
        response_class=Response,
        responses=FILE_ANSWER | FAILURES,
        openapi_extra=FILE_BODY,
    )
    async def resolve_file(request: Request, query: Annotated[FileQuery, Query()]) -> Response:
        """Resolve the file that is the body, and get it back in its own format."""
        async with service.body(request) as body:
            file, results = await files.resolve(service, request, body, query)
            return await service.off_loop(files.answer, file, [result.edits() for result in results])

    @app.get("/health")
    async def health() -> HealthOut:
        """Answers once the model is loaded, and also while it is busy."""
        return HealthOut(model=model_name, requests=service.requests)

    form = render_form(model_name, settings, [*filter(service.can_follow, OPTION_NAMES)])

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(form)

    app.include_router(_page_routes(service), prefix=_PAGE_ROUTES, dependencies=guards, include_in_schema=False)
    return app


def _page_routes(service: Service) -> APIRouter:
    """The same work, answered as the HTML that the page shows."""
    routes = APIRouter()

    @routes.post("")
    async def view(request: Request, query: Annotated[QueryOptions, Query()]) -> Response:
        async with service.body(request) as body:
            orders, is_list = await service.off_loop(service.orders, body, query.options())
            if is_list:
                raise InputError("the page takes one text at a time")
            results = await service.resolve(request, orders, files.with_rewrite)
            return HTMLResponse(await service.off_loop(render_result, results))

    @routes.post("/file")
    async def view_file(request: Request, query: Annotated[FileQuery, Query()]) -> Response:
        async with service.body(request) as body:
            file, results = await files.resolve(service, request, body, query)
            return HTMLResponse(await service.off_loop(render_result, results, file))

    @routes.post("/save")
    async def save(request: Request, query: Annotated[FileQuery, Query()]) -> Response:
        """The body is a line with the edits that the user has kept, and then the file. Each may reach the limit."""
        async with service.body(request, parts=2) as body:
            edits, _, content = body.partition(b"\n")
            service.check_size(max(len(edits), len(content)))
            return await service.off_loop(files.edited, service, content, query, edits)

    return routes


def _json_line(order: Order, result: Resolution) -> str:
    added = {"id": order.id, "warning": result.warning}
    return format_line(result.to_json(order.options) | {key: one for key, one in added.items() if one is not None})


def _site_check(app: ASGIApp, sites: Sites, refuse: _Refuse) -> ASGIApp:
    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        cause = sites.refusal(request.headers.get("host"), request.headers.get("origin"))
        respond = await refuse(request, HTTPException(403, cause)) if cause else app
        await respond(scope, receive, send)

    return checked


def _token_check(token: str) -> Callable[..., Awaitable[None]]:
    bearer = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            cause = "the token is wrong" if given else "this server needs the header 'Authorization: Bearer TOKEN'"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    return check


async def _refusal(settings: Settings, request: Request, error: AnyHTTPException) -> Response:
    logger.info("%d", error.status_code)  # Neither the cause nor the address: both may hold the user's text.
    detail: Any = error.detail
    answer = detail if isinstance(detail, dict) else {"error": detail}
    if request.scope["path"].startswith(_PAGE_ROUTES):
        answer["error"] = for_the_page(error.status_code, answer["error"], settings)
    return Response(format_line(answer), error.status_code, error.headers, "application/json")


async def _bad_query(refuse: _Refuse, request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    name = str(fault["loc"][-1])
    cause = f"{name}: {fault['msg']}, not {fault['input']!r}"
    if fault["type"] == "extra_forbidden":
        query = FileQuery if request.scope["path"].endswith("/file") else QueryOptions
        cause = unknown_name("option", name, query.model_fields)
    return await refuse(request, HTTPException(422, cause))

"""A file as a request's body: its documents, within the service's limits, and the file again with edits."""

from collections.abc import Sequence
from itertools import islice, pairwise
from pathlib import PurePath
from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from pydantic import TypeAdapter, ValidationError

from coref_ext.containers.base import Container, Part, within
from coref_ext.containers.opening import open_file, output_name
from coref_ext.errors import InputError, located
from coref_ext.resolution import Resolution
from coref_ext.rewriting.edits import Edit
from coref_ext.server.schema import FileQuery
from coref_ext.server.service import Order, Service

_EDITS = TypeAdapter(list[list[tuple[int, int, str]]])  # each document's (start, end, text)


async def resolve(
    service: Service, request: Request, content: bytes, query: FileQuery
) -> tuple[Container, list[Resolution]]:
    """The open file, and a result for each of its documents."""

    def read() -> tuple[Container, list[Order]]:
        file, orders = _open(service, content, query), []
        for part in _parts(service, file):
            document = file.document_of(part, max_words=service.predictor.max_words)
            with located(None), within(part.place):
                orders.append(service.checked(Order(document, query.options(), document.id)))
        return file, orders

    file, orders = await service.off_loop(read)
    return file, await service.resolve(request, orders, with_rewrite)


def with_rewrite(order: Order, result: Resolution) -> Resolution:
    """The result under the order's options, with its rewriting done and kept."""
    result = result.with_options(order.options)
    result.rewritten()
    return result


def edited(service: Service, content: bytes, query: FileQuery, line: bytes) -> Response:
    """The file with the edits that a client gives, as a line of JSON."""
    file = _open(service, content, query)
    parts = _parts(service, file)
    try:
        # The page has grouped the edits already. With an entity each, one that is not allowed takes no other with it.
        edits = [[Edit(*one, number, 1.0) for number, one in enumerate(own)] for own in _EDITS.validate_json(line)]
    except ValidationError:
        raise InputError("the list of replacements cannot be read: resolve the file again") from None
    if len(edits) != len(parts) or not all(map(_fit, edits, parts)):
        raise InputError("the replacements do not fit this file: resolve it again")
    return answer(file, edits)


def answer(file: Container, edits: Sequence[Sequence[Edit]]) -> Response:
    """The file with these edits of each document, as a download."""
    name = quote(output_name(PurePath(file.name).name), errors="replace")
    # Set as a header, the type gets no charset: a text keeps its own encoding.
    headers = {"Content-Type": file.media_type, "Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(b"".join(file.write(edits)), headers=headers)


def _open(service: Service, content: bytes, query: FileQuery) -> Container:
    options = query.model_dump(include={"column", "format", "encoding", "track_changes"})
    return open_file(content, query.name, max_characters=service.settings.max_body_bytes, **options)


def _parts(service: Service, file: Container) -> list[Part]:
    """A packed file may hold no more text than a plain body can."""
    most, size, parts = service.settings.max_documents, 0, []
    for part in islice(file.parts(), most + 1):
        service.check_size(size := size + len(part.text))
        parts.append(part)
    if len(parts) > most:
        raise HTTPException(413, f"the file has more than the limit of {most:,} rows or messages: split it into parts")
    return parts


def _fit(edits: list[Edit], part: Part) -> bool:
    bounds = [0, *(bound for edit in edits for bound in (edit.start, edit.end)), len(part.text)]
    return all(one <= other for one, other in pairwise(bounds))

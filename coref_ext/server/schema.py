"""The shapes that the OpenAPI docs show. A body is the `JsonLine` that JSON lines are read with, plus the options."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from coref_ext.formats.json.model import JsonLine, TextWithOffsets
from coref_ext.rewriting.options import OPTION_NAMES, RewriteOptions


class QueryOptions(BaseModel):
    """The rewriting options for a whole request."""

    model_config = ConfigDict(extra="forbid")

    all_mentions: bool = Field(False, description="Replace descriptions and short names too.")
    speaker_pronouns: bool = Field(False, description='Replace "I", "you" and "we" too.')
    min_confidence: float = Field(
        RewriteOptions().min_confidence, ge=0, le=1, description="Leave a mention whose name is less sure than this."
    )
    keep_quotations: bool = Field(False, description="Change nothing inside quotation marks.")
    once_per_sentence: bool = Field(False, description="Name an entity only where its sentence has not yet.")
    singletons: bool = Field(False, description="List what is mentioned only once too, if the model has learned to.")
    descriptions: bool = Field(False, description='Replace phrases like "the company" by their names too.')

    def options(self) -> RewriteOptions:
        """As the rewriter takes them."""
        return RewriteOptions(**self.model_dump(include=set(OPTION_NAMES)))


class FileQuery(QueryOptions):
    """How to read the file that is a request's body, and the rewriting options."""

    name: str = Field("", description="The file's name, whose ending tells its kind.")
    column: str | None = Field(None, description="In a table, the column to rewrite.")
    format: str | None = Field(None, description="Its kind, where the name does not tell it.")
    encoding: str | None = Field(None, description="For text that is not Unicode. By default, detected.")
    track_changes: bool = Field(False, description="In Word, make each replacement a revision.")


class _Stretch(BaseModel):
    start: int = Field(description="Where it starts in the input, in Unicode code points.")
    end: int = Field(description="Where it ends, exclusive.")


class MentionOut(_Stretch):
    """Where the text refers to an entity."""

    text: str
    confidence: float


class EntityOut(BaseModel):
    """Someone or something, with all its mentions."""

    name: str
    aliases: list[str]
    type: str | None = Field(None, description="Such as person or place, from a model that has learned types.")
    mentions: list[MentionOut]


class QuotationOut(_Stretch):
    """Quoted speech, without its marks, and the name of its speaker if known."""

    speaker: str | None
    confidence: float | None = Field(description="That this is the speaker.")


class EditOut(_Stretch):
    """One replacement in the input."""

    text: str = Field(description="What takes its place.")
    entity: int | None = Field(description='An index into `entities`, or null for a "they" that stands for several.')
    confidence: float


class LineOut(BaseModel):
    """The answer for one document."""

    id: str | int | None = None
    resolved: str = Field(description="The text, with names in place of pronouns.")
    edits: list[EditOut] = Field(description="The changes that turn the input into `resolved`.")
    entities: list[EntityOut]
    quotations: list[QuotationOut]
    document: list[str] = Field(description="The words.")
    clusters: list[list[tuple[int, int]]] = Field(description="Each entity's mentions, as first and last word.")
    sentence_starts: list[int] | None = Field(None, description="The first word of each sentence.")
    mention_heads: list[tuple[int, int, int]] | None = Field(None, description="First word, last word and head.")
    genre: str | None = None
    language: str = Field(description="The code of the language that most of the text is in.")
    warning: str | None = Field(None, description="Present where that is not English, which alone is rewritten.")
    speakers: list[str | None] | None = Field(None, description="One for each word, where the input names them.")
    format: str | None = Field(None, description="What the text was read as, unless plain.")
    raw: TextWithOffsets | None = Field(None, description="The input, where it was text.")


class ErrorOut(BaseModel):
    """Why a request was refused."""

    error: str = Field(description="The cause.")
    columns: list[str] | None = Field(None, description="A table's columns, where `column` names none of them.")


class HealthOut(BaseModel):
    """The state of the service."""

    status: str = "ok"
    model: str
    requests: int = Field(description="Being uploaded, or waiting for their answer.")


class _Body(QueryOptions, JsonLine):
    """One document, with its own options. Give one of `text`, `tokens`, `sentences`, `utterances` and `document`."""

    model_config = ConfigDict(extra="ignore")


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """The schema with each `$ref` written out: FastAPI lists the definitions only of bodies that it reads itself."""
    if isinstance(schema, list):
        return [_inlined(one, definitions) for one in schema]
    if not isinstance(schema, dict):
        return schema
    whole = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
    return {key: _inlined(value, definitions) for key, value in whole.items() if key not in ("$defs", "title")}


def request_body() -> dict[str, Any]:
    """The OpenAPI description of the body of /resolve: one line, or a list of them."""
    schema = TypeAdapter(_Body | list[_Body]).json_schema()
    examples = {
        "one": {"summary": "One text", "value": {"text": "Mara said she won the race."}},
        "list": {
            "summary": "A list, with options",
            "value": [
                {"id": 1, "text": "Mara said **she** won.", "format": "markdown"},
                {"id": 2, "utterances": [{"speaker": "Tom", "text": "I will go."}], "speaker_pronouns": True},
            ],
        },
    }
    content = {"schema": _inlined(schema, schema["$defs"]), "examples": examples}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE_BODY = {"requestBody": {"required": True, "content": _BYTES}}
FILE_ANSWER: dict[int | str, dict[str, Any]] = {200: {"description": "The rewritten file.", "content": _BYTES}}
FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorOut, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The bearer token is missing or wrong.",
        403: "`Origin` or `Host` names another site.",
        408: "The body took too long to arrive.",
        413: "The body, or its number of documents, is past its limit.",
        422: "A document or an option cannot be used.",
        503: "The queue is full. `Retry-After` says how many seconds to wait.",
    }.items()
}

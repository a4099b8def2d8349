"""The shapes that the OpenAPI docs show. Bodies themselves are checked by the reader of JSON lines."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from coref_ext.markup.reading import FORMATS
from coref_ext.rewriting.options import RewriteOptions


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


class _Stretch(BaseModel):
    start: int = Field(description="Where it starts in the input, in Unicode code points.")
    end: int = Field(description="Where it ends, exclusive.")


class MentionOut(_Stretch):
    text: str
    confidence: float


class EntityOut(BaseModel):
    name: str
    aliases: list[str]
    type: str | None = Field(None, description="Such as person or place, from a model that has learned types.")
    mentions: list[MentionOut]


class QuotationOut(_Stretch):
    speaker: str | None


class EditOut(_Stretch):
    text: str = Field(description="What takes its place.")
    entity: int | None = Field(description='An index into `entities`, or null for a "they" that stands for several.')
    confidence: float


class RawOut(BaseModel):
    text: str
    offsets: list[tuple[int, int]] = Field(description="The start and end of each word.")


class LineOut(BaseModel):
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
    raw: RawOut | None = Field(None, description="The input, where it was text.")


class ErrorOut(BaseModel):
    error: str = Field(description="The cause.")


class HealthOut(BaseModel):
    status: str = "ok"
    model: str
    requests: int = Field(description="Being uploaded, or waiting for their answer.")


def _list(items: dict[str, Any], description: str | None = None) -> dict[str, Any]:
    return {"type": "array", "items": items} | ({"description": description} if description else {})


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def request_body() -> dict[str, Any]:
    string = {"type": "string"}
    line = _object(
        text=string | {"description": "Raw text. Give one of `text`, `tokens`, `sentences` and `utterances`."},
        tokens=_list(string),
        sentences=_list(_list(string)),
        utterances=_list(_object(speaker=string, text=string)),
        format={"enum": list(FORMATS), "description": "By default, the text says which."},
        language=string | {"description": "A code such as en. By default, the text says which."},
        characters=_list(_object(name=string, aliases=_list(string)), "People known in advance."),
        id={"type": ["string", "integer"], "description": "Comes back with the answer."},
        genre=string,
        speakers=_list({}, "One for each sentence, or for each word."),
        mentions=_list(_list({"type": "integer"}), "The only spans to cluster, as first and last word."),
        **QueryOptions.model_json_schema()["properties"],
    )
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
    content = {"schema": {"oneOf": [line, _list(line)]}, "examples": examples}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorOut, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The bearer token is missing or wrong.",
        403: "`Origin` or `Host` names another site.",
        408: "The body took too long to arrive.",
        413: "The body or the list is past its limit.",
        422: "A document or an option cannot be used.",
        503: "The queue is full. `Retry-After` says how many seconds to wait.",
    }.items()
}

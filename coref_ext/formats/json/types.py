"""The types of JSON values. pydantic checks them, and a message names the key and what stood there."""

from functools import cache
from typing import Annotated, Any, NoReturn, TypeVar

from pydantic import Field, GetPydanticSchema, StrictBool, StrictInt, StrictStr, TypeAdapter, ValidationError
from pydantic_core import CoreSchema, core_schema

from coref_ext.errors import InputError
from coref_ext.formats.checks import shown

Item = TypeVar("Item")

_OURS = "expected"
_EXPECTED = {
    "string": "a string",
    "bool": "true or false",
    "int": "a whole number",
    "dict": "an object",
    "model": "an object",
    "dataclass": "an object",
    "list": "a list",
}


def _called(expected: str) -> GetPydanticSchema:
    """Whatever is wrong within such a value, the message is about the whole."""

    def schema(kind: Any, handler: Any) -> CoreSchema:
        return core_schema.custom_error_schema(handler(kind), _OURS, custom_error_message=expected)

    return GetPydanticSchema(schema)


# 3.0 counts too, as data frames write it.
_WHOLE_FLOAT = core_schema.chain_schema([core_schema.float_schema(strict=True), core_schema.int_schema()])
_WHOLE = core_schema.union_schema([core_schema.int_schema(strict=True), _WHOLE_FLOAT], mode="left_to_right")

Whole = Annotated[int, GetPydanticSchema(lambda *_: _WHOLE), _called("a whole number")]
ListOf = Annotated[list[Item], Field(fail_fast=True)]
Boolean = StrictBool
String = StrictStr
Name = Annotated[StrictStr | StrictInt | None, _called("a string or a whole number")]
WordSpan = Annotated[tuple[Whole, Whole], _called("a span [first, last], two whole numbers")]
Offsets = Annotated[tuple[Whole, Whole], _called("[start, end], two whole numbers")]


def refuse(key: str, expected: str, value: object) -> NoReturn:
    raise InputError(f"'{key}' must be {expected}, not {shown(value)}")


def parsed(kind: Any, value: object, key: str, *lists_of: str) -> Any:
    """`value` as this type. `lists_of` says what its lists hold, from the outermost in."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as errors:
        error = errors.errors(include_url=False)[0]
    path, fault = error["loc"], error["type"]
    if fault == "missing":
        raise InputError(f"'{_place(key, path[:-1])}' needs the key {shown(path[-1])}")
    expected = _EXPECTED.get(fault.partition("_")[0], error["msg"].removeprefix("Input should be "))
    if fault == "list_type" and len(path) < len(lists_of):
        expected += f" of {lists_of[len(path)]}"
    refuse(_place(key, path), expected, error["input"])


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _place(key: str, path: tuple[int | str, ...]) -> str:
    return key + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)

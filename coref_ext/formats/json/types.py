"""The types of JSON values. pydantic checks them, and a message names the key and what stood there."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, NoReturn, TypeVar

import pydantic
from pydantic import BeforeValidator, Discriminator, Field, GetPydanticSchema, StrictInt, StrictStr, Tag
from pydantic_core import PydanticCustomError, core_schema

from coref_ext.errors import InputError
from coref_ext.formats.checks import shown

_Item = TypeVar("_Item")
_List = TypeVar("_List")

# What a value must be, by the first word of pydantic's name for the error.
_EXPECTED = {"string": "a string", "bool": "true or false", "int": "a whole number", "list": "a list"}
_EXPECTED |= dict.fromkeys(["dict", "model", "dataclass"], "an object")


def must_be(expected: str) -> PydanticCustomError:
    """For a validator to raise. The message becomes "'key' must be `expected`, not value"."""
    return PydanticCustomError("expected", expected)


def called(expected: str) -> GetPydanticSchema:
    """An annotation: whatever is wrong within such a value, the message says that the whole must be `expected`."""
    return GetPydanticSchema(
        lambda kind, handler: core_schema.custom_error_schema(handler(kind), "expected", custom_error_message=expected)
    )


def of(things: str) -> BeforeValidator:
    """An annotation for a list: anything else "must be a list of `things`"."""

    def check(value: object) -> object:
        if type(value) is not list and (isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)):
            raise must_be(f"a list of {things}")
        return value

    return BeforeValidator(check)


# 3.0 counts too, as data frames write it.
_WHOLE_FLOAT = core_schema.chain_schema([core_schema.float_schema(strict=True), core_schema.int_schema()])
_WHOLE = core_schema.union_schema([core_schema.int_schema(strict=True), _WHOLE_FLOAT], mode="left_to_right")

Whole = Annotated[int, GetPydanticSchema(lambda *_: _WHOLE, lambda *_: {"type": "integer"}), called("a whole number")]
Name = Annotated[StrictStr | StrictInt | None, called("a string or a whole number")]  # an id or a speaker
ListOf = Annotated[list[_Item], Field(fail_fast=True)]
# A union that reports the error of the side that was meant. Its tags are left out of a message's path.
OneOrList = Annotated[
    Annotated[_Item, Tag("<one>")] | Annotated[_List, Tag("<list>")],
    Discriminator(lambda value: "<list>" if isinstance(value, list | tuple) else "<one>"),
]


def refuse(key: str, expected: str, value: object) -> NoReturn:
    """Raise the error that says "'key' must be `expected`, not `value`"."""
    raise InputError(f"'{key}' must be {expected}, not {shown(value)}")


def parsed(kind: Any, value: object, key: str = "") -> Any:
    """`value` as this type, or an `InputError` that gives the path from `key` to the first fault."""
    try:
        return _adapter(kind).validate_python(value)
    except pydantic.ValidationError as errors:
        error = errors.errors(include_url=False)[0]
    path, fault = error["loc"], error["type"]
    if fault == "missing":
        raise InputError(f"'{_place(key, path[:-1])}' needs the key {shown(path[-1])}")
    if fault == "value_error":
        cause = error["ctx"]["error"]
        raise cause if isinstance(cause, InputError) else InputError(f"in '{_place(key, path)}', {cause}")
    expected = _EXPECTED.get(fault.partition("_")[0], error["msg"].removeprefix("Input should be "))
    refuse(_place(key, path), expected, error["input"])


@cache
def _adapter(kind: Any) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(kind)


def _place(key: str, path: tuple[int | str, ...]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path if step not in ("<one>", "<list>"))
    return (key + "".join(steps)).removeprefix(".")

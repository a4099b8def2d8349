"""An output line as a row of a table, for pandas, PyArrow and DuckDB."""

from typing import Any


def as_row(line: dict[str, Any]) -> dict[str, Any]:
    """The line with one type for each column and list: `id` is a string, and `mention_types` holds objects."""
    row = dict(line)
    if row.get("id") is not None:
        row["id"] = str(row["id"])
    if isinstance(types := row.get("mention_types"), list):
        row["mention_types"] = [_as_object(one) for one in types]
    return row


def _as_object(value: object) -> object:
    if isinstance(value, list) and len(value) == 3:
        return {"first": value[0], "last": value[1], "type": value[2]}
    return value

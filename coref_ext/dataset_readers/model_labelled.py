"""Model-labelled text on disk: JSON lines with one more key, `teacher`, which has a row for each span."""

import json
from collections.abc import Iterator
from pathlib import Path

from coref_ext.document import Document, SoftLabel, Span
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json


def read_model_labelled(path: str) -> Iterator[Document]:
    """The documents of a file that recipes/data/teacher_labels.py wrote."""
    try:
        lines = Path(path).read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    for number, line in enumerate(lines, start=1):
        try:
            value = json.loads(line)
            teacher = {
                Span(first, last): SoftLabel(entity, mention, tuple(map(tuple, antecedents)), *kind)
                for first, last, entity, mention, antecedents, *kind in value.pop("teacher")
            }
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError("this is not a line that recipes/data/teacher_labels.py wrote", path, number) from None
        yield document_from_json(value).with_labels(soft_labels=teacher)

"""A request's body to documents, each with its rewriting options."""

import json
from difflib import get_close_matches
from typing import Any, NamedTuple

from coref_ext.document import Document
from coref_ext.errors import InputError, unknown_name
from coref_ext.formats.checks import shown
from coref_ext.formats.json.lines import document_from_json, parse_line
from coref_ext.rewriting.options import OPTION_NAMES, RewriteOptions
from coref_ext.rewriting.rewriter import check_language


class Order(NamedTuple):
    """What is asked for one document. `id` is as it was written, so a number stays a number."""

    document: Document
    options: RewriteOptions
    id: str | int | None


def parse_body(body: bytes) -> object:
    """The JSON value, whatever Content-Type says: `curl -d` calls it a form."""
    try:
        return parse_line(body.decode(json.detect_encoding(body)))
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start + 1} of the body is not valid {error.encoding.upper()}") from None
    except InputError as error:
        raise InputError(f'{error.cause}. Send an object such as {{"text": "..."}}, or a list of them') from None


def read_order(value: Any, options: RewriteOptions, max_words: int) -> Order:
    """The object's own options win over `options`."""
    if not isinstance(value, dict):
        raise InputError(f'expected an object such as {{"text": "..."}}, not {shown(value)}')
    # Other keys are passed over, as on a JSON line, but an option that is meant must not be.
    if isinstance(value.get("options"), dict):
        raise InputError("give each option beside the text, not inside 'options'")
    for key in value:
        if key not in OPTION_NAMES and len(key) < 30 and get_close_matches(key.lower(), OPTION_NAMES, cutoff=0.88):
            raise InputError(unknown_name("option", key, OPTION_NAMES))
    options = options.updated({name: value.get(name) for name in OPTION_NAMES})
    id = value.get("doc_key") if value.get("id") is None else value["id"]
    document = document_from_json(value, gold=False, max_words=max_words)
    check_language(document)
    return Order(document, options, id)

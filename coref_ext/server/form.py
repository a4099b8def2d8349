"""The page at `/`: a form, and below it the rewritten text and the HTML view's own section."""

from dataclasses import replace
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from coref_ext.markup.reading import FORMATS
from coref_ext.resolution import Resolution
from coref_ext.server.schema import QueryOptions
from coref_ext.server.service import Order
from coref_ext.view.page import section_of, templates


@cache
def _templates() -> Environment:
    view = templates()
    assert view.loader is not None
    return view.overlay(loader=ChoiceLoader([PackageLoader("coref_ext.server"), view.loader]))


def render_form(model_name: str, needs_token: bool) -> str:
    """The page's HTML."""
    form = _templates().get_template("form.html")
    return form.render(model=model_name, needs_token=needs_token, formats=FORMATS, options=QueryOptions.model_fields)


def render_result(order: Order, result: Resolution) -> str:
    """The HTML for one document: its text with the edits marked, and its entities."""
    result = result.with_options(order.options)
    line = result.to_json(order.options)
    text = result.document.as_text.text
    starts = [0, *(edit["end"] for edit in line["edits"])]
    # Each edit, with the text before it and the text that it replaces.
    edits = [
        (text[start : edit["start"]], text[edit["start"] : edit["end"]], edit)
        for start, edit in zip(starts, line["edits"], strict=False)
    ]
    view = section_of(replace(result.document, clusters=result.clusters).with_labels(findings=line), "Entities")
    return (
        _templates()
        .get_template("result.html")
        .render(
            edits=edits,
            rest=text[starts[-1] :],
            view=view,
            format=result.document.source.format,
            warning=result.warning,
        )
    )

"""The page at `/`: a form, and below it the rewritten text and the HTML view's own section."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader

from coref_ext.containers.base import Container
from coref_ext.containers.opening import output_name
from coref_ext.resolution import Resolution
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.server.settings import Settings
from coref_ext.server.wording import OPTIONS, TEXT_FORMATS, as_sentence, too_large
from coref_ext.view.page import section_of, templates


class _Mark(NamedTuple):
    """An edit on the page. Those of one `group` are taken back together."""

    before: str  # the text since the last edit
    old: str
    edit: Edit
    group: str


class _Shown(NamedTuple):
    """A document on the page."""

    id: str
    marks: list[_Mark]
    rest: str


@cache
def _templates() -> Environment:
    view = templates()
    assert view.loader is not None
    return view.overlay(loader=ChoiceLoader([PackageLoader("coref_ext.server"), view.loader]))


def render_form(model_name: str, settings: Settings, offered: Collection[str]) -> str:
    """The page's HTML. `offered` names the options that the model can follow."""
    defaults = RewriteOptions()
    options = [(name, option, getattr(defaults, name)) for name, option in OPTIONS.items() if name in offered]
    page = _templates().get_template("form.html")
    return page.render(
        model=model_name, settings=settings, too_large=too_large(settings), formats=TEXT_FORMATS, options=options
    )


def render_result(results: Sequence[Resolution], file: Container | None = None) -> bytes:
    """The HTML for a pasted text or a file: the edits marked, and the entities."""
    format = file.format if file else results[0].document.source.format or "text"
    documents: list[_Shown] = []
    for number, result in enumerate(results):
        documents.append(_shown(result, number, documents[-1] if documents else None, file))
    page = _templates().get_template("result.html")
    html = page.render(
        documents=documents,
        changes=len({mark.group for document in documents for mark in document.marks}),
        view=_entities(results[0]) if len(results) == 1 else None,
        format=format,
        read_as=TEXT_FORMATS[format].label if format in TEXT_FORMATS else None,
        download=output_name(file.name) if file else f"resolved{TEXT_FORMATS[format].ending}",
        notes=[*map(as_sentence, dict.fromkeys(file.notes if file else []))],
        foreign=sum(result.warning is not None for result in results),
    )
    return html.encode("utf-8", "xmlcharrefreplace")


def _shown(result: Resolution, number: int, previous: _Shown | None, file: Container | None) -> _Shown:
    rewritten, id = result.rewritten(), result.document.id or ""
    text, done, marks = rewritten.source, 0, []
    for edit in file.allowed(text, rewritten.edits) if file else rewritten.edits:
        first, last = rewritten.mention_of[edit]
        marks.append(_Mark(text[done : edit.start], text[edit.start : edit.end], edit, f"{number}-{first}-{last}"))
        done = edit.end
    # A mail may hold its text twice, as plain text and as HTML. What is taken back in one goes in the other too.
    if previous and id == f"{previous.id}-html" and [one.old for one in marks] == [one.old for one in previous.marks]:
        marks = [mark._replace(group=twin.group) for mark, twin in zip(marks, previous.marks, strict=True)]
    return _Shown(id, marks, text[done:])


def _entities(result: Resolution) -> dict[str, Any]:
    document = replace(result.document, clusters=result.clusters).with_labels(findings=result.to_json())
    return section_of(document, "Who is who")

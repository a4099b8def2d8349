"""Label Studio's JSON: a list of tasks, each a text with labelled regions and the relations between them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Annotated, Any
from xml.etree import ElementTree

from more_itertools import mark_ends
from pydantic import BaseModel, Field

from coref_ext.common import limits
from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats import conll
from coref_ext.formats.checks import UnknownFormatError, shown
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json import lines as jsonl
from coref_ext.formats.json.types import parsed
from coref_ext.formats.lines import Line
from coref_ext.formats.tools import standoff
from coref_ext.formats.tools.standoff import Mark, Relation

# What a task's `data` may hold beside its text, as a JSON line does.
_KEPT = ("id", "format", "genre", "language")
_TASK_KEY = re.compile(r'"data"\s*:\s*\{|"(?:annotations|predictions)"\s*:\s*\[\s*(?:$|\{)')
_MOST_LINES_TO_A_TASK_KEY = 100
INTERFACE_ENDING = ".interface.xml"
# Label Studio reads "$name" in an interface as a variable, and XML cannot hold the rest.
_NOT_IN_A_LABEL = re.compile(r"[$\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Value(BaseModel):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Region(BaseModel):
    id: str | int | None = None
    value: _Value


class _RelationResult(BaseModel):
    from_id: str | int
    to_id: str | int
    labels: list[str] | None = None


class _Labelling(BaseModel):
    """An annotation or a prediction."""

    result: list[dict[str, Any]] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Labelling] = []
    # An export may give a prediction's number alone.
    predictions: list[Annotated[_Labelling | int, Field(union_mode="left_to_right")]] = []


def recognises(head: list[Line]) -> bool:
    """Whether the file opens a JSON list, and not a row of CoNLL whose word is "["."""
    return head[-1].text.strip().startswith("[") and not conll.is_row(head[-1].text)


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """A document for each task, labelled by its annotation or else by its prediction."""
    tasks = _tasks(_only_export(lines))
    # Once people have begun to annotate, a model's prediction must not pass for their work.
    is_begun = any(isinstance(task, dict) and task.get("annotations") for task in tasks)
    for number, task in enumerate(tasks, 1):
        try:
            document = _document(task, is_begun, losses)
        except InputError as error:
            known = f" (id {shown(task['id'])})" if isinstance(task, dict) and "id" in task else ""
            raise InputError(f"task {number}{known}: {error.cause}") from None
        if document is not None:
            yield document


def _only_export(lines: Iterable[Line]) -> Iterator[Line]:
    """The same lines, unless the keys of the list's first item show that it is not Label Studio's."""
    lines, head = iter(lines), []
    with suppress(InputError):  # what cannot be decoded is no export
        for line in islice(lines, _MOST_LINES_TO_A_TASK_KEY):
            head.append(line)
            if _TASK_KEY.search(line.text):
                break
    if not _TASK_KEY.search(head[-1].text):
        cause = "this looks like a JSON list: write one JSON object to a line, or export Label Studio's full JSON"
        raise UnknownFormatError(cause, line=head[0].number)
    return chain(head, lines)


def _tasks(lines: Iterable[Line]) -> list[Any]:
    texts, characters, last = [], 0, 0
    for number, text, _ in lines:
        texts.append("\n" * (number - last) + text)  # so that an error has its line's number
        characters, last = characters + len(texts[-1]), number
        if characters > limits.MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"the file has more than the limit of {limits.MAX_DOCUMENT_CHARACTERS:,} characters")
    tasks = jsonl.parse_line("".join(texts)[1:], names_line=True)
    assert isinstance(tasks, list)  # the file starts with "["
    return tasks


def _document(value: object, is_begun: bool, losses: Losses) -> Document | None:
    task = parsed(_Task, value, "task")
    done = [one for one in task.annotations if not one.was_cancelled]
    predicted = [one for one in task.predictions if isinstance(one, _Labelling)]
    if task.annotations and not done:
        losses.add("tasks that their annotators skipped, left out")
        return None
    losses.add("tasks with several annotations, read from the ground truth or else the latest", len(done) > 1)
    if done:
        labelling = max(reversed(done), key=lambda one: (one.ground_truth, one.updated_at or ""))
    elif predicted and is_begun:
        losses.add("tasks with a prediction that nobody has checked yet, left out")
        return None
    elif predicted:
        losses.add("tasks that nobody has annotated, read from their prediction")
        labelling = predicted[-1]
    else:
        losses.add("tasks that nobody has annotated, read as unlabelled")
        return _unlabelled(task, _text(task))
    marks, links = _results(labelling)
    text, marks = standoff.aligned(_text(task), marks)
    return standoff.with_marks(_unlabelled(task, text), standoff.entities_from(marks, links, losses), losses)


def _text(task: _Task) -> str:
    texts = {key: value for key, value in task.data.items() if isinstance(value, str) and key not in _KEPT}
    if "text" not in texts and len(texts) != 1:
        raise InputError(f"'data' needs the text under 'text', or as its only string, and has {shown(list(task.data))}")
    return texts["text"] if "text" in texts else texts.popitem()[1]


def _unlabelled(task: _Task, text: str) -> Document:
    return jsonl.document_from_json({key: task.data.get(key) for key in _KEPT} | {"text": text}, gold=False)


def _results(labelling: _Labelling) -> tuple[dict[object, Mark], list[Relation]]:
    """Results of other types, such as choices, say nothing of coreference."""
    marks: dict[object, Mark] = {}
    links = []
    for place, result in enumerate(labelling.result):
        key, type = f"result[{place}]", result.get("type")
        if type == "labels":
            region = parsed(_Region, result, key)
            value, id = region.value, key if region.id is None else region.id
            mark = Mark(value.start, value.end, next(iter(value.labels), None), value.text, f"region {shown(id)}")
            # A region is listed once for each set of labels that it has.
            if marks.setdefault(id, mark)[:2] != mark[:2]:
                raise InputError(f"two regions have the id {shown(id)}")
        elif type == "relation":
            relation = parsed(_RelationResult, result, key)
            label = max(relation.labels or [], key=standoff.is_coreference, default=None)
            links.append(Relation([relation.from_id, relation.to_id], label))
        elif type in ("hypertextlabels", "paragraphlabels"):
            raise InputError(f"'{key}' is of the type {shown(type)}: only <Labels> on a <Text> can be read")
    return marks, links


def texts(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    """A file to import, in a piece for each document. Its clusters are a prediction, for someone to correct."""
    for is_first, is_last, document in mark_ends(documents):
        yield ("[" if is_first else ",\n") + jsonl.format_line(_task(document, losses)) + "]\n" * is_last


def labels_of(document: Document) -> set[str]:
    """The labels that the document's task uses."""
    return {_label(standoff.type_of(document, span)) for cluster in document.clusters or [] for span in cluster}


def interface(labels: Iterable[str]) -> str:
    """The labelling interface for our tasks. Label Studio shows a region only if its label is listed here."""
    view = ElementTree.Element("View")
    ElementTree.SubElement(ElementTree.SubElement(view, "Relations"), "Relation", value="Coreference")
    choices = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in sorted({standoff.UNTYPED, *labels}):
        ElementTree.SubElement(choices, "Label", value=label)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def _label(type: str | None) -> str:
    return _NOT_IN_A_LABEL.sub("_", type or standoff.UNTYPED)


def _task(document: Document, losses: Losses) -> dict[str, Any]:
    losses.add_fields(document, *standoff.NOT_HELD)
    text = standoff.text_of(document)
    held = vars(document) | vars(document.source)
    data = {"text": text} | {key: held[key] for key in _KEPT if held[key] is not None}
    if document.clusters is None:
        return {"data": data}
    regions: list[dict[str, Any]] = []
    relations = []
    for entity, marks in enumerate(standoff.marks_of(document, losses), 1):
        ids = [f"e{entity}m{place}" for place in range(1, len(marks) + 1)]
        for id, (start, end, type, *_) in zip(ids, marks, strict=True):
            value = {"start": start, "end": end, "text": text[start:end], "labels": [_label(type)]}
            losses.add(
                "types with a character that no label can have, written with _", type not in (None, _label(type))
            )
            regions.append({"id": id, "type": "labels", "from_name": "label", "to_name": "text", "value": value})
        for before, after in pairwise(ids):
            relations.append({"type": "relation", "from_id": after, "to_id": before, "direction": "right"})
    return {"data": data, "predictions": [{"model_version": "coref_ext", "result": regions + relations}]}

import json
import warnings
from pathlib import Path
from xml.etree import ElementTree

from coref_ext.document import Annotation
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from tests.support import DOCUMENTS

INTERFACE = Path("tasks.interface.xml")


def write_typed(*types):
    document = DOCUMENTS[0]
    spans = [span for cluster in document.clusters for span in cluster]
    annotations = {span: Annotation(type) for span, type in zip(spans, types, strict=False)}
    write_file([document.with_labels(annotations=annotations)], "typed.jsonl")


def test_the_interface_offers_every_label_and_name_that_the_tasks_use(coref_ext):
    write_typed("person", 'R&D <"x">', "$text\x01")
    result = coref_ext("convert", "typed.jsonl", "tasks.json")
    assert (result.status, f"interface to {INTERFACE}" in result.err, "written with _" in result.err) == (0, True, True)
    (task,) = json.loads(Path("tasks.json").read_text())
    regions = [one for one in task["predictions"][0]["result"] if one["type"] == "labels"]
    view = ElementTree.parse(INTERFACE)
    offered = {label.get("value") for label in view.iter("Label")}
    assert offered == {"Mention", "person", 'R&D <"x">', "_text_"}
    assert offered == {"Mention", *(label for one in regions for label in one["value"]["labels"])}
    names = {(view.find("Labels").get("name"), view.find("Text").get("name"))}
    assert {(one["from_name"], one["to_name"]) for one in regions} == names
    assert view.find("Text").get("value").removeprefix("$") in task["data"]


def test_an_edited_interface_is_kept_unless_forced(coref_ext):
    for type in "person", "place":
        write_typed(type)
        assert coref_ext("convert", "typed.jsonl", "tasks.json.gz").status == 0
        assert type in INTERFACE.read_text()
    INTERFACE.write_text("mine")
    result = coref_ext("convert", "typed.jsonl", "tasks.json")
    assert (result.status, "is left as it is" in result.err, INTERFACE.read_text()) == (0, True, "mine")
    assert (coref_ext("convert", "typed.jsonl", "tasks.json", "--force").status, "place" in INTERFACE.read_text()) == (
        0,
        True,
    )


def test_other_formats_get_no_interface_and_a_folder_with_one_reads_as_its_tasks(coref_ext):
    write_typed("person")
    Path("out").mkdir()
    assert coref_ext("convert", "typed.jsonl", "plain.jsonl").status == 0
    assert not list(Path().glob("*.xml"))
    assert coref_ext("convert", "typed.jsonl", "out/tasks.json").status == 0
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert [one.clusters for one in read_data("out")] == [DOCUMENTS[0].clusters]
    assert not [one for one in caught if "no known format" in str(one.message)]

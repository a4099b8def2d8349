"""brat, INCEpTION's WebAnno TSV, Label Studio, and `entities` with character offsets."""

import json
import re
from dataclasses import replace

import pytest

from coref_ext.errors import CorefError, DataWarning, InputError
from coref_ext.formats.json.lines import document_from_json
from coref_ext.formats.writing import write_file, write_folder
from coref_ext.resources import read_data

TEXT = "Mara 🙂 won. She kept it."
WEBANNO_CHAIN = """#FORMAT=WebAnno TSV 3.3
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType


#Text=Mara 🙂 won.
1-1\t0-4\tMara\t*->1-1\tperson[1]\t
1-2\t5-7\t🙂\t_\t_\t
1-3\t8-11\twon\t_\t_\t
1-4\t11-12\t.\t_\t_\t

#Text=She kept it.
2-1\t13-16\tShe\t*->1-2\tperson[1]\t
2-2\t17-21\tkept\t_\t_\t
2-3\t22-24\tit\t*->2-1\t*[2]\t
2-4\t24-25\t.\t_\t_\t
"""
WEBANNO_RELATIONS = """#FORMAT=WebAnno TSV 3.2
#T_SP=webanno.custom.Referent|entity
#T_RL=webanno.custom.Coref|type|BT_webanno.custom.Referent


#Text=Mara 🙂 won.
1-1\t0-4\tMara\tperson\tana\t2-1\t
1-2\t5-7\t🙂\t_\t_\t_\t
1-3\t8-11\twon\t_\t_\t_\t
1-4\t11-12\t.\t_\t_\t_\t

#Text=She kept it.
2-1\t13-16\tShe\tperson\t_\t_\t
2-2\t17-21\tkept\t_\t_\t_\t
2-3\t22-24\tit\tobject\t_\t_\t
2-4\t24-25\t.\t_\t_\t_\t
"""
BRAT = "T1\tperson 0 5\tMara \nT2\tperson 12 15\tShe\nT3\tobject 21 23\tit\nR1\tCoreference Arg1:T2 Arg2:T1\t\n"
FOUND = [["Mara", "She"], ["it"]]


def region(id, start, end, text):
    return {"id": id, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": ["person"]}}


RESULT = [
    region("a", 0, 4, "Mara"),
    region("b", 12, 15, "She"),
    region("c", 21, 23, "it"),
    {"type": "relation", "from_id": "b", "to_id": "a", "direction": "right"},
]


def export(result=RESULT, **task):
    return json.dumps([{"id": 7, "annotations": [{"result": result}], "data": {"text": TEXT}} | task], indent=2)


def mentions(document):
    return sorted([document.text_of(span) for span in cluster] for cluster in document.clusters)


@pytest.mark.parametrize(
    "save",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.encode("utf-16")],
)
@pytest.mark.parametrize(
    ("name", "content"), [("a.tsv", WEBANNO_CHAIN), ("a.tsv", WEBANNO_RELATIONS), ("a.ann", BRAT), ("a.json", export())]
)
def test_each_tools_file_is_read(read, tmp_path, name, content, save):
    (tmp_path / "a.txt").write_bytes(save(TEXT))
    (document,) = read(save(content), name)
    assert (mentions(document), document.labels.annotations[document.clusters[0][0]].type) == (FOUND, "person")


def test_offsets_in_utf16_units_are_told_by_their_quotes(read):
    result = [RESULT[0], region("b", 13, 16, "She"), region("c", 22, 24, "it"), RESULT[3]]
    assert mentions(read(export(result), "a.json")[0]) == FOUND


def test_a_relation_of_another_kind_links_nothing(read, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.warns(DataWarning, match='relations named "Owns"'):
        assert mentions(read(BRAT + "R2\tOwns Arg1:T2 Arg2:T3\n", "a.ann")[0]) == FOUND


def test_an_annotation_comes_before_a_prediction(read):
    assert mentions(read(export(predictions=[{"result": RESULT[:1]}]), "a.json")[0]) == FOUND


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ann", BRAT.replace("12 15", "17 20"), '"T2" on line 2 is "She", but the text from'),
        ("a.ann", BRAT + "oops\n", 'line 5: "oops" is neither a mention'),
        ("b.ann", BRAT, "b.txt: cannot be read"),
        ("a.tsv", WEBANNO_CHAIN.replace("\tkept", "\theld"), 'line 13: the token is "held"'),
        ("a.tsv", WEBANNO_CHAIN.split("\n", 2)[2], "'#FORMAT=WebAnno TSV 3' does not come first"),
        ("a.json", export([region("a", "x", 4, "Mara")]), "task 1 (id 7): 'result[0].value.start' must be a whole"),
        ("a.json", export([{"type": "labels"}]), "'result[0]' needs the key \"value\""),
        ("a.json", export()[:-30], "not valid JSON"),
    ],
)
def test_a_fault_is_named(read, tmp_path, name, content, cause):
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.raises(InputError, match=re.escape(cause)):
        read(content, name)


def written(documents, folder, tool):
    if tool == "label studio":
        write_file(documents, folder / "tasks.json")
        tasks = json.loads((folder / "tasks.json").read_text())
        (folder / "tasks.json").write_text(json.dumps([one | {"annotations": one["predictions"]} for one in tasks]))
        return folder / "tasks.json"
    write_folder(documents, folder / "out", tool)
    return folder / "out"


def labelled(text, *entities, id="a/b"):
    def offsets(quote):
        return {"start": text.index(quote), "end": text.index(quote) + len(quote)}

    entities = [{"type": "person", "mentions": list(map(offsets, one))} for one in entities]
    return document_from_json({"id": id, "text": text, "entities": entities})


TOOLS = pytest.mark.parametrize("tool", ["brat", "webanno", "label studio"])


@TOOLS
def test_what_is_written_reads_back(tmp_path, tool):
    text = "😀 The old\nqueen [sic] left_early; \\ *\r\n\r\nHer\tson | wept."
    document = labelled(text, ["The old\nqueen", "Her"], ["Her\tson"])
    (again,) = read_data(written([document], tmp_path, tool))
    assert (again.id, again.words, again.clusters) == ("a/b", document.words, document.clusters)
    assert again.labels.annotations == document.labels.annotations


@TOOLS
def test_a_corpus_keeps_every_mention(tmp_path, tool, corpora):
    def letters(document):
        return sorted(["".join(mention.split()) for mention in entity] for entity in mentions(document))

    documents = [one for one in read_data("coref://litbank/0/dev") if one.id.startswith(("1", "2"))][:2]
    again = sorted(read_data(written(documents, tmp_path, tool)), key=lambda one: one.id)
    assert list(map(letters, again)) == [letters(one) for one in sorted(documents, key=lambda one: one.id)]
    assert all(len(one.clusters) > 20 for one in again)


def test_a_folder_appears_whole_and_never_over_annotations(tmp_path):
    document = labelled(TEXT, ["Mara"])
    with pytest.raises(InputError, match="an earlier document has this id"):
        write_folder([document, replace(document, id="A/B")], tmp_path / "out", "brat")
    assert list(tmp_path.iterdir()) == []
    write_folder([document], tmp_path / "out", "brat")
    with pytest.raises(CorefError, match="a new or an empty folder"):
        write_folder([], tmp_path / "out", "brat")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a%2Fb.ann", "a%2Fb.txt", "annotation.conf"]


def entities_line(*spans, **keys):
    return json.dumps({"text": TEXT, "entities": [{"mentions": list(spans)}]} | keys)


def test_a_span_off_a_words_edge_is_widened_and_counted(read):
    with pytest.warns(DataWarning, match="widened to whole words.*2"):
        assert mentions(read(entities_line({"start": 1, "end": 3}, {"start": 11, "end": 14}))[0]) == FOUND[:1]


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        ({"start": 0, "end": 3, "text": "Mara"}, """'entities[0].mentions[0]' is "Mara", but the text from 0 to 3"""),
        ({"start": 0, "end": 99}, "no stretch of the text's 24 characters"),
        ({"start": 0}, "'entities[0].mentions[0]' needs the key \"end\""),
        ([0, 4], "'entities[0].mentions[0]' must be an object"),
    ],
)
def test_a_bad_span_of_characters_is_named(read, span, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(entities_line(span))


def test_clusters_come_before_entities_and_a_difference_is_told(read):
    with pytest.warns(DataWarning, match="not their 'entities', which differ"):
        assert mentions(read(entities_line({"start": 12, "end": 15}, clusters=[[[0, 0]]]))[0]) == [["Mara"]]


def test_other_tools_entities_are_not_labels(read):
    assert read(json.dumps({"text": TEXT, "entities": [[0, 4, "PER"]]}))[0].clusters is None


@pytest.mark.parametrize(
    ("features", "linked", "unlinked"),
    [("|label", "*\t", "_\t"), ("|label", "_\t", "_\t"), ("", "", ""), ("|note|type", "sure\t*\t", "_\t_\t")],
)
def test_unnamed_relations_link_whatever_their_layer_is_called(read, features, linked, unlinked):
    content = WEBANNO_RELATIONS.replace("Coref|type", f"Link{features}").replace("ana\t", linked)
    (document,) = read(content.replace("\t_\t_\t\n", f"\t{unlinked}_\t\n"))
    assert [[document.text_of(span) for span in cluster] for cluster in document.clusters] == FOUND


def test_a_relation_layer_with_no_relations_gives_singletons(read):
    (document,) = read(WEBANNO_RELATIONS.replace("Coref|", "Link|").replace("ana\t2-1", "_\t_"))
    assert list(map(len, document.clusters)) == [1, 1, 1]


@pytest.mark.parametrize("label", ["non-coref", "NotCoreferent", "no_coreference"])
def test_a_relation_that_denies_coreference_does_not_link(read, label):
    with pytest.warns(DataWarning, match="no name for coreference"):
        (document,) = read(WEBANNO_RELATIONS.replace("\tana\t", f"\t{label}\t"))
    assert list(map(len, document.clusters)) == [1, 1, 1]


def test_an_unchecked_prediction_is_not_gold_beside_annotations(read):
    labelling = [{"result": [region("a", 0, 4, "Mara")]}]
    done = {"data": {"id": "done", "text": TEXT}, "annotations": labelling}
    unchecked = {"data": {"text": TEXT}, "annotations": [], "predictions": labelling}
    with pytest.warns(DataWarning, match="nobody has checked yet, left out: 1"):
        assert [document.id for document in read(json.dumps([unchecked, done]))] == ["done"]


@pytest.mark.parametrize("format", ["brat", "webanno", None])
def test_speakers_that_a_tool_cannot_hold_are_counted(tmp_path, format):
    documents = [document_from_json({"sentences": [["I", "won"]], "speakers": ["Al"], "clusters": [[[0, 0]]]})]
    with pytest.warns(DataWarning, match="speakers this format cannot hold: 1"):
        write_folder(documents, tmp_path / "out", format) if format else write_file(documents, tmp_path / "out.json")

"""CorefUD comes back whole, as udapi reads it."""

import re

import pytest
import udapi
from udapi.block.corefud.movehead import MoveHead

from coref_ext.common.memory import collection_paused
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from tests.support import DOCUMENTS

pytestmark = pytest.mark.filterwarnings("ignore::coref_ext.errors.DataWarning", "ignore::ResourceWarning")
FOLDERS = ["corefud", "gum/dep", "gum/coref/ontogum/conllu", "UD-NARC"]


@collection_paused()
def udapi_entities(path, move_heads=False):
    document = udapi.Document()
    document.from_conllu_string(path.read_text())
    if move_heads:
        MoveHead().run(document)
    trees = {tree: number for number, tree in enumerate(document.trees)}

    def place(node):
        return trees[node.root], node.ord

    return sorted(
        sorted((tuple(map(place, one.words)), place(one.head), entity.etype or "") for one in entity.mentions)
        for entity in document.coref_entities
    )


def rows(path):
    return [line for line in path.read_text().splitlines() if line]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_treebank_comes_back_line_for_line(corpora, tmp_path, folder):
    files = sorted((corpora / folder).rglob("*.conllu"))
    assert files
    for file in files:
        write_file(read_data(file), tmp_path / "out.conllu")
        assert rows(tmp_path / "out.conllu") == rows(file), file


@pytest.mark.parametrize("folder", ["noncontig_mentions", "overlapping_mentions", "zeros"])
def test_parts_heads_and_zeros_survive_json(scorer_cases, tmp_path, folder):
    for key in sorted((scorer_cases / "corefud" / folder).glob("*.key")):
        write_file(read_data(key), tmp_path / "middle.jsonl")
        write_file(read_data(tmp_path / "middle.jsonl"), tmp_path / "out.conllu")
        assert udapi_entities(tmp_path / "out.conllu") == udapi_entities(key) != []


@pytest.mark.parametrize(
    ("name", "folder"),
    [("narc-bokmaal/dev", "UD-NARC/output/narc/UD_ALIGNED_bokmaal/dev"), ("gum-corefud/dev", "gum/dep")],
)
def test_heads_from_the_syntax_are_udapis(corpora, tmp_path, name, folder):
    documents = read_data(f"coref://{name}")
    for document in (next(documents) for _ in range(6)):
        (original,) = (corpora / folder).glob(f"*{document.id}.conllu")
        write_file([document], tmp_path / "out.conllu")
        assert udapi_entities(tmp_path / "out.conllu") == udapi_entities(original, move_heads=True)


def without_coreference(path):
    def row(line):
        *columns, misc = line.split("\t")
        return [*columns, [one for one in misc.split("|") if not re.match(r"_$|(Entity|Bridge|SplitAnte)=", one)]]

    return [row(line) for line in rows(path) if not line.startswith("# global.Entity")]


def test_predictions_change_only_the_coreference_and_the_scorer_takes_them(
    allennlp, archive, corpora, official_scores, tmp_path
):
    key, output = tmp_path / "key.conllu", tmp_path / "out.conllu"
    documents = read_data(corpora / "corefud")
    write_file([next(documents) for _ in range(3)], key)
    overrides = '{"dataset_reader.empty_nodes": true, "model.decoder.link_threshold": -30}'
    arguments = "--use-dataset-reader", "--output-format", "conllu", "--output-file", output, "-o", overrides
    assert allennlp("predict", archive, key, *arguments, "--silent")[0] == 0
    assert without_coreference(output) == without_coreference(key)
    ours, moved = (set().union(*udapi_entities(output, move_heads)) for move_heads in (False, True))
    assert len(ours - moved) < len(ours) / 500  # udapi can go astray in a span that is no subtree, such as ") ."
    assert 0 < official_scores(key, output)["muc"][2] < 1


def test_json_output_converts_to_the_same_file(allennlp, archive, official_scores, tmp_path):
    key, direct, lines = tmp_path / "key.conllu", tmp_path / "direct.conllu", tmp_path / "out.jsonl"
    write_file(DOCUMENTS, key)
    command = "predict", archive, key, "--use-dataset-reader", "--silent", "--output-file"
    assert allennlp(*command, direct, "--output-format", "conllu")[0] == allennlp(*command, lines)[0] == 0
    converted = list(read_data(lines))
    assert [(one.sentences, one.speakers) for one in converted] == [(one.sentences, one.speakers) for one in DOCUMENTS]
    write_file(converted, tmp_path / "converted.conllu")
    assert udapi_entities(tmp_path / "converted.conllu") == udapi_entities(direct)
    assert official_scores(key, tmp_path / "converted.conllu", "exact")["muc"][2] > 0.9

"""Files as other projects write them."""

import json
import re

import pytest

from coref_ext.errors import DataWarning, InputError
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from tests.conftest import public_data


def plain(document):
    return [" ".join(words) for words in document.sentences], json.loads(json.dumps(document.clusters))


@pytest.mark.parametrize(
    ("name", "sentences", "clusters"),
    [
        ("word_first.conll", ["Ivo said he left .", "He ran ."], [[[0, 0], [2, 2], [5, 5]]]),
        ("entity_column_as_speaker.conll", ["Berta sah Ulm .", "Sie blieb ."], [[[0, 0], [4, 4]]]),
        ("preco_style.jsonl", ["Berta fed her goat .", "It slept ."], [[[0, 0], [2, 2]], [[2, 3], [5, 5]]]),
        ("wordpieces.jsonlines", ["Odile sang .", "She left ."], [[[0, 0], [3, 3]]]),
        ("range_rows.conll", ["Odile va à le marché .", "Elle chante ."], [[[0, 0], [6, 6]], [[3, 4]]]),
        ("underscore_between_brackets.conll", ["Ivo fed the goat of the miller ."], [[[0, 0]], [[2, 6]], [[5, 6]]]),
        ("underscore_speaker.jsonlines", ["Ivo said he left ."], [[[0, 0], [2, 2]]]),
        ("wl_coref_keys.jsonlines", ["Ivo left .", "He ran ."], None),
    ],
)
def test_the_cases_have_their_right_values(name, sentences, clusters):
    (document,) = read_data(public_data("../cases/files") / name)
    assert (*plain(document), document.speakers) == (sentences, clusters, None)


WL = {
    "document_id": "nw/a",
    "part_id": 1,
    "cased_words": ["Old", "Ivo", "ran", "He", "fell"],
    "sent_id": [4, 4, 4, 5, 5],
}
PIECES = {
    "sentences": [["[CLS]", "Od", "##ile", "can", "'", "t", "[SEP]"], ["[CLS]", "She", "[SEP]"]],
    "subtoken_map": [0, 0, 0, 1, 1, 1, 1, 2, 2, 2],
    "sentence_map": [0, 0, 0, 0, 0, 0, 0, 1, 1, 1],
}


@pytest.mark.parametrize("key", ["clusters", "span_clusters"])
def test_wl_corefs_spans_leave_out_their_end(read, key):
    (document,) = read(json.dumps(WL | {key: [[[0, 2], [3, 4]]], "speaker": list("AAABB")}))
    assert plain(document) == (["Old Ivo ran", "He fell"], [[[0, 1], [3, 3]]])
    assert (document.id, document.speakers) == ("nw/a_1", list("AAABB"))


def test_word_pieces_keep_their_speakers_and_predictions_across_segments(read):
    speakers = [["[SPL]", *"AAAAA", "[SPL]"], ["[SPL]", "B", "[SPL]"]]
    (document,) = read(json.dumps(PIECES | {"speakers": speakers, "predicted_clusters": [[[1, 2], [8, 8]]]}))
    assert (*plain(document), document.speakers) == (["Odile can't", "She"], [[[0, 0], [2, 2]]], list("AAB"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (WL | {"sent_id": [0, 0]}, "'sent_id' must be a number for each of the 5 words"),
        (WL | {"clusters": [[[1, 1]]]}, "last word + 1"),
        (WL | {"word_clusters": [[1, 3]]}, "needs 'span_clusters'"),
        ({"sentences": PIECES["sentences"]}, "word pieces, with no 'subtoken_map'"),
        (PIECES | {"clusters": [[[0, 2]]]}, "starts or ends on [CLS] or [SEP]"),
        (PIECES | {"sentences": [["Ġa"] * 10]}, "is not BERT's"),
        ({"sentences": [["a"]], "mention_clusters": [[[0, 0, 2]]]}, "'mention_clusters[0][0]' must be [sentence, "),
        ({"sentences": [["a"]], "mention_clusters": [[[0, 0]]]}, "'mention_clusters[0][0]' must be [sentence, "),
    ],
)
def test_what_is_ambiguous_is_refused(read, line, cause):
    with pytest.raises(InputError, match="line 1: .*" + re.escape(cause)):
        read(json.dumps(line))


@pytest.mark.parametrize("header", ["(158_emma_brat); part 0", "(a b);", "nw/x; part 012", "(story);  part 000"])
def test_a_conll_header_comes_back_as_written(read, tmp_path, header):
    documents = read(f"#begin document {header}\nx\t0\t0\tIvo\t(1)\n\n#end document\n")
    write_file(documents, tmp_path / "middle.jsonl")
    write_file(read_data(tmp_path / "middle.jsonl"), tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text().splitlines()[0] == f"#begin document {header}"


def as_the_perl_scorer_reads(path):
    """In each row it takes one-word mentions, then every opening bracket, and then every closing one."""
    opened, found = [], set()
    rows = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    for word, row in enumerate(rows):
        cells = row.split()[-1].split("|")
        found |= {(word, word)} if "(0)" in cells else set()
        opened += [word] * cells.count("(0")
        found |= {(opened.pop(), word) for _ in range(cells.count("0)"))}
    return found


@pytest.mark.parametrize("spans", [[(0, 2), (0, 1)], [(0, 3), (2, 3)], [(0, 2), (2, 2), (0, 0)], [(0, 1), (2, 3)]])
def test_mentions_that_share_an_edge_are_read_back_by_the_perl_scorer(read, tmp_path, spans):
    write_file(read(json.dumps({"tokens": list("abcd"), "clusters": [spans]})), tmp_path / "out.conll")
    assert as_the_perl_scorer_reads(tmp_path / "out.conll") == set(spans)


def test_a_mention_that_the_perl_scorer_would_misread_is_left_out_with_a_warning(read, tmp_path):
    documents = read(json.dumps({"tokens": list("abcd"), "clusters": [[[0, 1], [1, 3]]]}))
    with pytest.warns(DataWarning, match="start on the last word of another"):
        write_file(documents, tmp_path / "out.conll")
    assert as_the_perl_scorer_reads(tmp_path / "out.conll") == {(0, 1)}

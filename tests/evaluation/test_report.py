from dataclasses import replace

import pytest

from coref_ext.document import Document, Labels, PronounChoice, Span
from coref_ext.errors import InputError
from coref_ext.evaluation.error_types import find_mistakes
from coref_ext.evaluation.pairing import pair_documents
from coref_ext.evaluation.report import gap_counts, score_report
from coref_ext.resources import read_data

PRONOUN, A, B = Span(6, 6), Span(1, 2), Span(4, 4)


def gap_row(pronoun="she", refers=(True, False)):
    words = ["Dr", "Sam", "Lee", "met", "Kim", "and", pronoun, "left"]
    return Document([words], labels=Labels(pronoun_choice=PronounChoice(PRONOUN, (A, B), refers)))


def answered(rows, answers):
    return pair_documents(
        rows, [Document(row.sentences, clusters=each) for row, each in zip(rows, answers, strict=True)]
    )


@pytest.mark.parametrize(
    ("clusters", "right", "linked"),
    [
        ([[A, PRONOUN]], 1, 1),
        ([[Span(2, 2), PRONOUN]], 1, 1),
        ([[Span(0, 2), PRONOUN]], 1, 1),
        ([[Span(0, 1), PRONOUN]], 0, 0),
        ([[B, PRONOUN], [A]], 0, 1),
        ([[A, B, PRONOUN]], 1, 2),
        ([[A, Span(6, 7)]], 0, 0),
        ([], 0, 0),
    ],
)
def test_a_name_is_linked_when_it_nests_with_a_mention(clusters, right, linked):
    assert gap_counts(*answered([gap_row()], [clusters])).tolist() == [right, linked, 1]


def test_gap_by_gender():
    rows = [gap_row("His"), gap_row("he", (False, False)), gap_row("her"), gap_row("she")]
    report = score_report(answered(rows, [[[A, PRONOUN]], [], [[A, PRONOUN]], []]))
    assert report["overall"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8})
    assert (report["masculine"]["f1"], report["feminine"]["f1"], report["bias"]) == pytest.approx((1, 2 / 3, 2 / 3))
    assert score_report(answered(rows[:1], [[[A, PRONOUN]]]))["bias"] is None


def test_a_gap_response_may_have_its_own_tokens():
    words = ["DrSam", "L", "ee", "met", "Kim", "a", "nd", "she", "left"]
    (pair,) = pair_documents([gap_row()], [Document([words], clusters=[[Span(1, 2), Span(7, 7)]])])
    assert pair.response == [[Span(2, 2), PRONOUN]]


def test_gap_is_not_taken_for_whole_entities():
    pairs = answered([gap_row(), Document([["Hi"]], clusters=[])], [[], []])
    with pytest.raises(InputError, match="mixes GAP rows with other documents, such as #2"):
        score_report(pairs)
    with pytest.raises(InputError, match="#1 is a GAP row"):
        find_mistakes(pairs[0])


def test_winobias(corpora):
    keys = list(read_data(corpora / "corefBias/WinoBias/wino/data/conll_format"))
    responses = [replace(key, clusters=[]) if "type1/not_stereotype" in key.id else key for key in keys]
    pairs = pair_documents(keys, responses)
    scores = score_report(pairs)["winobias"]
    assert scores["type1"] == {"pro": 1, "anti": 0, "gap": 1}
    assert scores["type2"] == {"pro": 1, "anti": 1, "gap": 0}
    assert scores["overall"] == pytest.approx({"pro": 1, "anti": 2 / 3, "gap": 1 / 3}, abs=0.02)
    assert score_report([pair for pair in pairs if "/stereotype" in pair.name][:5])["winobias"]["overall"] == {
        "pro": 1,
        "anti": None,
        "gap": None,
    }
    assert "winobias" not in score_report([pairs[0], replace(pairs[1], name="other")])

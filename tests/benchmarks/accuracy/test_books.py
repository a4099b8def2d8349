"""The measures of the benchmark on novels, against figures worked out on paper."""

import csv

import pytest

from benchmarks.accuracy.books import measure, read_novel
from coref_ext.resolution import Entity, Mention

TEXT = 'Ann met Tom Dale. "I like you," said Ann to Tom. Dale saw Ann\'s hat.'


def entity(*places):
    return Entity("", [Mention(text, start, start + len(text), 1.0) for text, start in places])


def test_b_cubed_and_pronouns(tmp_path):
    (tmp_path / "novel_text.txt").write_text(TEXT)
    cast = [["Main Name", "Aliases"], ["Ann", "{'Dale'}"], ["Tom Dale", "['Tom', 'Dale', 'the boy']"]]
    said = [["speaker", "quoteByteSpans", "mentionSpansList", "mentionEntitiesList"]]
    said += [["Ann", "[[19, 30]]", "[[[26, 29]]]", "[[['Tom Dale']]]"]]
    for name, rows in (("character_info.csv", cast), ("quotation_info.csv", said)):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    novel = read_novel(tmp_path)
    assert list(novel.names.values()) == ["Ann", "Tom Dale", "Ann", "Tom Dale", "Ann"]

    # Ann's three names and one of Tom's are together, with both pronouns. Tom's other name is in no entity.
    merged = entity(("Ann", 0), ("I", 19), ("you", 26), ("Ann", 37), ("Tom", 44), ("Ann's", 58))
    precision, recall = (3 * 3 / 4 + 1 / 4 + 1) / 5, (3 + 1 / 2 + 1 / 2) / 5
    names = 2 * precision * recall / (precision + recall)
    assert measure(novel, [merged]) == pytest.approx({"names": names, "names_p": precision, "i": 1, "you": 0})

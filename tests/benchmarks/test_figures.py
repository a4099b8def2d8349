"""The arithmetic behind the documented figures."""

import pytest

from benchmarks.accuracy import cards
from benchmarks.speed.ours import stage_seconds
from tests.support import write_lines


def test_overlapping_halves_share_the_time_in_which_either_ran():
    calls = [("", 1, 5), ("", 1, 7), ("", 8, 10), ("word_encoder", 1, 4), ("word_encoder", 2, 5), ("decoder", 8, 9.5)]
    moments = [moment for stage, start, stop in calls for moment in ((stage, -1, start), (stage, 1, stop))]
    stages = {stage: seconds for stage, seconds in stage_seconds(moments, 11).items() if seconds}
    assert stages == pytest.approx({"word_encoder": 4, "decoder": 1, "refiner and clusters": 3, "text in, JSON out": 3})


def test_a_link_is_right_if_the_key_joins_it_to_any_earlier_mention_of_its_entity(tmp_path):
    key = write_lines(tmp_path / "key.jsonl", {"tokens": list("abcdef"), "clusters": [[[1, 1], [3, 3]], [[2, 2]]]})
    found = {
        "clusters": [[[word, word] for word in range(5)]],
        "entities": [{"mentions": [{"confidence": word / 10} for word in range(5)]}],
    }
    judged = cards.judged_links(str(key), write_lines(tmp_path / "response.jsonl", found))
    assert list(judged) == [(0.1, False), (0.2, False), (0.3, True), (0.4, False)]


def test_the_calibration_error_weighs_each_bin_by_its_size(monkeypatch, capsys):
    monkeypatch.setattr(cards, "judged_links", lambda *_: [(0.2, False), (0.8, True), (0.8, False), (1.0, True)])
    cards.calibration(None)
    printed = capsys.readouterr().out
    assert "| 0.7 to 0.9 | 2 | 80.0 | 50.0 |" in printed
    assert "is 20.0 points" in printed

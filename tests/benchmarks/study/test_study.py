import numpy as np
import pytest
from allennlp.common import Params

from benchmarks.study.__main__ import run_missing
from benchmarks.study.plots import draw
from benchmarks.study.results import CODE, RESULTS, ROOT, code_digest, read_configs, read_result
from benchmarks.study.rows import Row
from benchmarks.study.tables import tables
from coref_ext.evaluation.metrics import Tally
from tests.support import FIXTURES


@pytest.fixture(scope="module")
def committed():
    return {run: read_result(RESULTS, run, config) for run, config in read_configs().items()}


def test_every_run_has_a_result_from_its_config_whose_score_follows_from_its_counts(committed):
    assert [run for run, result in committed.items() if result is None] == []
    assert {path.stem for path in RESULTS.iterdir()} == committed.keys()
    for result in committed.values():
        assert Tally(np.sum(result["counts"], axis=0)).conll_f1 == pytest.approx(result["conll_f1"], abs=1e-5)


@pytest.mark.slow
def test_the_docs_show_the_committed_results(committed, tmp_path):
    assert (ROOT / "benchmarks/study/study-results.md").read_text(encoding="utf-8") == tables(committed)
    draw(committed, tmp_path / "study.png")
    assert (tmp_path / "study.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_run_is_measured_once_and_again_when_its_config_or_the_code_changes(tmp_path, capsys):
    config = Params.from_file(FIXTURES / "gnncr.jsonnet").as_dict(quiet=True) | {"link_thresholds": [1e4, 0, -1e4]}
    for epochs, code, trained in [(1, "old", True), (1, "old", False), (1, "new", True), (30, "new", True)]:
        config["trainer"]["num_epochs"] = epochs
        run_missing({"tiny.1": config}, tmp_path, code)
        assert ("tiny.1:" in capsys.readouterr().out) == trained
    result = read_result(tmp_path, "tiny.1", config)
    assert result["threshold"] == result["greedy"]["threshold"] == 0
    assert (result["conll_f1"], result["errors"], len(result["counts"])) == (1, {}, 4)
    assert result["decoding"]["γ = 1"] == result["decoding"]["first order"]
    assert result["decoding"]["γ = 0"]["changed"] > 0
    assert all(part["moved"] > 0 for part in result["learning"].values())


def test_the_codes_digest_follows_what_it_does_and_not_its_comments(tmp_path):
    (tmp_path / "coref_ext/modules").mkdir(parents=True)

    def of(source):
        (tmp_path / "coref_ext/modules/part.py").write_text(source)
        return code_digest(tmp_path)

    assert of('"""Old."""\nx = 1') == of('"""New."""\n\nx = (1)  # why') != of('"""Old."""\nx = 2')
    assert all((ROOT / name).exists() for name in CODE)


def test_rows_are_compared_by_their_means_over_seeds():
    key = [[(0, 0), (1, 1)]]
    right, wrong = ({"counts": [Tally.of(key, response).counts] * 12} for response in (key, []))
    found = Row([right, wrong]).against(Row([wrong, wrong]))
    assert (found.difference, found.interval) == (50, (50, 50))

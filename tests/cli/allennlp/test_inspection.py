import csv
import json
import shutil
from pathlib import Path

import pytest
import torch

from coref_ext.resources.corpora import Split
from coref_ext.resources.shipped import MODELS
from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow


def test_every_form_of_a_run_has_the_same_weights(allennlp, archive):
    names = sorted(torch.load(archive.parent / "best.th"))
    for other in archive.parent, archive.parent / "best.th", f"{archive}!weights.safetensors":
        status, printed, _ = allennlp("diff", archive, other)
        assert (status, [line.partition(",")[0] for line in printed.splitlines()]) == (0, [f" {one}" for one in names])
    (checkpoint,) = archive.parent.glob("model_state_*.th")
    marks = {line[1:].partition(",")[0]: line[0] for line in allennlp("diff", archive, checkpoint)[1].splitlines()}
    assert list(marks) == names
    assert {mark for name, mark in marks.items() if ".transformer.encoder." in name} == {" "}


def test_diff_shows_what_changed(allennlp, archive, tmp_path):
    state = torch.load(archive.parent / "best.th")
    changed, removed = list(state)[-2:]
    state[changed] += 0.5
    del state[removed]
    torch.save({f"x.{key}": weight for key, weight in state.items()} | {"steps": torch.tensor(3)}, tmp_path / "new.th")
    printed = allennlp("diff", archive, tmp_path / "new.th", "--strip-prefix-2", "x.")[1]
    assert {line.partition(",")[0] for line in printed.splitlines() if line[0] != " "} == {
        *(f"!{changed}", f"-{removed}", "+steps")
    }
    assert "distance = 0.5000" in printed
    assert allennlp("diff", tmp_path / "new.th", tmp_path / "new.th")[0] == 0


def test_diff_knows_a_shipped_name(allennlp, tmp_path, monkeypatch):
    small = FIXTURES / "archives/format-1-small.tar.gz"
    shutil.unpack_archive(small, tmp_path / "tiny")
    monkeypatch.setattr("coref_ext.resources.shipped.MODELS", tmp_path)
    status, printed, _ = allennlp("diff", "coref://tiny", small)
    assert (status, {line[0] for line in printed.splitlines()}) == (0, {" "})


def test_cached_path_finds_models_corpora_and_files(allennlp, monkeypatch):
    files = [TRAIN, FIXTURES / "sample.jsonl"]
    monkeypatch.setattr("coref_ext.resources.corpora._NAMES", {"tiny/dev": lambda: Split(files, None)})
    status, printed, _ = allennlp("cached-path", "coref://english", "coref://tiny/dev", TRAIN)
    assert (status, list(map(Path, printed.splitlines()))) == (0, [MODELS / "english", *files, TRAIN])


def test_print_results_has_every_metric_unless_some_are_named(allennlp, tmp_path):
    for name, metrics in {
        "a": {"f1": 0.5, "duration": "1 day, 2:00:00"},
        "b/c": {"f1": 1, "loss": float("nan")},
    }.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "metrics.json").write_text(json.dumps(metrics, indent=2))
    first, second = f"{tmp_path}/a/metrics.json", f"{tmp_path}/b/c/metrics.json"
    assert list(csv.reader(allennlp("print-results", tmp_path)[1].splitlines(), skipinitialspace=True)) == [
        ["model_run", "f1", "duration", "loss"],
        [first, "0.5", "1 day, 2:00:00", "N/A"],
        [second, "1", "N/A", "nan"],
    ]
    assert allennlp("print-results", tmp_path, "-k", "f1")[1] == f"model_run, f1\n{first}, 0.5\n{second}, 1\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("diff missing.th missing.th", "missing.th: no such archive"),
        ("diff coref://englsh coref://english", "did you mean 'coref://english'"),
        ("diff metrics.json metrics.json", "not a file of weights"),
        ("diff training_state.th training_state.th", "give the model_state"),
        ("diff empty empty", "it has no weights"),
        ("cached-path coref://ontogum/deev", "did you mean coref://ontogum/dev"),
        ("cached-path --remove coref://english", "not in AllenNLP's cache"),
        ("print-results missing", "no such folder"),
        ("print-results empty", "there is no metrics.json"),
        ("print-results .", "metrics.json: not valid JSON"),
    ],
)
def test_a_mistake_is_one_line(allennlp, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    Path("metrics.json").write_text("{half")
    torch.save({"version": 1}, "training_state.th")
    status, _, errors = allennlp(*command.split())
    assert (status, errors.count("\n"), message in errors) == (1, 1, True), errors

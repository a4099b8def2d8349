"""`allennlp train` with our own model and loader, when it is stopped, starved of disk, or started twice."""

import json
import resource
import shutil
from pathlib import Path

import pytest
import torch

from coref_ext.cli.allennlp.run_folder import run_folder
from coref_ext.models.resolver import CorefResolver
from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow

CONFIG = FIXTURES / "gnncr.jsonnet"
# All that draws random numbers.
NOISY = {
    "trainer.num_epochs": 3,
    "train_data_path": {"full": str(TRAIN), "pronouns": str(TRAIN)},
    "data_loader.partial_labels": {"pronouns": {"window_words": 12}},
    "data_loader.window_words": 20,
    "data_loader.hide_speakers": 0.5,
    "model.word_encoder.dropout": 0.3,
}


@pytest.fixture
def train(allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda folder, *flags, **more: allennlp(
        "train", CONFIG, "-s", folder, "-o", json.dumps(NOISY | more), *flags
    )


def same_weights(*folders):
    a, b = (torch.load(Path(folder, "model_state_e3_b0.th")) for folder in folders)
    return all(torch.equal(a[name], b[name]) for name in a)


def test_the_seed_decides_the_weights_even_across_an_interruption(train, archive, monkeypatch):
    start = {"model.pretrained_file": shutil.copy(archive, "start.tar.gz")}
    assert (
        train("a", **start)[0] == train("b", **start)[0] == train("other", **start, **{"data_loader.seed": 1})[0] == 0
    )
    assert same_weights("a", "b")
    assert not same_weights("a", "other")

    def interrupted(self, passages):
        if Path("stopped/model_state_e1_b0.th").exists():
            raise KeyboardInterrupt
        return forward(self, passages)

    forward = CorefResolver.forward
    with monkeypatch.context() as patch:
        patch.setattr(CorefResolver, "forward", interrupted)
        assert train("stopped", **start)[0] == 130
    Path("start.tar.gz").unlink()  # the checkpoint has all that is needed
    assert train("stopped", "--recover", **start)[0] == 0
    assert same_weights("a", "stopped")


def test_a_full_disk_is_one_line_and_the_run_can_be_resumed(train):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        status, _, errors = train("run")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, errors.splitlines()[-1]) == (1, "error: File too large")
    assert not list(Path("run").glob("*.th"))
    assert train("run", "--recover")[0] == 0


def test_a_folder_that_cannot_be_made_is_one_line(train):
    Path("file").touch()
    assert train("file/run")[2].splitlines()[-1] == "error: file/run: Not a directory"


def test_a_run_killed_before_it_had_a_vocabulary_starts_again(tmp_path):
    for names, resumes in [(["config.json", "out.log"], False), (["config.json", "notes.txt"], True)]:
        (tmp_path / "run").mkdir(exist_ok=True)
        for name in names:
            (tmp_path / "run" / name).touch()
        with run_folder(tmp_path / "run", recover=True, force=False, inputs=[]) as resuming:
            assert (resuming, any((tmp_path / "run").iterdir())) == (resumes, resumes)


def test_a_folder_in_use_is_left_alone(train):
    with run_folder(Path("run"), recover=False, force=False, inputs=[]):
        for flag in ("--recover", "--force"):
            assert "another run is still writing to run" in train("run", flag)[2]


def test_a_run_whose_config_has_changed_says_how_to_go_on(train, allennlp):
    assert train("run")[0] == 0
    Path("changed.jsonnet").write_text("(import 'run/config.json') { model+: { temperature: 2 } }")
    status, _, errors = allennlp("train", "changed.jsonnet", "-s", "run", "--recover")
    assert status == 1
    assert allennlp(*errors.splitlines()[-1].partition("run: allennlp ")[2].split())[0] == 0

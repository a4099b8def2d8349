"""`make models`, with stand-ins for its programs: the order of its steps, and going on after any of them fails."""

import os
import re
import shutil
import subprocess

import pytest
from allennlp.common import Params

from coref_ext.resources.shipped import MODELS
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

# Logs its arguments, and writes what the real program would. As step $FAIL_AT it fails, and writes nothing.
STAND_IN = """#!/bin/sh
[ "$(wc -l < log)" -eq "$FAIL_AT" ] && exit 1
echo "$*" >> log
if [ "$1" = train ]; then
    mkdir -p "$4" && touch "$4/model.tar.gz"
elif [ "$1" = export ]; then
    mkdir "$3"
else
    for path; do case $path in runs/*) [ -e "$path" ] || { touch "$path"; break; } ;; esac; done
fi
"""


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir(parents=True)
        (folder / "log").touch()
        for name in ("benchmarks", "experiments", "recipes"):
            (folder / name).symlink_to(ROOT / name)
        for program in ("allennlp", "python"):
            (folder / "bin" / program).write_text(STAND_IN)
            (folder / "bin" / program).chmod(0o755)

    def make(self, fail_at=-1):
        command = ["make", "-j1", "-f", ROOT / "Makefile", "-o", "install", "BIN=bin", f"FAIL_AT={fail_at}", "models"]
        return subprocess.run(command, check=False, cwd=self.folder, capture_output=True, text=True)

    @property
    def steps(self):
        return [line.split() for line in (self.folder / "log").read_text().splitlines()]


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("checkout"))
    assert checkout.make().returncode == 0
    return checkout.steps


def config(path):
    return Params.from_file(ROOT / path).as_dict(quiet=True)


@pytest.mark.slow
def test_each_run_reads_only_what_an_earlier_step_made(steps):
    made = set()
    for step in steps:
        if step[0] == "train":
            assert set(re.findall(r"runs/[\w./-]+", str(config(step[1])))) <= made, step
            assert not config(step[1])["model"].get("pretrained_file", "").startswith("coref://"), step
            made.add(f"{step[3]}/model.tar.gz")
        else:
            assert not any(word.startswith("coref://") for word in step), step
            (output,) = {word for word in step if word.startswith("runs/")} - made
            made.add(output)


@pytest.mark.parametrize("name", sorted(path.name for path in MODELS.iterdir() if path.is_dir()))
def test_each_shipped_model_has_the_config_of_the_run_that_it_is_made_from(steps, name):
    paths = ([word for word in step if word.startswith("runs/")] for step in steps)
    last_input = {step[-1]: step[-2] for step in paths if len(step) > 1}
    source = f"runs/{name}-small"
    while not source.endswith("/model.tar.gz"):
        source = last_input[source]
    assert ["train", f"experiments/{name}.jsonnet", "-s", source.removesuffix("/model.tar.gz"), "--recover"] in steps
    assert config(f"experiments/{name}.jsonnet") == config(MODELS / name / "config.json")


@pytest.mark.slow
def test_after_a_failure_at_any_step_only_the_rest_is_run(steps, tmp_path):
    for failing in range(len(steps)):
        checkout = Checkout(tmp_path / str(failing))
        assert checkout.make(fail_at=failing).returncode != 0
        assert checkout.steps == steps[:failing]
        assert checkout.make().returncode == checkout.make().returncode == 0
        assert sorted(checkout.steps) == sorted(steps)


def test_an_export_that_is_older_than_its_run_is_made_again(steps, tmp_path):
    checkout = Checkout(tmp_path)
    checkout.make()
    os.utime(tmp_path / "runs/multilingual-small", (0, 0))
    assert checkout.make().returncode == 0
    assert checkout.steps == [*steps, ["export", "runs/multilingual/model.tar.gz", "runs/multilingual-small"]]


def test_a_run_that_is_older_than_its_data_is_neither_passed_off_as_new_nor_lost(steps, tmp_path):
    checkout = Checkout(tmp_path)
    checkout.make()
    archive = tmp_path / "runs/english/model.tar.gz"
    os.utime(archive, (0, 0))
    assert "runs/english is older than runs/english-head/model.tar.gz" in checkout.make().stderr
    assert archive.exists()
    assert checkout.steps == steps

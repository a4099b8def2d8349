"""Every way in takes a device by name. Apple's GPU is a mock here, which shows only that the name is passed on."""

import sys

import pytest
import spacy
import torch

import coref_ext
from coref_ext.cli.main import main
from coref_ext.errors import CorefError
from coref_ext.integrations import dask_shards, langchain, llama_index
from coref_ext.training.archives.digests import archive_digest
from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow

ABSENT, NO_SUCH = "cuda:77", "there is no GPU number 77"
MPS = torch.device("mps", 0)


@pytest.fixture
def moved(monkeypatch):
    """The devices that a model was sent to. It stays on the CPU."""
    devices = []
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "get_rng_state", lambda _: torch.tensor([7], dtype=torch.uint8))
    monkeypatch.setattr("coref_ext.models.resolver.CorefResolver.to", lambda _, device: devices.append(device))
    return devices


def test_python_and_the_frameworks_take_it(archive, moved):
    def in_spacy(**config):
        return spacy.blank("en").add_pipe("coref_ext", config={"archive": str(archive), **config})

    for make in (coref_ext.load, langchain.CorefTransformer, llama_index.CorefTransformer):
        make(archive, device=torch.device("mps"))
    in_spacy(device="mps")
    dask_shards._predictor.__wrapped__(dask_shards.ModelSpec(str(archive), archive_digest(archive), "mps", "", "{}"))
    assert moved == [MPS] * 5
    with pytest.raises(CorefError, match=NO_SUCH):
        in_spacy(cuda_device=77)


def test_a_device_is_not_given_twice(archive, resolver):
    with pytest.raises(CorefError, match="not both"):
        coref_ext.load(archive, device="cpu", cuda_device=-1)
    with pytest.raises(CorefError, match="already loaded"):
        langchain.CorefTransformer(resolver, device="cpu")


@pytest.mark.parametrize("option", [["--device", ABSENT], ["--cuda-device", "77"]])
def test_each_command_takes_it(option, allennlp, archive, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("Mara said she won.")
    for command in (
        ["train", FIXTURES / "necr.jsonnet"],
        ["predict", archive, TRAIN],
        ["evaluate", archive, TRAIN],
        ["calibrate", archive, TRAIN, "calibrated"],
    ):
        status, _, errors = allennlp(*command, *option)
        assert status != 0
        assert NO_SUCH in errors, command
    for line in "resolve in.txt", "explain in.txt", "entities in.txt -o a", "characters in.txt -o b", "serve --port 0":
        monkeypatch.setattr(sys, "argv", ["coref-ext", *line.split(), "--model", str(archive), *option])
        with pytest.raises(SystemExit):
            main()
        assert NO_SUCH in capfd.readouterr().err, line


def test_allennlp_trains_and_evaluates_where_it_is_told_of_mps(allennlp, moved, tmp_path):
    changes = f'{{"trainer.num_epochs": 1, "test_data_path": "{TRAIN}", "evaluate_on_test": true}}'
    status, _, errors = allennlp("train", FIXTURES / "necr.jsonnet", "-s", tmp_path, "-o", changes, "--device", "mps")
    assert status == 0, errors
    for command in ("predict", "evaluate"):
        assert allennlp(command, tmp_path / "model.tar.gz", TRAIN, "--device", "mps")[0] == 0
    assert moved == [MPS] * 3


def test_one_device_is_refused_for_distributed_training(allennlp, tmp_path):
    changes = '{"distributed": {"cuda_devices": [-1, -1]}}'
    _, _, errors = allennlp("train", FIXTURES / "necr.jsonnet", "-s", tmp_path, "-o", changes, "--device", "cpu")
    assert "--device cannot go with" in errors

"""`allennlp export`, and how a small archive finds and checks its base encoder."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel

import coref_ext
from coref_ext.archives.base_encoder import NAME_KEY
from coref_ext.errors import CorefError
from tests.support import DOCUMENTS, FIXTURES

TRANSFORMER = NAME_KEY.removesuffix(".model_name")


def write_base(folder, seed=0):
    shutil.copytree(FIXTURES / "encoder", folder, dirs_exist_ok=True)
    torch.manual_seed(seed)
    AutoModel.from_config(AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=["frozen", "lora"])
def whole(request, tmp_path_factory):
    """An archive whose base is `a-team/base`, which only $COREF_ENCODERS has."""
    folder = tmp_path_factory.mktemp("whole")
    write_base(folder / "base")
    changes = {NAME_KEY: "a-team/base", f"{TRANSFORMER}.type": request.param, f"{TRANSFORMER}.random_weights": False}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREF_ENCODERS", str(folder))
        train_model_from_file(FIXTURES / "gnncr.jsonnet", folder / "run", changes | {"trainer.num_epochs": 10})
    return folder / "run/model.tar.gz"


@pytest.fixture
def small(whole, allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert allennlp("export", whole, "small")[0] == 0
    return Path("small")


def results(archive, **options):
    found = [one.to_json() for one in coref_ext.load(archive, cuda_device=-1, **options).resolve_all(DOCUMENTS)]
    assert any(one["clusters"] for one in found)
    return found


def test_the_small_form_leaves_out_the_base_and_predicts_the_same(whole, small, allennlp, monkeypatch):
    assert not [name for name in load_file(small / "weights.safetensors") if ".encoder." in name and "lora" not in name]
    assert allennlp("export", small, "again.tar.gz")[0] == 0
    expected = results(whole)
    assert results(small, overrides={NAME_KEY: str(whole.parents[1] / "base")}) == expected
    monkeypatch.setenv("COREF_ENCODERS", str(whole.parents[1]))
    assert results("again.tar.gz") == expected


def test_the_hubs_cache_serves_with_no_network(whole, small, monkeypatch):
    repository = Path("hub/models--a-team--base")
    write_base(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("0" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: pytest.fail("the network was used"))
    assert results(small) == results(whole)


def test_a_base_that_is_absent_other_or_damaged_is_refused(small, monkeypatch):
    with pytest.raises(CorefError, match=r"needs the encoder a-team/base.* DIR/base, and set COREF_ENCODERS=DIR"):
        coref_ext.load(small)
    monkeypatch.setenv("COREF_ENCODERS", ".")
    write_base(Path("base"), seed=1)
    with pytest.raises(CorefError, match=r"not those of a-team/base .*checksum differs"):
        coref_ext.load(small)
    Path("base/model.safetensors").write_bytes(b"half a download")
    with pytest.raises(CorefError, match="base encoder cannot be read from base"):
        coref_ext.load(small)


def test_an_archive_cannot_name_a_folder_as_its_base(whole, small):
    manifest = json.loads((small / "coref_ext.json").read_text())
    manifest["base"]["name"] = str(whole.parents[1] / "base")
    (small / "coref_ext.json").write_text(json.dumps(manifest))
    with pytest.raises(CorefError, match="needs the encoder"):
        coref_ext.load(small)


def test_a_read_only_folder_loads_and_is_left_alone(whole, small, monkeypatch):
    monkeypatch.setenv("COREF_ENCODERS", str(whole.parents[1]))
    before, usual = sorted(small.rglob("*")), os.access
    # Root may write anywhere, whatever the modes say.
    monkeypatch.setattr("os.access", lambda path, mode, **more: "small" not in Path(path).parts and usual(path, mode))
    assert results(small)
    assert sorted(small.rglob("*")) == before


def test_a_tokenizer_that_is_damaged_or_unpacks_too_far_is_refused(whole, small, monkeypatch):
    monkeypatch.setenv("COREF_ENCODERS", str(whole.parents[1]))
    packed = small / "encoder/tokenizer.json.gz"
    assert gzip.decompress(packed.read_bytes()) == (whole.parent / "encoder/tokenizer.json").read_bytes()
    assert not packed.with_suffix("").exists()
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(CorefError, match="cannot load small: its encoder's tokenizer or config cannot be used"):
        coref_ext.load(small)
    monkeypatch.setattr("coref_ext.limits.MAX_UNPACKED_BYTES", 10**6)
    packed.write_bytes(gzip.compress(b" " * (10**6 + 1)))
    with pytest.raises(CorefError, match="unpacks to more than the limit of 1,000,000 bytes"):
        coref_ext.load(small)


def test_overrides_are_stored(whole, small, allennlp):
    assert allennlp("export", whole, "other", "-o", '{"model.decoder.link_threshold": -1}')[0] == 0
    assert json.loads(Path("other/config.json").read_text())["model"]["decoder"]["link_threshold"] == -1


def test_what_export_refuses(whole, small, archive, allennlp):
    assert "small exists" in allennlp("export", whole, small)[2]
    assert "Give a run's model.tar.gz" in allennlp("export", whole.parent, "out")[2]
    assert "only a pretrained `frozen` or `lora`" in allennlp("export", archive, "out")[2]
    assert (
        "did you mean 'link_threshold'"
        in allennlp("export", whole, "out", "-o", '{"model.decoder.link_treshold": 1}')[2]
    )
    assert "there is no folder" in allennlp("export", whole, "no/out")[2]
    assert [path.name for path in Path().iterdir()] == ["small"]

"""`allennlp export`, and how a small archive finds and checks its base encoder."""

import gzip
import json
import os
import shutil
from pathlib import Path

import httpx
import pytest
import torch
from allennlp.commands.train import train_model_from_file
from huggingface_hub.errors import RemoteEntryNotFoundError
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel

import coref_ext
from coref_ext.errors import CorefError
from coref_ext.training.archives.base_encoder import NAME_KEY
from tests.support import DOCUMENTS, FIXTURES

pytestmark = pytest.mark.slow

TRANSFORMER = NAME_KEY.removesuffix(".model_name")


def write_base(folder, seed=0):
    shutil.copytree(FIXTURES / "encoder", folder, dirs_exist_ok=True)
    torch.manual_seed(seed)
    AutoModel.from_config(AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    return folder


def cache_as_main(revision, seed=0):
    repository = Path("hub/models--a-team--base")
    (repository / "refs").mkdir(parents=True, exist_ok=True)
    (repository / "refs/main").write_text(revision)
    return write_base(repository / "snapshots" / revision, seed)


def as_pickle(folder):
    """As SpanBERT's repository has its weights."""
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder


def base_of(folder):
    return json.loads(Path(folder, "coref_ext.json").read_text())["base"]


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
    status, _, errors = allennlp("export", whole, "small")
    assert status == 0
    assert "small was not checked by loading it" in errors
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
    cache_as_main("0" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("the network was used"))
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
    monkeypatch.setattr("coref_ext.common.limits.MAX_UNPACKED_BYTES", 10**6)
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


def test_export_pins_the_revision_so_that_a_later_one_does_no_harm(whole, small, allennlp):
    assert base_of(small)["revision"] is None
    cache_as_main("a" * 40)
    assert allennlp("export", whole, "pinned")[::2] == (0, "")
    assert not list(Path("pinned").rglob(".*"))
    cache_as_main("b" * 40, seed=1)
    assert results("pinned") == results(whole)
    assert "would not load: the weights in" in allennlp("export", whole, "other")[2]
    assert not Path("other").exists()
    assert allennlp("export", "pinned", "again")[0] == allennlp("export", whole, "told", "--revision", "a" * 40)[0] == 0
    assert [base_of(name)["revision"] for name in ("pinned", "again", "told")] == ["a" * 40] * 3
    assert "whole hash" in allennlp("export", whole, "other", "--revision", "main")[2]


def test_a_revision_is_never_taken_for_a_path(small):
    manifest = json.loads((small / "coref_ext.json").read_text())
    manifest["base"]["revision"] = "../elsewhere"
    (small / "coref_ext.json").write_text(json.dumps(manifest))
    with pytest.raises(CorefError, match="`base` is damaged"):
        coref_ext.load(small)


def test_a_base_that_is_only_a_pickle_is_fetched_and_loads(whole, small, allennlp, monkeypatch):
    folder = as_pickle(cache_as_main("a" * 40))
    assert allennlp("export", whole, "pickled")[::2] == (0, "")
    folder, asked = folder.rename("fetched"), []

    def download(_name, file, revision):
        asked.append(revision)
        if not (folder / file).exists():
            raise RemoteEntryNotFoundError(file, response=httpx.Response(404, request=httpx.Request("HEAD", file)))
        return str(folder / file)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert results("pickled") == results(whole)
    assert set(asked) == {"a" * 40}
    for damaged in (b"", b"half a download"):
        (folder / "pytorch_model.bin").write_bytes(damaged)
        with pytest.raises(CorefError, match="base encoder cannot be read from fetched"):
            coref_ext.load("pickled")


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_export_removes_no_folder_whose_weights_are_mapped(whole, small, allennlp, monkeypatch):
    cache_as_main("a" * 40)
    remove, was_mapped = shutil.rmtree, []

    def checked(folder, **options):
        was_mapped.append(os.path.realpath(folder) in Path("/proc/self/maps").read_text())
        remove(folder, **options)

    monkeypatch.setattr("shutil.rmtree", checked)
    assert allennlp("export", whole, "small.tar.gz")[0] == 0
    assert was_mapped == [False, False]

import hashlib
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
from huggingface_hub import hf_hub_download

from coref_ext.common import limits
from coref_ext.errors import CorefError
from coref_ext.resources import download as downloads
from coref_ext.resources import repositories
from coref_ext.resources.download import fetch
from coref_ext.resources.repositories import FileSet, Repository, locate
from coref_ext.training.archives.base_encoder import find_base

CONTENT = b"some content"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
FILES = FileSet(
    "tiny",
    Repository("someone/tiny", "abc"),
    ["b/c", "a"],
    hashlib.sha256(f"{SHA256}  a\n{SHA256}  b/c\n".encode()).hexdigest(),
)


@pytest.fixture(autouse=True)
def serve(server, monkeypatch):
    server.content_of = dict.fromkeys(["/file", "/someone/tiny/abc/a", "/someone/tiny/abc/b/c"], CONTENT).get
    monkeypatch.delenv("COREF_DATA", raising=False)


@pytest.mark.parametrize(
    ("fault", "message"),
    [("drop", "dropped after 11 of 12 bytes"), ("stall", "timed out"), ("busy", "503")],
)
def test_a_lasting_fault_leaves_nothing_and_a_passing_one_is_overcome(server, tmp_path, monkeypatch, fault, message):
    path = tmp_path / "file"
    server.faults = [fault] * 3
    with monkeypatch.context() as patch, pytest.raises(CorefError, match=f"cannot download .*/file: .*{message}"):
        if fault == "stall":
            patch.setattr(downloads, "STALL_SECONDS", 0.1)
        fetch(f"{server.url}/file", path)
    assert not list(tmp_path.iterdir())
    server.faults = ["drop", "busy"]
    fetch(f"{server.url}/file", path)
    assert path.read_bytes() == CONTENT
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_missing_or_oversized_file_is_not_tried_again(server, tmp_path, monkeypatch):
    with pytest.raises(CorefError, match="404"):
        fetch(f"{server.url}/absent", tmp_path / "file")
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 5)
    with pytest.raises(CorefError, match="larger than the limit of 5 bytes"):
        fetch(f"{server.url}/file", tmp_path / "file")
    assert len(server.requests) == 2


def test_a_set_of_files_is_fetched_once_and_again_if_it_is_damaged(server):
    (path,) = locate(FILES, ["b/c"])
    assert (locate(FILES, ["b/c"]), len(server.requests)) == ([path], 2)
    path.write_bytes(b"damaged")
    assert locate(FILES, ["b/c"])[0].read_bytes() == CONTENT


def test_a_corrupt_set_is_thrown_away(server, tmp_path):
    server.faults = ["corrupt"]
    with pytest.raises(CorefError, match=r"does not match its checksum.*clone someone/tiny .* set COREF_DATA"):
        locate(FILES, ["a"])
    assert not any(path.is_dir() for path in (tmp_path / "cache" / "corpora").iterdir())
    assert [path.read_bytes() for path in locate(FILES, FILES.paths)] == [CONTENT] * 2


def test_a_broken_off_set_goes_on_where_it_stopped(server, monkeypatch):
    monkeypatch.setattr(repositories, "_PARALLEL_DOWNLOADS", 1)
    server.faults = [None, "drop", "drop", "drop"]
    with pytest.raises(CorefError, match="dropped"):
        locate(FILES, ["a"])
    server.requests.clear()
    assert locate(FILES, ["a"])[0].read_bytes() == CONTENT
    assert server.requests == ["/someone/tiny/abc/a"]


def test_a_local_copy_comes_first(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_DATA", str(tmp_path))
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "a").touch()
    assert (locate(FILES, ["a"]), server.requests) == ([tmp_path / "tiny" / "a"], [])
    assert locate(FILES, ["b/c"])[0].read_bytes() == CONTENT


@pytest.mark.slow
def test_two_processes_at_once_fetch_each_file_once(server):
    script = f"""
from coref_ext.resources import repositories
from coref_ext.resources.repositories import FileSet, Repository
repositories.RAW_FILES_URL = {server.url!r}
print(repositories.locate({FILES!r}, ["a"])[0].read_text())
"""
    server.faults = ["slow"] * 2
    processes = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(2)]
    assert [process.communicate()[0].splitlines() for process in processes] == [[CONTENT]] * 2
    assert len(server.requests) == 2


@pytest.mark.slow
def test_a_base_encoder_comes_whole_from_the_hub_and_only_once(server, tmp_path, monkeypatch):
    """A corrupt one is for the checksum to catch: see tests/training/archives/test_small_form.py."""
    server.content_of = {"/a-team/base/resolve/main/model.safetensors": CONTENT}.get
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", partial(hf_hub_download, endpoint=server.url))
    for fault in ("stall", "drop"):
        server.faults = [fault]
        with suppress(CorefError):  # the hub's client may try again by itself
            assert (find_base("a-team/base") / "model.safetensors").read_bytes() == CONTENT
        shutil.rmtree(tmp_path / "hub/models--a-team--base/snapshots")
        shutil.rmtree(tmp_path / "hub/models--a-team--base/blobs")
        assert not server.faults
    assert (find_base("a-team/base") / "model.safetensors").read_bytes() == CONTENT
    server.requests.clear()
    assert (find_base("a-team/base") / "model.safetensors").exists()
    assert not server.requests

import argparse
import sys
import tarfile
from pathlib import Path

import pytest
from allennlp.commands import push_to_hf as push_command
from allennlp.common import file_utils, push_to_hf

from coref_ext.errors import CorefError


def test_local_files_need_no_cloud_library(tmp_path, monkeypatch, unpatch):
    monkeypatch.setitem(sys.modules, "cached_path", None)
    assert file_utils.cached_path(tmp_path) == str(tmp_path)
    with file_utils.FileLock(str(tmp_path / ".lock"), read_only_ok=True) as lock:
        assert lock.is_locked
    for name in ("cached_path", "FileLock"):
        unpatch(file_utils, name)
        with pytest.raises(ModuleNotFoundError):
            getattr(file_utils, name)(tmp_path)


def test_archives_and_missing_files_are_handled_as_before(tmp_path):
    (tmp_path / "note.txt").write_text("kept")
    with tarfile.open(tmp_path / "notes.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "note.txt", "note.txt")
    folder = file_utils.cached_path(tmp_path / "notes.tar.gz", tmp_path / "cache", extract_archive=True)
    assert (Path(folder) / "note.txt").read_text() == "kept"
    with pytest.raises(FileNotFoundError):
        file_utils.cached_path(tmp_path / "missing.txt", tmp_path / "cache")


def test_push_to_hf_is_refused_with_another_way():
    with pytest.raises(CorefError, match="hf upload"):
        push_to_hf("name")
    with pytest.raises(SystemExit, match="hf upload"):
        push_command.push(argparse.Namespace())

import json
from pathlib import Path

import pytest

from coref_ext.errors import DataWarning, InputError
from coref_ext.resources import read_data


@pytest.fixture
def folder(tmp_path):
    for name in ["b.JSONL", "a/z.jsonl", "c[1].txt", ".hidden.jsonl"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"id": name, "tokens": ["Hi"]}))
    (tmp_path / "README.md").write_text("# Data\n\nMade in (2020)\n")
    return tmp_path


def ids(path):
    return [document.id for document in read_data(path)]


def test_folders_globs_and_lists(folder):
    assert ids(folder) == ids(folder / "*") == ids(f"{folder}/**") == ["a/z.jsonl", "b.JSONL", "c[1].txt"]
    assert ids(folder / "**" / "*.jsonl") == ["a/z.jsonl"]
    assert ids([folder / "c[1].txt", str(folder / "a")]) == ["c[1].txt", "a/z.jsonl"]


def test_a_link_in_a_circle_is_followed_once(folder):
    (folder / "a" / "again").symlink_to(folder)
    assert len(ids(folder)) == 3


def test_stray_files_are_counted_but_a_damaged_data_file_is_an_error(folder):
    (folder / "notes.txt").write_text("Ask about this")
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n")
    with pytest.warns(DataWarning, match="no known format, skipped: 2"):
        assert len(ids(folder)) == 3
    (folder / "notes.txt").rename(folder / "notes.conll")
    with pytest.raises(InputError, match=r"notes.conll, line 1"):
        ids(folder)


def test_one_warning_covers_all_the_files_of_a_source(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("0 Hi (1)|(2)\n")
    with pytest.warns(DataWarning) as caught:
        ids(tmp_path)
    assert [str(each.message) for each in caught] == [
        f"{tmp_path}: spans listed again, kept only where they came first: 2"
    ]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("absent.jsonl", "absent.jsonl: no such file or folder"),
        ("absent/*.conll", "no file matches"),
        ("a" * 5000, "cannot be read|no such file"),
        ("", "is empty"),
        ("coref://ontogum/deb", r"did you mean coref://ontogum/dev\?"),
        (Path("coref://litbank/10/dev"), "no corpus has this name"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_path_fails_before_anything_is_read(folder, path, message):
    with pytest.raises(InputError, match=message):
        read_data([folder, path])


def test_a_source_without_documents_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no documents"):
        ids(tmp_path)
    with pytest.raises(InputError, match="is empty"):
        ids([])

"""What `view` may write over, and what it keeps of it."""

import stat
from pathlib import Path

import pytest

DOCUMENTS = {"a": [[0, 2]]}


@pytest.mark.parametrize("output", ["key.jsonl", "notes", "link.html"])
def test_it_does_not_write_over_data_that_is_no_input(coref_ext, write, output):
    content = Path(write("key.jsonl", DOCUMENTS)).read_text()
    Path("notes").write_text(content)
    Path("link.html").symlink_to("key.jsonl")
    status, _, err = coref_ext("view", write("in.jsonl", DOCUMENTS), "-o", output)
    assert (status, err) == (1, f"error: {output} exists and is not an HTML page: choose another name for the output\n")
    assert Path(output).read_text() == content


def test_it_replaces_an_empty_file_and_its_own_page_under_any_name(coref_ext, write):
    Path("page").touch()
    for id in "first", "second":
        assert coref_ext("view", write("in.jsonl", {id: []}), "-o", "page").status == 0
        assert f'data-name="{id}"' in Path("page").read_text("utf-8")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_page_keeps_its_mode(coref_ext, write, mode):
    page = Path("page.html")
    page.write_text("old")
    page.chmod(mode)
    assert coref_ext("view", write("in.jsonl", DOCUMENTS), "-o", page).status == 0
    assert (stat.S_IMODE(page.stat().st_mode), page.read_text("utf-8")[:9]) == (mode, "<!doctype")


def test_a_new_page_gets_the_usual_mode(coref_ext, write):
    assert coref_ext("view", write("in.jsonl", DOCUMENTS), "-o", "page.html").status == 0
    assert Path("page.html").stat().st_mode == Path("in.jsonl").stat().st_mode


@pytest.mark.parametrize("command", [["view", "@", "-o", "out.html"], ["convert", "@", "out.jsonl"]])
def test_a_link_out_of_a_folder_is_copied_only_if_it_is_named(coref_ext, write, tmp_path, command):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").symlink_to(tmp_path / write("private.jsonl", {"a": [[0, 2]]}))
    status, _, errors = coref_ext(*(part.replace("@", "in") for part in command))
    assert (status, "leads out of its folder" in errors, list(tmp_path.glob("out.*"))) == (1, True, [])
    assert coref_ext(*(part.replace("@", "in/*.jsonl") for part in command)).status == 0

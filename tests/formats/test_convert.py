import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from coref_ext.cli.convert import convert
from coref_ext.cli.main import main
from coref_ext.common import limits
from coref_ext.errors import CorefError
from coref_ext.resources import read_data

PAGE = (Path(__file__).parents[2] / "docs/reference/data.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def source(tmp_path, samples):
    path = tmp_path / "in.jsonl"
    path.write_text(samples["jsonl"], "utf-8")
    return path


def test_the_input_is_never_overwritten(source, tmp_path, samples):
    (tmp_path / "link.conll").symlink_to(source)
    (tmp_path / "twin.conll").hardlink_to(source)
    for data in source, tmp_path, tmp_path / "*.jsonl":
        for name in "in.jsonl", "link.conll", "twin.conll":
            with pytest.raises(CorefError, match="is also an input"):
                convert(str(data), tmp_path / name)
    assert source.read_text("utf-8") == samples["jsonl"]


@pytest.mark.parametrize("bad_line", ["{", '{"tokens": [""]}'])
def test_a_failure_leaves_the_output_alone(source, tmp_path, samples, bad_line):
    source.write_text(samples["jsonl"] + bad_line, "utf-8")
    output = tmp_path / "out.conll"
    output.write_text("earlier work")
    with pytest.raises(CorefError, match=r"(line|document) 2"):
        convert(str(source), output)
    assert (output.read_text(), sorted(tmp_path.iterdir())) == ("earlier work", [source, output])


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.txt", "must end in .conll"), ("absent/out.conll", "cannot be written"), ("x" * 300 + ".conll", "too long")],
    ids=["ending", "folder", "length"],
)
def test_an_unusable_output_is_refused(source, tmp_path, name, message):
    with pytest.raises(CorefError, match=message):
        convert(str(source), tmp_path / name)


def test_an_output_keeps_its_link_and_its_permissions(source, tmp_path):
    real, link = tmp_path / "real.conll", tmp_path / "link.conll"
    real.touch(0o600)
    link.symlink_to(real)
    convert(str(source), link)
    assert (list(read_data(real)), real.stat().st_mode & 0o777) == (list(read_data(source)), 0o600)


def test_the_recipes_in_the_docs(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("COREF_DATA", os.fspath(corpora))
    monkeypatch.chdir(tmp_path)
    Path("mine.jsonl").write_text(blocks("json")[0], "utf-8")
    for command in blocks("sh")[0].splitlines():
        monkeypatch.setattr(sys, "argv", shlex.split(command, comments=True))
        with pytest.raises(SystemExit) as exit:
            main()
        assert not exit.value.code
    assert len(list(read_data("litbank.jsonl.gz"))) == 10
    exec(blocks("python")[0], {})
    assert capsys.readouterr().out == "a [['Mara', 'she']]\nb [['I', 'me']]\nc [['I', 'You']]\nd [['Mara', 'she']]\n"
    assert [document.words for document in read_data("copy.conll")] == [
        document.words for document in read_data("mine.jsonl")
    ]


def test_the_docs_state_every_limit():
    others = (Path(__file__).parents[2] / "docs" / page for page in ("reference/archives.md", "guides/files.md"))
    pages = PAGE + "".join(page.read_text(encoding="utf-8") for page in others)
    assert all(f"{value:,}" in pages for name, value in vars(limits).items() if name.startswith("MAX_"))

"""A folder that holds a document several times gives it once."""

import pytest

from coref_ext.errors import DataWarning, InputError
from coref_ext.resources import read_data

PLACE = "data/english/annotations/bc/cctv/00"
FOUR = ["auto_conll", "auto_skel", "gold_conll", "gold_skel"]


def write(folder, *names):
    """Each file's one word is its own name."""
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        word = "[WORD]" if name.endswith("skel") else name
        path.write_text(f"#begin document (bc/x); part 000\nbc/x 0 0 {word} NN * - - - - * (1)\n\n#end document\n")


def files_read(path):
    return [document.words[0] for document in read_data(path)]


@pytest.mark.parametrize(("pattern", "skipped"), [("", 9), ("*", 9), ("**", 9), ("**/*_conll", 4), ("**/*gold*", 4)])
def test_conll_2012_as_distributed_gives_the_gold_files(tmp_path, pattern, skipped):
    write(tmp_path, *(f"v4/data/train/{PLACE}/a.v4_{kind}" for kind in FOUR))
    write(tmp_path, *(f"v4/data/test/{PLACE}/b.v4_{kind}" for kind in FOUR[2:]))
    supplements = ["auto_conll", "auto_skel", "auto_mentions_conll", "gold_parse_conll", "gold_parse_skel"]
    write(tmp_path, *(f"v9/data/test/{PLACE}/b.v9_{kind}" for kind in supplements))
    with pytest.warns(DataWarning, match=f"skipped for the gold_conll file.*: {skipped}$"):
        found = files_read(tmp_path / pattern)
    assert found == [f"v4/data/test/{PLACE}/b.v4_gold_conll", f"v4/data/train/{PLACE}/a.v4_gold_conll"]


@pytest.mark.parametrize(
    "names",
    [
        ["a.gold_conll", "a.auto_conll", "a.gold_skel"],
        ["a.v4_auto_conll", "a.v4_gold_skel"],
        ["a.v9_gold_conll", "a.v4_gold_parse_conll"],
        ["a.conll", "a.conll~", "a.conll.bak"],
        ["curation/a.txt/CURATION_USER.tsv", "annotation/a.txt/al.tsv", "annotation/a.txt/bo.tsv"],
        ["annotation/a.tsv/al.tsv", "source/a.tsv"],
    ],
)
def test_the_best_copy_is_read(tmp_path, names):
    write(tmp_path, *names)
    with pytest.warns(DataWarning, match=f"skipped.*: {len(names) - 1}$"):
        assert files_read(tmp_path) == names[:1]


def test_files_that_are_no_copies_are_all_read(tmp_path):
    names = [
        "chinese/a.v4_gold_conll",
        "english/a.v4_gold_conll",
        "english/b.v4_auto_conll",
        "v1/c.conll",
        "v2/c.conll",
    ]
    write(tmp_path, *names)
    assert files_read(tmp_path) == names


def test_the_automatic_files_can_be_asked_for(tmp_path):
    write(tmp_path, *(f"a.v4_{kind}" for kind in FOUR))
    assert files_read(tmp_path / "*auto_conll") == files_read(tmp_path / "a.v4_auto_conll") == ["a.v4_auto_conll"]


@pytest.mark.parametrize("name", ["", "a.v4_gold_skel"])
def test_a_skeleton_is_refused(tmp_path, name):
    write(tmp_path, "a.v4_auto_skel", "a.v4_gold_skel")
    with pytest.raises(InputError, match=r"gold_skel, line 2: this is a skeleton"):
        files_read(tmp_path / name)

"""Speakers in any column of a CoNLL file, and what is said of the columns that are left out."""

import warnings
from pathlib import Path

import pytest

from coref_ext.cli.convert import convert
from coref_ext.errors import DataWarning
from coref_ext.resources import read_data

SENTENCES = [
    [("I", "PRP", "(0)"), ("paid", "VBD", "-"), (".", ".", "-")],
    [("Thank", "VBP", "-"), ("you", "PRP", "(0)"), (".", ".", "-")],
    [("I", "PRP", "(1)"), ("agree", "VBP", "-"), (".", ".", "-")],
]
WORDS = ["I", "paid", ".", "Thank", "you", ".", "I", "agree", "."]


def conll(columns, names=("Ines", "Olaf", "Olaf"), between="\n"):
    sentences = [
        "".join(
            columns.replace(" ", "\t").format(n=n, word=word, tag=tag, who=who) + f"\t{mentions}\n"
            for n, (word, tag, mentions) in enumerate(rows)
        )
        for who, rows in zip(names, SENTENCES, strict=True)
    ]
    return f"#begin document (talk); part 000\n{between.join(sentences)}#end document\n"


def converted(path, output):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        convert(str(path), output)
    return next(read_data(output)), [str(one.message).split(": ", 1)[1] for one in caught]


def test_convert_keeps_speakers_from_the_second_column(tmp_path):
    document, said = converted(Path(__file__).parents[2] / "fixtures/data/speaker_second.conll", tmp_path / "o.jsonl")
    assert (document.words, document.speakers) == (WORDS, ["Ines"] * 3 + ["Olaf"] * 6)
    assert said == [
        "documents whose speakers were read from column 2: 1",
        "documents with further columns, such as tags, left out from column 3 on: 1",
    ]


@pytest.mark.parametrize(
    "columns",
    [
        "{word} {who}",
        "{who} {word}",
        "{who} {word} {tag}",
        "{who} {n} {word}",
        "{n} {who} {word}",
        "{n} {word} {tag} {who}",
        "talk {word} {who}",
        "talk {who} {word}",
        "talk 0 {n} {who} {word}",
        "talk 0 {n} {word} {who}",
        "talk 0 {n} {word} {who} - - - - - *",
        "talk 0 {n} {word} {tag} - - - - - {who} *",
    ],
)
@pytest.mark.parametrize(
    "names",
    [("Ines", "Olaf", "Olaf"), ("A", "B", "A"), ("S1", "S2", "S1"), ("spk1", "spk2", "-"), ("nurse", "伊", "伊")],
)
def test_speakers_are_read_from_any_column(read, columns, names):
    with pytest.warns(DataWarning, match=f"speakers were read from column {columns.split().index('{who}') + 1}:"):
        (document,) = read(conll(columns, names))
    assert document.words == WORDS
    assert document.speakers == [None if name == "-" else name for name in names for _ in range(3)]
    assert document.clusters == [[(0, 0), (4, 4)], [(6, 6)]]


@pytest.mark.parametrize(("names", "between"), [(["Ines"] * 3, "\n"), (["Ines", "Olaf", "Ines"], "")])
def test_a_monologue_and_a_file_without_sentences(read, names, between):
    with pytest.warns(DataWarning, match="read from column 2"):
        (document,) = read(conll("{word} {who}", names, between))
    assert document.speakers[::3] == names


@pytest.mark.parametrize("values", [("s1", "s2", "s3"), ("1", "1", "2"), ("O", "O", "O"), ("en", "en", "en")])
def test_other_columns_are_no_speakers_and_only_a_copy_loses_them(read, tmp_path, values):
    (document,) = read(conll("talk 0 {n} {word} {who} {tag}", values))
    assert (document.words, document.speakers) == (WORDS, None)
    _, said = converted(tmp_path / "sample.txt", tmp_path / "out.jsonl")
    assert said == ["documents with further columns, such as tags, left out from column 5 on: 1"]


@pytest.mark.parametrize(("columns", "names"), [("{word} {who}", "121"), ("{word} {who} to{who}", "ABA")])
def test_a_doubtful_column_is_named(read, columns, names):
    with pytest.warns(DataWarning, match="column [23] is left out: if it holds the speakers"):
        assert read(conll(columns, names))[0].speakers is None


def test_our_own_columns_lose_nothing(tmp_path):
    (tmp_path / "in.conll").write_text(conll("talk 0 {n} {word} - - - - - {who} *"))
    assert converted(tmp_path / "in.conll", tmp_path / "out.conll")[1] == []


def test_a_treebanks_columns_are_counted_in_another_format(tmp_path):
    (tmp_path / "in.conllu").write_text("1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
    assert converted(tmp_path / "in.conllu", tmp_path / "out.conllu")[1] == []
    (said,) = converted(tmp_path / "in.conllu", tmp_path / "out.jsonl")[1]
    assert said == "documents whose lemmas, tags or syntax this format cannot hold: 1"

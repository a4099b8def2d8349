import pytest

from coref_ext.errors import DataWarning, InputError
from coref_ext.formats.writing import write_file


def rows(*cells):
    return "".join(f"{node}\t{word}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n" for node, word, misc in cells) + "\n"


def test_what_another_format_cannot_hold_is_counted(read, tmp_path):
    content = rows(
        ("0.1", "_", "Entity=(e1-person-1)"),
        (1, "Came", "Entity=(e2[1/2]-x-1)"),
        ("1.1", "_", "Entity=(e1-person-1"),
        (2, "old", "_"),
        (3, "Tom", "Entity=(e2[2/2]-x-1)"),
        ("3.1", "_", "Entity=e1)"),
        (4, "they", "Entity=(e3-x-1)|SplitAnte=e1<e3,e2<e3"),
    )
    (document,) = read(content)
    assert (document.words, document.clusters) == (["Came", "old", "Tom", "they"], [[(1, 2)], [(3, 3)]])
    with pytest.warns(DataWarning) as caught:
        write_file([document], tmp_path / "out.conll")
    assert [str(warning.message).partition(": ")[2] for warning in caught] == [
        "bridging links and split antecedents, left out: 2",
        "mentions on empty nodes or in parts, left out: 2",
        "documents whose types or heads this format cannot hold: 1",
    ]


def test_the_header_says_which_field_names_the_entity(read):
    content = rows((1, "a", "Entity=(person-1)"), (2, "b", "Entity=(person-2"), (3, "c", "Entity=2)"))
    assert read(f"# global.Entity = entity-GRP\n{content}")[0].clusters == [[(0, 0)], [(1, 2)]]


def test_entities_speakers_and_genre_end_with_their_document(read):
    sentence = rows((1, "a", "Entity=(1)"))
    first, second = read(
        f"# newdoc id = x\n# meta::genre = news\n# speaker = Al B\n{sentence}{sentence[:-12]}_\n\n# newdoc\n{sentence}"
    )
    assert (first.id, first.genre, first.speakers, first.clusters) == ("x", "news", ["Al B", None], [[(0, 0)]])
    assert (second.id, second.genre, second.speakers, second.clusters) == ("sample", None, None, [[(0, 0)]])


def test_a_plain_treebank_is_not_labelled(read):
    (document,) = read(rows((1, "Hi", "_"), (2, "Tom", "NamedEntity=Yes")))
    assert (document.words, document.clusters) == (["Hi", "Tom"], None)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2\tb\t_\n", "has 10 columns with tabs between them, and this one has 3"),
        ("2 New York _ _ _ _ 0 _ _ _\n", "has 10 columns with tabs between them, and this one has 11"),
        (rows(("two", "b", "_")), 'the word\'s number, not "two"'),
        (rows((2, "b", "Entity=(e1-x")), "never closes"),
        (rows((2, "b", "Entity=e1)")), "none is open"),
        (rows((2, "b", "Entity=")), "not a run of mention brackets"),
        (rows(("2-3", "b", "Entity=(e1)")), "multiword token"),
    ],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(InputError, match=f"sample.txt, line 2: .*{message}"):
        read(rows((1, "a", "_"))[:-1] + row)

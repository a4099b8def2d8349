import pytest

from coref_ext.errors import DataWarning, InputError

ROWS = [("Mara", "(1)"), ("saw", "-"), ("her", "(2(1)"), ("dog", "2)")]


def document(rows, heading="(a); part 000"):
    return f"#begin document {heading}\n" + "".join(f"{row}\n" for row in rows) + "#end document\n"


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "columns",
    [
        "{word} {mentions}",
        "{word} NN {mentions}",
        "{number} {word} {mentions}",
        "a {word} {mentions}",
        "a {number} {word} {mentions}",
        "1 {number} {word} {mentions}",
        "{number} {word} lemma NN _ _ 0 root _ {mentions}",
        "a 0 {number} {word} {mentions}",
        "a - - {word} {mentions}",
        "7 0 {number} {word} - - - - - - * * * * {mentions}",
    ],
)
def test_the_word_column_is_found(read, columns, first, separator):
    rows = [
        columns.replace(" ", separator).format(number=number, word=word, mentions=mentions)
        for number, (word, mentions) in enumerate(ROWS, first)
    ]
    for content in document(rows), "\n".join(rows):
        (found,) = read(content)
        assert found.words == ["Mara", "saw", "her", "dog"]
        assert found.clusters == [[(0, 0), (2, 2)], [(2, 3)]]
        assert (found.speakers, found.source.has_sentences) == (None, False)


@pytest.mark.parametrize("ending", ["\t", ""])
@pytest.mark.parametrize("columns", ["{number}\t{word}", "a\t0\t{number}\t{word}\t_\t_"])
def test_the_last_column_may_be_empty_or_trimmed(read, columns, ending):
    rows = [
        columns.format(number=number, word=word) + (ending if mentions == "-" else f"\t{mentions}")
        for number, (word, mentions) in enumerate(ROWS)
    ]
    (found,) = read(document(rows))
    assert (found.words, found.clusters) == (["Mara", "saw", "her", "dog"], [[(0, 0), (2, 2)], [(2, 3)]])


@pytest.mark.parametrize(
    ("heading", "id", "genre"),
    [
        ("(bc/cctv/00/cctv_0000); part 000", "bc/cctv/00/cctv_0000_0", "bc"),
        ("(wb/a); part 012", "wb/a_12", "wb"),
        ("(nwa); part 0", "nwa", None),
        ("(story); part 001", "story_1", None),
        ("(story); ", "story", None),
        ("A story in two parts", "A story in two parts", None),
        ("GUM_bio_byron", "GUM_bio_byron", "bio"),
        ("", "my.story", None),
    ],
)
def test_ids_and_genres(read, heading, id, genre):
    (found,) = read(document(["0\tHi\t-"], heading), "my.story.conll.gz")
    assert (found.id, found.genre) == (id, genre)


def test_nameless_documents_get_distinct_ids(read):
    assert [found.id for found in read(document(["0\tHi\t-"], "") * 2, "s.conll")] == ["s", "s_2"]


def test_words_stay_as_written(read):
    words = ["#", "#tag", "-LRB-", "_", "-", "New York", "1", "(1)"]
    assert read(document(["# a comment", *(f"{word}\t-" for word in words)]))[0].words == words


def test_a_count_that_runs_through_the_document_keeps_its_sentences(read):
    assert read(document(["0 a -", "1 b -", "", "2 c -"]))[0].sentences == [["a", "b"], ["c"]]


def test_typed_labels_go_by_their_number(read):
    rows = ["0\tLord\t(person-3-Lord_Byron", "1\tByron\tperson-3-Lord_Byron)", "2\this\t(abstract-1(person-3)"]
    assert read(document([*rows, "3\tlove\tabstract-1)"]))[0].clusters == [[(0, 1), (2, 2)], [(2, 3)]]


def test_a_span_in_two_clusters_stays_in_the_first(read):
    with pytest.warns(DataWarning, match="spans listed again.*: 1$"):
        (found,) = read(document(["0 a (9)", "1 b (2)|(9)", "2 c (2)"]))
    assert found.clusters == [[(0, 0), (1, 1)], [(2, 2)]]


def test_a_file_that_is_cut_short_is_reported(read):
    with pytest.warns(DataWarning, match="may be cut short"):
        assert read("#begin document a\n0 Hi -\n")[0].words == ["Hi"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["0 a -", "1 b (4", "2 c -"], 'line 3: a mention of entity "4" opens here and never closes'),
        (["0 a -", "1 b 4)"], 'line 3: a mention of entity "4" closes here, but none is open'),
        (["0 a -", "1 b ((4"], r'line 3: "\(\(4" is not a run of mention brackets'),
        (["0 a -", "1 b 4"], 'line 3: "4" is not a run of mention brackets'),
        (["0 a -", "1 New York -", "2 c -"], "line 3: the row has 4 columns.*space in a word"),
        (["0 a _", "1 New York (1)", "2 c _"], "line 3: the row has 4 columns.*space in a word"),
        (["0 a -", "1 (1)", "2 c -"], "line 3: .* where its word should be"),
        (["0 a -", "1", "2 c -"], "line 3: the word should be in column 2"),
        (["0 a -", "1 b -", "x c -"], 'line 4: column 1 should hold the word\'s number, but holds "x"'),
        (["0 a -", "#end document", "1 b -"], "line 4: .* with no '#begin document'"),
    ],
)
def test_a_bad_row_is_named(read, rows, message):
    with pytest.raises(InputError, match=f"sample.txt, {message}"):
        read(document(rows))

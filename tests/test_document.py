from coref_ext.document import NO_HEAD, Document, Parse

FIRST = Parse(["NNP", "VBD"], [1, NO_HEAD], ["nsubj", "root"])
SECOND = Parse(["PRP$", "NN", "VBD"], [1, 2, NO_HEAD], ["nmod:poss", "nsubj", "root"])
BOTH = Parse(FIRST.tags + SECOND.tags, [1, NO_HEAD, 3, 4, NO_HEAD], FIRST.relations + SECOND.relations)


def test_joined_parses_count_heads_over_the_whole():
    assert Parse.join([FIRST, Parse([], [], []), SECOND]) == BOTH
    assert Parse.join([]) == ([], [], [])


def test_an_excerpt_of_a_parse_counts_heads_from_its_start():
    assert (BOTH.excerpt(0, 2), BOTH.excerpt(2, 5)) == (FIRST, SECOND)


def test_a_word_whose_head_is_cut_off_becomes_a_root():
    assert BOTH.excerpt(2, 4).heads == [1, NO_HEAD]
    assert Parse(["VB", "PRP"], [NO_HEAD, 0], ["root", "obj"]).excerpt(1, 2).heads == [NO_HEAD]


def test_an_excerpt_of_a_document_keeps_its_part_of_the_parse():
    document = Document([["Mara", "won"], ["Her", "coach", "wept"]])
    assert document.excerpt(2, 5).labels.parse is None
    assert document.with_labels(parse=BOTH).excerpt(2, 5).labels.parse == SECOND

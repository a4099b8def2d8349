from benchmarks.accuracy.linking import Labelled


def test_a_mention_has_the_id_of_the_longest_inside_it_that_has_one():
    # "Leeds" is entity 1, inside "the Leeds team", which is entity 0.
    document = Labelled("a", None, {"Leeds_United": [[0, 1]], "Leeds": [[1], [2], [2]], "York": [[]]})
    assert document.items({0: "x", 1: "y", 2: "z"}) == [("Leeds_United", "x"), ("Leeds", "z"), ("York", None)]
    assert document.items({1: "y"}) == [("Leeds_United", "y"), ("Leeds", "y"), ("York", None)]

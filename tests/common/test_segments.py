from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from coref_ext.common.segments import pack, segment
from coref_ext.document import Document, Span


@given(st.lists(st.lists(st.integers(1, 4), max_size=15), max_size=12), st.integers(4, 40))
def test_runs_cover_the_words_within_the_limit_and_cut_only_sentences_that_cannot_fit(sentences, limit):
    bounds = [0, *accumulate(map(len, sentences))]
    before = [0, *accumulate(size for sentence in sentences for size in sentence)]
    runs = segment(bounds, before, limit)
    assert [word for start, stop in runs for word in range(start, stop)] == list(range(bounds[-1]))
    assert all(0 < before[stop] - before[start] <= limit for start, stop in runs)
    if all(sum(sentence) <= limit for sentence in sentences):
        assert all(stop in bounds for _, stop in runs)


def test_runs_are_even():
    assert segment(range(0, 111, 5), range(111), 100) == [(0, 55), (55, 110)]


def test_packing_keeps_to_the_budget():
    assert list(pack([10, 50, 12, 30, 9, 30], 60)) == [[1], [3, 5], [2, 0, 4]]
    assert list(pack([10, 50, 10, 30, 9, 30], 60, least_share=1)) == [[1], [3, 5], [0, 2], [4]]
    assert list(pack([10, 50, 40, 9], 200, least_share=0.8)) == [[1, 2], [0, 3]]


def test_an_excerpt_keeps_only_whole_spans():
    clusters = [[Span(0, 1), Span(2, 2)], [Span(3, 4)]]
    part = Document([["a", "b"], ["c", "d", "e"]], clusters=clusters, speakers=list("xxyyy")).excerpt(1, 4)
    assert part == Document([["b"], ["c", "d"]], clusters=[[Span(1, 1)]], speakers=list("xyy"))

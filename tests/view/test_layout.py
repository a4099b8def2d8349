import re
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_ext.document import Document, RawText, Source, Span
from coref_ext.view.layout import MAX_DEPTH, PART_CHARACTERS, in_parts, lay_out, spaced, with_spacing

SPANS = st.builds(lambda one, other: Span(min(one, other), max(one, other)), st.integers(0, 7), st.integers(0, 7))


@given(st.sets(SPANS, max_size=8))
def test_each_span_covers_exactly_its_text_and_only_crossing_cuts_it(spans):
    text = " a  b\nc d e\tf g h\n"
    document = Document(
        [text.split()], source=Source(raw=RawText(text, [(text.index(w), text.index(w) + 1) for w in text.split()]))
    )
    shown, stack, covered, fragments = "", [], dict.fromkeys(spans, ""), {span: [] for span in spans}
    for kind, piece in lay_out(document, spans):
        if kind == "open":
            stack.append(piece)
            fragments[piece.span].append((piece.is_first, piece.is_last))
        elif kind == "close":
            assert stack.pop() is piece
            assert all(outer.height > piece.height for outer in stack[-1:])
        else:
            shown += piece
            for fragment in stack:
                covered[fragment.span] += piece
    assert (shown, stack) == (text, [])
    assert covered == {span: document.text_of(span) for span in spans}
    for span, ends in fragments.items():
        assert ends == [(index == 0, index == len(ends) - 1) for index in range(len(ends))]
        assert (len(ends) > 1) == any(other.first < span.first <= other.last < span.last for other in spans)


def test_sentences_get_lines_and_speakers_get_labels():
    pieces = lay_out(Document([["Hi", "."], [], ["Go"], ["No"]], speakers=["Ann", "Ann", "Ann", "Bo"]), [])
    assert "".join(f"<{piece}>" if kind == "speaker" else piece for kind, piece in pieces) == "<Ann>Hi .\nGo\n<Bo>No"


def raw(text, **known):
    offsets = [found.span() for found in re.finditer(r"\w+|\S", text)]
    return Document([[text[start:end] for start, end in offsets]], **known, source=Source(raw=RawText(text, offsets)))


def text_of(pieces):
    return "".join(piece for kind, piece in pieces if kind == "text")


def test_a_transcripts_own_labels_are_not_doubled():
    document = Document(
        [["Hi"], ["No"]], speakers=["Ann", "Bo"], source=Source(raw=RawText("Ann: Hi\nNo", [(5, 7), (8, 10)]))
    )
    assert [piece for kind, piece in lay_out(document, []) if kind == "speaker"] == ["Bo"]


@pytest.mark.parametrize("last", [lambda first: 3000 + first, lambda first: 5999 - first], ids=["crossing", "nested"])
def test_thousands_of_overlapping_spans_all_show_in_linear_space(last):
    document, spans = raw("a " * 6000), [Span(first, last(first)) for first in range(3000)]
    pieces = lay_out(document, spans)
    assert len(pieces) < 2 * 6000 + 3 * len(spans) + MAX_DEPTH**2
    assert [piece.span for kind, piece in pieces if kind == "open" and piece.is_first] == spans
    assert max(accumulate((kind == "open") - (kind == "close") for kind, _ in pieces)) == MAX_DEPTH + 1
    assert text_of(pieces) == document.source.raw.text


@pytest.mark.parametrize(("unit", "ending"), [("a b c.\r\n\r\n  ", "\n\r\n"), ("a b c. ", ". "), ("a b c d ", " ")])
def test_a_long_text_is_cut_into_parts_but_never_inside_a_mention(unit, ending):
    document = raw(unit * 8000)
    parts = in_parts(lay_out(document, [Span(first, first + 6) for first in range(0, 31_000, 12)]))
    texts = [text_of(part.pieces) for part in parts]
    assert "".join(texts) == document.source.raw.text
    assert all(PART_CHARACTERS // 2 < len(text) < 9 * PART_CHARACTERS and text.endswith(ending) for text in texts[:-1])
    assert len(parts) > 2
    assert all(sum((kind == "open") - (kind == "close") for kind, _ in part.pieces) == 0 for part in parts)


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("her sister 's twenty - one years .", "her sister's twenty-one years."),
        ("I do n’t , and can not ( yet ) !", "I don’t, and cannot (yet)!"),
        ('He said " no " , then " yes . "', 'He said "no", then "yes."'),
        ("the girls ' ' best ' hats", "the girls' 'best' hats"),
        ("“ It costs $ 5 , or 10 % and / or more ” -- so", "“It costs $5, or 10% and/or more” -- so"),
        ('and so it ended . "', 'and so it ended."'),
        ("- first", "- first"),
    ],
)
def test_plain_words_are_spaced_as_they_were_written(words, written):
    assert spaced(words) == written


def test_spacing_gives_lines_and_leaves_raw_text_alone():
    document = with_spacing(Document([["Hi", ",", "Bo"], ["Yes", "?", "Go"]], speakers=[*"AAABB", "A"]))
    assert document.source.raw.text == "Hi, Bo\nYes?\nGo"
    assert [document.text_of(Span(at, at)) for at in range(6)] == document.words
    assert with_spacing(raw("odd , spacing")).source.raw.text == "odd , spacing"

from hypothesis import given
from hypothesis import strategies as st

from coref_ext.document import Document, RawText, Span
from coref_ext.integrations.html.layout import lay_out

SPANS = st.builds(lambda one, other: Span(min(one, other), max(one, other)), st.integers(0, 7), st.integers(0, 7))


@given(st.sets(SPANS, max_size=8))
def test_each_span_covers_exactly_its_text_and_only_crossing_cuts_it(spans):
    text = " a  b\nc d e\tf g h\n"
    document = Document([text.split()], raw=RawText(text, [(text.index(w), text.index(w) + 1) for w in text.split()]))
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

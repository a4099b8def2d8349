import re
from dataclasses import replace
from itertools import chain, combinations

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.document import Document, Source, Span
from coref_ext.errors import DataWarning, InputError
from coref_ext.formats.ids import genre_of
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data

COLUMN_ENDINGS = [".conll", ".conllu"]
ODD = [
    "#",
    "#begin document",
    "# newdoc",
    "_",
    "-",
    "(1)",
    "1",
    "0",
    "New York",
    "a|b=c",
    "%20",
    "\u200b",
    "\ufeff",
    "{",
]
UNFIT = ["", " ", " a", "a\tb", "a\nb", "a\rb", "a\u2028b", "\0", "\ud800"]
CELLS = st.sampled_from(ODD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)
IDS = CELLS | st.sampled_from(["nw/a_0", "nw/a_01", "nw/a _1", "nw/a", "nw", "a_1", "(a); part 1", "a;", "GUM_bio_a"])


def cross(one, other):
    """Sharing an edge word counts, since CoNLL-2012 cannot hold that either."""
    return one.first < other.first <= one.last < other.last


@st.composite
def documents(draw, words=CELLS):
    sentences = draw(st.lists(st.lists(words, min_size=1, max_size=4), max_size=3))
    length = sum(map(len, sentences))
    places = st.integers(0, max(length - 1, 0))
    spans = st.tuples(places, places).map(lambda pair: Span(*sorted(pair)))
    entity_of = draw(st.dictionaries(spans, st.integers(0, 2), max_size=8 * bool(length)))
    clusters = [sorted(span for span in entity_of if entity_of[span] == entity) for entity in set(entity_of.values())]
    speakers = draw(st.lists(st.sampled_from([None, "Al B", "a|b=%41"]), min_size=length, max_size=length))
    id = draw(IDS)
    return Document(
        sentences,
        id,
        sorted(cluster for cluster in clusters if not any(cross(*pair) for pair in combinations(cluster, 2))),
        speakers if any(speakers) else None,
        genre_of(id),
        source=Source(has_sentences=len(sentences) != 1 or draw(st.booleans())),
    )


def through(path, written):
    assert write_file(written, path) == len(written)
    return list(read_data(path))


@pytest.mark.parametrize("ending", [*COLUMN_ENDINGS, ".JSONL.GZ"])
@settings(max_examples=60)
@given(written=st.lists(documents(), min_size=1, max_size=2))
def test_each_format_round_trips(tmp_path_factory, ending, written):
    assert through(tmp_path_factory.getbasetemp() / f"trip{ending}", written) == written


@settings(max_examples=50)
@given(document=documents(st.sampled_from(UNFIT) | st.text(max_size=3)), id=st.none() | st.sampled_from(UNFIT))
def test_json_lines_hold_any_text(tmp_path_factory, document, id):
    document = replace(document, id=id, genre="a\udfff", mentions=sorted(chain(*document.clusters)))
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    assert through(path, [document]) == [document]
    assert len(path.read_text("utf-8").splitlines()) == 1


@pytest.mark.parametrize("ending", COLUMN_ENDINGS)
@pytest.mark.parametrize("text", UNFIT, ids=ascii)
def test_columns_refuse_what_they_cannot_hold(tmp_path, ending, text):
    path = tmp_path / f"out{ending}"
    with pytest.raises(InputError, match=r'document "a": word 1 is .*write JSON lines instead'):
        write_file([Document([["Hi", text]], "a")], path)
    with pytest.raises(InputError, match="the id is"):
        write_file([Document([["Hi"]], text)], path)
    if text:
        with pytest.raises(InputError, match="speaker"):
            write_file([Document([["Hi"]], speakers=[text])], path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", COLUMN_ENDINGS)
@pytest.mark.parametrize(
    ("clusters", "kept", "warning"),
    [
        ([[(0, 0), (1, 1)], [(1, 1), (2, 2)]], [[(0, 0), (1, 1)], [(2, 2)]], "listed again"),
        ([[(0, 2), (1, 3)]], [[(0, 2)]], "cross another"),
    ],
)
def test_what_brackets_cannot_show_is_counted(tmp_path, ending, clusters, kept, warning):
    path = tmp_path / f"out{ending}"
    with pytest.warns(DataWarning, match=f"out{ending}: .*{warning}.*: 1$"):
        write_file([Document([list("abcd")], clusters=[[Span(*span) for span in each] for each in clusters])], path)
    assert [(found.id, found.clusters) for found in read_data(path)] == [("document_1", kept)]


def test_conll_counts_a_genre_that_it_drops_and_conllu_keeps_it(tmp_path):
    document = Document([["Hi"]], "a", [], genre="news")
    assert through(tmp_path / "out.conllu", [document]) == [document]
    with pytest.warns(DataWarning, match="genre"):
        assert through(tmp_path / "out.conll", [document]) == [replace(document, genre=None)]


def test_conll_has_the_official_heading_and_columns(read, samples, tmp_path):
    def essentials(text):
        return [re.sub(r"\d(?=\)|\||$)", "N", line).split("\t") for line in text.splitlines()]

    write_file(read(samples["jsonl"]), tmp_path / "out.conll")
    written = (tmp_path / "out.conll").read_text("utf-8")
    assert written.splitlines()[0] == "#begin document (bc/show/01); part 002"
    for ours, theirs in zip(essentials(written), essentials(samples["conll"]), strict=True):
        assert (ours[:4], ours[9:10], ours[-1]) == (theirs[:4], theirs[9:10], theirs[-1])


def test_another_parser_reads_our_conllu(read, tmp_path):
    line = '{"utterances": [{"speaker": "Al", "text": "I saw my dog."}], "clusters": [[[0, 0], [2, 2]], [[2, 3]]]}\n'
    write_file(read(line * 2), tmp_path / "out.conllu")
    first, second = conllu.parse((tmp_path / "out.conllu").read_text("utf-8"))
    assert (first.metadata["speaker"], first.metadata["text"]) == ("Al", "I saw my dog.")
    assert [word["misc"] for word in second] == [
        {"Entity": "(e3--1)"},
        None,
        {"Entity": "(e4--1(e3--1)"},
        {"Entity": "e4)", "SpaceAfter": "No"},
        None,
    ]

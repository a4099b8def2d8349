"""The tables and the graph, from entities that are given here by hand."""

import csv
import io
from xml.etree import ElementTree

import pytest

from coref_ext.collection.network import graphml, network
from coref_ext.collection.people import Person, Places, find_people, line_with_people
from coref_ext.collection.tables import people_table, quotations_table, table
from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Name, Quotation
from coref_ext.markup.reading import read_text
from coref_ext.resolution import Resolution

BOOK = """CHAPTER I

Zoë met Tom in Bath. Tom liked Bath, and his aunt liked her tea.

CHAPTER II

"Come, now,
please," said Zoë to Tom and Ann. I agreed, and so did my dog.

"No," I told Ann. Zoë left.

"Hush!"
"""


@pytest.fixture(scope="module", params=["\n", "\r\n"])
def result(request):
    document = read_text(BOOK.replace("\n", request.param))

    def spans(*words):
        return [Span(at, at) for at, word in enumerate(document.words) if word in words]

    clusters = [spans("Tom"), spans("Bath"), spans("aunt", "her"), spans("Zoë"), spans("Ann"), spans("I", "my")[1:]]
    names = {0: Name("Tom"), 1: Name("Bath"), 3: Name("Zoë Reed", None, ("Zoë", "Miss Reed")), 4: Name("Ann")}
    quotations = [
        Quotation(Span(spans("Come")[0].first, spans("please")[0].last), "Zoë Reed", 3, 0.99),
        Quotation(spans("No")[0], None, 5, 0.6),
        Quotation(spans("Hush")[0]),
    ]
    confidences = [[1.0] * len(cluster) for cluster in clusters]
    grouping = Grouping(clusters, confidences, [], names, quotations, people=dict.fromkeys([0, 2, 3, 4, 5]))
    return Resolution(document, clusters, confidences, grouping=grouping)


def rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_graph(content):
    """Without NetworkX: each node's data by its label, and each edge's weight."""
    graph = ElementTree.fromstring(content).find("{*}graph")
    nodes = {node.get("id"): {data.get("key"): data.text for data in node} for node in graph.findall("{*}node")}
    edges = {
        frozenset(nodes[edge.get(end)]["label"] for end in ("source", "target")): float(edge[0].text)
        for edge in graph.findall("{*}edge")
    }
    return {node["label"]: node for node in nodes.values()}, edges


def test_the_table_has_people_who_are_named_or_speak(result):
    found = rows(people_table(result, find_people(result)))
    assert found[:2] == [
        ["name", "aliases", "mentions", "quotations", "first_line", "first_heading", "first_words"],
        ["Zoë Reed", "Zoë | Miss Reed", "3", "1", "3", "CHAPTER I", "Zoë met Tom in Bath."],
    ]
    assert [row[:6] for row in found[2:]] == [
        ["Tom", "", "3", "0", "3", "CHAPTER I"],
        ["the narrator", "", "3", "1", "8", "CHAPTER II"],
        ["Ann", "", "2", "0", "8", "CHAPTER II"],
    ]
    assert [person.name for person in find_people(result, min_mentions=3)] == ["Zoë Reed", "Tom", "the narrator"]


def test_the_first_appearance_is_by_name_and_in_the_prose():
    document = read_text("# Ann\n\nShe and Anna ran.\n\nPoor Ann fell.", "markdown")
    mentions = [Span(0, 0), Span(1, 1), Span(3, 3), Span(6, 7)]
    places = Places(document)
    assert places.line(places.first_appearance(Person(0, "Ann Lee", ("Ann",), mentions, 0))) == 5


def test_a_chapter_is_given_with_its_volume():
    text = "# Volume 1\n## Chapter 1\nOne\n## Chapter 2\nTwo\n# Volume 2\n## Chapter 1\nThree\n# Volume 3\nFour"
    document = read_text(text, "markdown")
    headings = [Places(document).heading(document.words.index(word)) for word in ("One", "Two", "Three", "Four")]
    assert headings == ["Volume 1, Chapter 1", "Volume 1, Chapter 2", "Volume 2, Chapter 1", "Volume 3"]


def test_a_few_words_in_the_first_person_make_no_narrator():
    clusters, confidences = [[Span(0, 0), Span(2, 2)]], [[1.0, 1.0]]
    grouping = Grouping(clusters, confidences, people={0: None})
    for length, names in (10, ["the narrator"]), (1000, []):
        result = Resolution(
            Document([["I", "lost", "my", *["way"] * length]]), clusters, confidences, grouping=grouping
        )
        assert [person.name for person in find_people(result)] == names


def test_an_unknown_speakers_i_is_no_person():
    document = read_text('"I know my way."')
    clusters, confidences = [[Span(1, 1), Span(3, 3)]], [[1.0, 1.0]]
    grouping = Grouping(clusters, confidences, quotations=[Quotation(Span(1, 5), None, 0)], people={0: None})
    assert find_people(Resolution(document, clusters, confidences, grouping=grouping)) == []


def test_each_quotation_has_its_speaker_and_place(result):
    assert rows(quotations_table(result, find_people(result)))[1:] == [
        ["Zoë Reed", "7", "CHAPTER II", "Come, now, please", "0.99"],
        ["the narrator", "10", "CHAPTER II", "No", "0.6"],
        ["", "12", "CHAPTER II", "Hush", ""],
    ]


def test_the_page_has_the_tables_names_and_knows_their_people(result):
    line = line_with_people(result, find_people(result))
    people = {entity["name"] for entity in line["entities"] if entity.get("type") == "person"}
    assert people == {"Zoë Reed", "Tom", "the narrator", "Ann"}
    assert [(one["speaker"], one["confidence"]) for one in line["quotations"]] == [
        ("Zoë Reed", 0.99),
        ("the narrator", 0.6),
        (None, None),
    ]


def test_an_edge_counts_the_paragraphs_that_two_people_share(result):
    nodes, edges = read_graph(graphml(network(result.document, find_people(result))))
    assert nodes["Zoë Reed"] == {"label": "Zoë Reed", "aliases": "Zoë | Miss Reed", "mentions": "3", "quotations": "1"}
    assert {" + ".join(sorted(pair)): weight for pair, weight in edges.items()} == {
        "Tom + Zoë Reed": 2,
        "Ann + Zoë Reed": 2,
        "Zoë Reed + the narrator": 2,
        "Ann + the narrator": 2,
        "Ann + Tom": 1,
        "Tom + the narrator": 1,
    }


def test_a_text_without_breaks_links_only_neighbours_and_any_name_is_valid_xml():
    places = {'<A & "B">': 0, "C\x01\ud83d": 5, "Far": 2999}
    people = [Person(0, name, (), [Span(at, at)], 0) for name, at in places.items()]
    nodes, edges = read_graph(graphml(network(Document([["word"] * 10] * 300), people)))
    assert (len(nodes), edges) == (3, {frozenset(['<A & "B">', "C\ufffd\ufffd"]): 1})


@pytest.mark.parametrize(
    "cell", ["=1+1", "+Tom", "-- and so", "@home", " =A1", "007", "1.", "3/4", "May 5", "1e5", "5 PM", "$5", "TRUE"]
)
def test_a_cell_that_a_spreadsheet_would_convert_is_marked_as_text(cell):
    assert rows(table(["name", "count"], [[cell, -1]]))[1] == [f"'{cell}", "-1"]


@pytest.mark.parametrize("cell", ["May", "Henry 8", 'Tom, "Tim"; Al', "Zoë", "True Thomas", "R2-D2", "", "'Tis 5"])
def test_other_cells_stay_as_they_are(cell):
    assert rows(table(["name"], [[cell]]))[1] == [cell]

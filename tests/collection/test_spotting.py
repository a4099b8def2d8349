import pytest

from coref_ext.collection.lines import PredictedLine
from coref_ext.collection.profiles import DocumentProfiles
from coref_ext.collection.spotting import name_in, qualified_name
from tests.collection.support import line


@pytest.mark.parametrize(
    ("phrase", "type", "name"),
    [
        ("Ban Ki-moon", "person", "Ban Ki-moon"),
        ("Ban Ki - moon", "person", "Ban Ki - moon"),
        ("the 104th Congress", "organization", "104th Congress"),
        ("Leeds University 's", "organization", "Leeds University"),
        ("jazz singer Mara Lopez", "person", "Mara Lopez"),
        ("Vice President Lopez", "person", "Lopez"),
        ("President Lopez", "person", "President Lopez"),
        ("Martin Luther King Jr.", "person", "Martin Luther King Jr."),
        ("our Constitution", "abstract", "Constitution"),
        ("a Nobel Prize", "abstract", "Nobel Prize"),
        ("a Texas Ranger", "person", None),
        ("my Toyota", "object", None),
        ("southern Spain", "place", None),
        ("people visiting Spain", "person", None),
        ("the head of Acme", "person", None),
        ("Acme's boss", "person", None),
        ("Tom and Mara", "person", None),
        ("Ohio-based", "organization", None),
        ("", None, None),
    ],
)
def test_the_name_in_a_phrase(phrase, type, name):
    assert name_in(phrase, type) == name


def test_common_words_may_qualify_a_name():
    names = ["Hubei province", "southern Spain", "the Zagros mountain range", "the Leeds area of England"]
    others = ["US cities", "a Leeds firm", "the streets of Leeds", "the firm", "Leeds in spring"]
    assert [text for text in names + others if qualified_name(text)] == names


@pytest.mark.parametrize(
    ("text", "is_apposed"),
    [
        ("[Her father], [Tom Hale], left.", True),
        ("[Acme's founder] [Tom Hale] left.", True),
        ("Without [her father], [Tom Hale] left.", False),
        ("[Her father], [Tom Hale], and [Mara] left.", False),
        ("[Her father], [Acme|o].", False),
        ("[A lawyer], [Tom Hale], left.", False),
    ],
)
def test_a_description_stands_for_the_name_after_it(text, is_apposed):
    assert DocumentProfiles(PredictedLine(line(1, text))).appositives == ({0: 1} if is_apposed else {})


@pytest.mark.parametrize(("confidence", "names"), [(0.9, ["Legal Aid", "Leeds"]), (0.3, ["Leeds"])])
def test_a_doubted_mention_of_common_words_is_no_name(confidence, names):
    value = line(1, "Call the [Leeds|l] [Legal Aid|o] Society.")
    for entity in value["entities"]:
        entity["mentions"][0]["confidence"] = confidence
    assert [name for (name,) in DocumentProfiles(PredictedLine(value)).named.values()] == names


@pytest.mark.parametrize(("last", "name"), [("Texas", "Texas"), ("South Texas", "South Texas")])
def test_a_place_that_holds_a_part_of_itself_goes_by_the_name_most_used(last, name):
    value = line(1, f"[South Texas|l] is dry, and [Texas|l] is hot, but [{last}|l] grows.")
    assert DocumentProfiles(PredictedLine(value)).named == {0: [name]}

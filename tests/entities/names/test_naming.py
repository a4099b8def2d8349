"""Names, on mentions and types that the tests write: "[Acme|o]" is an organisation, and a bare "[Ann]" a person."""

import re
from dataclasses import replace

import numpy as np
import pytest

from coref_ext.document import Span
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.types import TypedSpans
from coref_ext.resolution import Resolution
from coref_ext.text.tokenize import tokenize
from tests.entities.test_consistent import linked
from tests.parses import parsed

TYPES = {"": "person", "o": "organization", "l": "place", "a": "abstract"}


def resolved(marked, links=None, speakers=None):
    text, opened, marks = "", [], []
    for part in re.split(r"(\[|(?:\|\w)?\])", marked):
        if part == "[":
            opened.append(len(text))
        elif part.endswith("]"):
            marks.append((opened.pop(), len(text), list(TYPES).index(part[1:-1])))
        else:
            text += part
    document = tokenize(text)
    if speakers:
        by_word = [one for one, words in zip(speakers, document.sentences, strict=True) for _ in words]
        document = replace(document, speakers=by_word)
    starts, ends = zip(*document.source.raw.offsets, strict=True)
    marks.sort()
    spans = [Span(starts.index(start), ends.index(end)) for start, end, _ in marks]
    types = np.eye(len(TYPES))[[type for *_, type in marks]]
    typed = TypedSpans(list(TYPES.values()), np.array(spans), np.ones(len(spans)), types)
    decoded = replace(linked(parsed(document), spans, links or {}), typed=typed)
    grouping = consistent_entities(decoded)
    return Resolution(decoded.document, grouping.clusters, grouping.confidences, grouping=grouping)


def entities(*given, **keys):
    return {entity.name: [one.text for one in entity.mentions] for entity in resolved(*given, **keys).entities}


@pytest.mark.parametrize(
    ("introduced", "again", "name"),
    [
        ("Prime Minister Oskar Velden", "Velden", "Oskar Velden"),
        ("Deputy Chief Constable Rhys Omond", "Mr Omond", "Rhys Omond"),
        ("Governor Anton Pell", "Mr Pell", "Anton Pell"),
        ("Senator Lucia Brandt", "Ms Brandt", "Lucia Brandt"),
        ("First Lady Irma Sole", "Irma Sole", "Irma Sole"),
        ("Vice President Adeyemi", "Vice President Adeyemi", "Vice President Adeyemi"),
        ("Sir Piet van Dam", "Sir Piet", "Sir Piet van Dam"),
        ("Dr. Ana Ruiz", "Ruiz", "Dr. Ana Ruiz"),
        ("Ann Hale of Norvik", "Hale", "Ann Hale"),
        ("The actor Martin Dale Jr.", "Dale", "Martin Dale Jr."),
        ("John Fitzgerald Amory", "John F. Amory", "John F. Amory"),
    ],
)
def test_a_person_gets_the_full_name_without_a_post(introduced, again, name):
    text = f"[{introduced}] opened the harbour. Later [{again}] toured a dam. Then [{again}] flew home."
    assert [found for found, mentions in entities(text).items() if mentions[0] == introduced] == [name]


@pytest.mark.parametrize("post", ["Chief Executive", "Chairman", "Chief Financial Officer"])
def test_a_company_is_apart_from_its_executive(post):
    text = f"[Veltra|o] has cut prices. [[Veltra|o] {post} Hugh Marlow] is sorry. [Mr Marlow] says [Veltra|o] will win."
    assert entities(text, {1: {0: 0.9}, 2: {0: 0.9}}) == {
        "Veltra": ["Veltra"] * 3,
        "Hugh Marlow": [f"Veltra {post} Hugh Marlow", "Mr Marlow"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "[Harlan T. R. Moss] founded the mill. His son, [Harlan R. Moss], sold it.",
        "[George H. W. Lyle] ran the bank. Later [George W. Lyle] closed it.",
        "[King Charles I] lost the war. Later [King Charles II] came home.",
        "[Farmer Oakes] keeps forty ewes. At the fair we met [Mrs. Oakes].",
        "[Constable Reed] walked the beat. In the shop we met [Miss Reed].",
        "We invited [John Hale] and [Mrs. Hale].",
        "The train stopped at [Wenlow St. Anne|l]. Then [Anne] waved.",
        "The bus goes to [Hale Street|l]. Then [Hale] got off.",
        "[General Motors|o] makes cars. Then [Mr. Motors] bought one.",
    ],
)
def test_namesakes_stay_apart(text):
    assert entities(text) == {}


@pytest.mark.parametrize(
    ("old", "young"),
    [
        ("Charles I", "Charles II"),
        ("Queen Elizabeth I of England", "Elizabeth II"),
        ("Henry Ford", "Henry Ford II"),
        ("Henry Ford I", "Henry Ford II"),
        ("John Smith", "John Smith Jr."),
        ("Pius X", "Pius XII"),
    ],
)
def test_generations_stay_apart_with_no_parse(monkeypatch, old, young):
    monkeypatch.setitem(globals(), "parsed", lambda document: document)
    text = f"[{old}] ruled. Later [{young}] came home, and [he] stayed."
    assert entities(text, {2: {1: 0.9}}) == {young: [young, "he"]}


@pytest.mark.parametrize(
    ("definition", "party"),
    [
        ('[ALDER POINT, LLC|o], a [Nevada|l] company (hereinafter "Landlord")', "ALDER POINT, LLC"),
        ('[Corvid Ltd.|o], a subsidiary of [Kemp Group|o] (the "Landlord")', "Corvid Ltd."),
        ("[Jane R. Okoro] (“Landlord”)", "Jane R. Okoro"),
        ("[Birch Holdings|o], hereinafter referred to as Landlord", "Birch Holdings"),
        ('the members of [Birch Holdings|o] (the "Landlord")', "Landlord"),
        ('[Birch Holdings|o] and [Kemp Group|o] (together, "Landlord")', "Landlord"),
    ],
)
def test_a_defined_term_is_its_party(definition, party):
    text = f"This lease is made by {definition}. [Landlord] shall repair the roof. Rent is paid to [Landlord]."
    (entity,) = resolved(text).entities
    assert entity.name == party
    assert "Landlord" in (entity.name, *entity.aliases)
    assert party in [mention.text for mention in entity.mentions]


def test_a_term_for_something_else_is_not_the_name_before_it():
    text = 'We lease a flat from [Birch Holdings|o] (the "Premises"). [The Premises|l] are dry.'
    assert "Birch Holdings" not in entities(text)


@pytest.mark.parametrize(
    ("label", "called"),
    [("Andrew P. Toomey", "Andy"), ("William Otis Harker", "Bill Harker"), ("Elizabeth Moreno", "Liz")],
)
def test_a_speaker_is_called_by_a_pet_form(label, called):
    assert entities(f"Demand is strong. We agree with [{called}].", speakers=[label, "Nina Roth"]) == {label: [called]}


@pytest.mark.parametrize("name", ["the Spanish Civil War", "the Bank of England", "Figure 12"])
def test_a_things_name_is_whole(name):
    assert list(entities(f"We read about [{name}|a]. We wrote about [{name}|a].")) == [name]


def test_a_things_fuller_name_counts_only_if_it_comes_first():
    short, full, links = "[The Court|o] erred.", "[The District Court|o] agreed.", {1: {0: 0.9}, 2: {1: 0.9}}
    assert list(entities(f"{full} {short} {short}", links)) == ["The District Court"]
    assert list(entities(f"{short} {full} {short}", links)) == ["The Court"]


def test_a_name_that_opens_like_a_greeting_stays_whole():
    text = "Critics liked [No Boys Allowed]. Then [No Boys Allowed] toured Europe."
    assert list(entities(text).values()) == [["No Boys Allowed"] * 2]

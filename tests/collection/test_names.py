import pytest

from coref_ext.collection.frequencies import is_ordinary, rarity
from coref_ext.collection.names import Relation, index_keys, is_proper, relation, search_keys

PEOPLE = [
    ("Dr. Mara López", "MARA LOPEZ", Relation.SAME),
    ("Ms Lopez", "Lopez", Relation.SAME),
    ("Ms Lopez", "Mara Lopez", Relation.SURNAME),
    ("Mara", "Mara Lopez", Relation.FIRST_NAME),
    ("M. Lopez", "Mara Lopez", Relation.VARIANT),
    ("Liz Hale", "Elizabeth Ann Hale", Relation.VARIANT),
    ("John A. Smith", "John Andrew Smith", Relation.VARIANT),
    ("JFK", "John F. Kennedy", Relation.ACRONYM),
    ("John A. Smith", "John B. Smith", Relation.CLASH),
    ("Juan Lopez", "Mara Lopez", Relation.CLASH),
    ("Mr. Lopez", "Mrs. Lopez", Relation.CLASH),
    ("Tom Hale Jr.", "Tom Hale Sr.", Relation.CLASH),
    ("Tom Hale", "Mara Lopez", Relation.NONE),
]
THINGS = [
    ("The Acme Corporation", "ACME, Inc.", Relation.SAME),
    ("U.S.", "the US", Relation.SAME),
    ("America", "the United States", Relation.SAME),
    ("Johnson & Johnson", "Johnson and Johnson", Relation.SAME),
    ("WHO", "the World Health Organization", Relation.ACRONYM),
    ("FBI", "Federal Bureau of Investigation", Relation.ACRONYM),
    ("USPS", "the U.S. Postal Service", Relation.ACRONYM),
    ("southern Spain", "Spain", Relation.NONE),
    ("Acme", "Acme Robotics", Relation.START),
    ("Motors", "General Motors", Relation.END),
    ("C++", "C#", Relation.NONE),
    ("Apollo 11", "Apollo 12", Relation.NONE),
    ("University of Leeds", "University of York", Relation.NONE),
]


@pytest.mark.parametrize(
    ("one", "other", "expected", "is_person"), [(*row, True) for row in PEOPLE] + [(*row, False) for row in THINGS]
)
def test_the_index_finds_every_related_name_from_either_side(one, other, expected, is_person):
    for filed, sought in (one, other), (other, one):
        assert relation(filed, sought, is_person) is expected
        if expected > Relation.NONE:
            assert set(index_keys(filed, is_person)) & set().union(*search_keys(sought, is_person))


def test_what_is_a_name():
    names = ["Mara", "the US", "WHO", "iPhone", "3M", "Apollo 11", "Bank of England", "van Gogh", "Москва"]
    names += ["Naqsh-e Jahan", "the People 's Republic"]
    others = ["She", "I", "the race", "The race", "Monday", "5 May 2020", "the President", "SPEAKER_2", "our Republic"]
    assert [text for text in names + others if is_proper(text)] == names


def test_the_vocabulary_is_in_order_of_frequency():
    assert 0 == rarity("the") < rarity("john") < rarity("smith") < rarity("lopez") < rarity("zzyzxq") == 1
    assert is_ordinary("Museum")
    assert not is_ordinary("Leeds")

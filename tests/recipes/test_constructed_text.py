import csv
from collections import Counter
from random import Random

import pytest

from coref_ext.resources import read_data
from coref_ext.text.lang.en.lexicon import PRONOUN_GENDERS, Gender
from recipes.data.constructed_text import COLUMNS, ROLES, Frame, row, rows

NAMES = {Gender.MALE: ["Tom Hill", "Omar Said", "Ben Ross"], Gender.FEMALE: ["Ines Mota", "Ruth Ames", "Ada King"]}


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    path = tmp_path_factory.mktemp("constructed") / "rows.tsv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([COLUMNS, *rows(1500, NAMES, Random(0))])
    return list(read_data(path))


def answers(documents):
    """(the pronoun's gender, the words of whom it refers to)."""
    for document in documents:
        choice = document.labels.pronoun_choice
        for (first, last), refers in zip(choice.names, choice.refers, strict=True):
            if refers:
                yield PRONOUN_GENDERS[document.words[choice.pronoun.first].lower()], document.words[first : last + 1]


def test_a_row():
    frame = Frame("{a} slept. When {he} woke, [the shop] closed.", "a", by_gender=True)
    names = {gender: ["Al Al" if gender is Gender.MALE else "Jo Jo", "Bo Bo"] for gender in NAMES}
    text, pronoun, at, a, a_at, is_a, *b = row(frame, names, Random(0))
    assert text == f"{a} slept. When {pronoun} woke, the shop closed."
    assert (at, a_at, is_a, b) == (text.index(pronoun + " woke"), 0, "TRUE", ["the shop", text.index("the s"), "FALSE"])


def test_a_name_agrees_with_its_pronoun(documents):
    genders = {name.split()[0]: gender for gender, names in NAMES.items() for name in names}
    named = [(gender, words[0]) for gender, words in answers(documents) if words[-1].lower() not in ROLES]
    assert len(named) > 300
    assert all(genders[name] is gender for gender, name in named)


def test_an_occupation_says_nothing_of_the_pronoun(documents):
    typically_female = {"midwife", "nanny", "babysitter", "beautician", "typist", "hygienist", "dressmaker", "florist"}
    counts = Counter(gender for gender, words in answers(documents) if words[-1] in typically_female)
    assert counts[Gender.MALE] / counts.total() == pytest.approx(0.5, abs=0.15)


def test_winobias_keeps_its_occupations_to_itself(documents, corpora):
    mentions = Counter(
        one.words[last].lower()
        for one in read_data("coref://winobias/dev")
        for cluster in one.clusters
        for first, last in cluster
        if first < last
    )
    theirs = {word for word, count in mentions.items() if count >= 10}
    assert len(theirs) >= 35
    assert not theirs & {word.lower() for document in documents for word in document.words}

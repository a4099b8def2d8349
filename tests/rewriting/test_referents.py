"""Given the right entity, the words that are written for it."""

import pytest

from coref_ext.entities.grouping import Name


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        (
            "{1 The national president of the Bakers and Millers Union (BMU), Ron Tasker}, did not exclude a walkout, "
            "and {1 he} blames the owners.",
            "and Ron Tasker blames the owners.",
        ),
        ("We rang {1 the trust's chief executive, Ines Calder}, but {1 she} was out.", "but Ines Calder was out."),
        ("We met {1 Ann's two sons, Tom and Al}, and liked {1 them}.", "and liked Tom and Al."),
        ("I read {1 the annual report (AR)} and liked {1 it}.", "and liked the annual report."),
        ("{1 About 600 drivers} have received {1 their} back pay this week.", "the drivers' back pay this week."),
        ("{1 More than 2,000 nurses} have lost {1 their} jobs.", "lost the nurses' jobs."),
        ("The firm hired {1 40 welders} and trained {1 them}.", "trained the 40 welders."),
        ("{1 Inept hobby climbers} can misjudge the danger that {1 they} face.", "that inept hobby climbers face."),
        ("{1 Wealthy foreign buyers} say that {1 they} want space.", "that wealthy foreign buyers want space."),
        ("Prices rose. {1 Polish farmers} say that {1 they} gained.", "that Polish farmers gained."),
        (
            "{1 A 52-year-old female with a history of asthma} comes to the clinic. {1 She} has used drops.",
            ". The 52-year-old female has used drops.",
        ),
        ("We saw {1 a boy who had fallen off a wall}. {1 His} arm was broken.", ". The boy's arm was broken."),
        (
            "{1 The code that reads each line of a file into a new string} is old. We wrote {1 it}.",
            "We wrote the code.",
        ),
        ("I read {1 parts of the (revised) law} and liked {1 them}.", "and liked parts of the (revised) law."),
        ("We treat {1 patients with asthma} if {1 they} ask.", "if patients with asthma ask."),
    ],
)
def test_the_words_that_are_copied(resolution, markup, ending):
    assert resolution(markup).resolved[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("markup", "name", "ending"),
    [
        (
            "{1 This Agreement} starts on 1 June. Either party may end {1 this Agreement}, but {1 it} binds both.",
            "Agreement",
            "but this Agreement binds both.",
        ),
        (
            'Acme (the "{1 Supplier}") sells to us. {1 The Supplier} ships. We pay {1 the Supplier} if {1 it} asks.',
            "Supplier",
            "if the Supplier asks.",
        ),
        ("We bill {1 Tenant} monthly, and {1 it} pays.", "Tenant", "and Tenant pays."),
    ],
)
def test_a_defined_term_has_the_determiner_that_the_text_gives_it(resolution, markup, name, ending):
    assert resolution(markup, names={0: Name(name)}).resolved[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("markup", "post"),
    [
        ("In 1988, {1 she} was named {1 Fellow of Science} by the Northern Academy.", "Fellow of Science"),
        ("In 2001 {1 he} became {1 Dean of Arts}. {1 He} retired in 2010.", "Dean of Arts"),
    ],
)
def test_an_award_or_post_is_no_name(resolution, markup, post):
    assert resolution(markup, names={0: Name(post)}).edits(min_confidence=0) == []
